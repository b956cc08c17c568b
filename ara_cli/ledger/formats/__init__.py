"""The formats of a record. Each is read for ever, and upgraded in memory to those of model/records.py."""

import functools
import re
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from ara_cli.ledger.seal import Broken, has_seal, seal_of
from ara_cli.model.records import FORMAT, AnyDecision, AnyOfRun, AnyRecord

_FORMAT = re.compile(rb'"format":\s*(\d{1,9})\b')
_OF_A_RUN = re.compile(rb'\n  "kind": "(run|trial|end)"')


class TooNew(Exception):
    """A later release wrote this record."""


@functools.cache
def _adapter(kinds: Any) -> TypeAdapter[AnyRecord]:
    return TypeAdapter(Annotated[kinds, Field(discriminator="kind")])


def record_schema() -> dict[str, Any]:
    return _adapter(AnyRecord).json_schema()


def _read_current(raw: bytes) -> AnyRecord:
    """An adapter is slow to build, and most commands meet no decision."""
    return _adapter(AnyOfRun if _OF_A_RUN.search(raw) else AnyDecision).validate_json(raw)


def parse_record(raw: bytes) -> tuple[AnyRecord, str]:
    """The record and its seal. Raises Broken or TooNew."""
    stated = _FORMAT.search(raw)
    number = int(stated[1]) if stated else 0
    if number > FORMAT and not has_seal(raw):  # a later format may be sealed in another way
        raise TooNew
    seal = seal_of(raw)
    if number > FORMAT:
        raise TooNew
    try:
        if number == 1:
            from ara_cli.ledger.formats.upgrade import read_format_1

            return read_format_1(raw), seal
        return _read_current(raw), seal
    except ValidationError as error:
        if number == FORMAT and error.errors()[0]["type"] == "union_tag_invalid":  # a new kind of record
            raise TooNew from None
        raise Broken("is not a valid record") from None
