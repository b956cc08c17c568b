"""A record on disk: JSON whose first field is the SHA-256 of all the bytes after that line."""

import functools
import json
import re

from pydantic import TypeAdapter, ValidationError

from ara_cli.hashing import hash_bytes
from ara_cli.model.records import FORMAT, AnyRecord, Record

_SEAL = re.compile(rb'\{\n  "sha256": "([0-9a-f]{64})",\n')


class Broken(Exception):
    """Says what is wrong with a file, in words that follow its name."""


def sealed(record: Record) -> tuple[bytes, str]:
    # All of a record's own fields are written, so that it never depends on a later release's defaults.
    fields = record.model_dump(mode="json", exclude_none=True)
    body = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False).removeprefix("{\n")
    content = body.encode(errors="replace") + b"\n"
    seal = hash_bytes(content)
    return f'{{\n  "sha256": "{seal}",\n'.encode() + content, seal


@functools.cache
def _parser() -> TypeAdapter[AnyRecord]:
    return TypeAdapter(AnyRecord)


def unsealed(raw: bytes) -> tuple[AnyRecord, str]:
    head = _SEAL.match(raw)
    if not head or hash_bytes(raw[head.end() :]) != head[1].decode():
        raise Broken("was changed or cut short")
    try:
        return _parser().validate_json(raw), head[1].decode()
    except ValidationError:
        newer = re.search(rb'"format": (\d+)', raw)
        if newer and int(newer[1]) > FORMAT:
            raise Broken("was written by a newer ara; upgrade to read it") from None
        raise Broken("is not a valid record") from None
