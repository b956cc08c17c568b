"""A record on disk: JSON whose first field is the SHA-256 of all the bytes after that line."""

import dataclasses
import json
import re
from typing import Any

from ara_cli.hashing import hash_bytes

_SEAL = re.compile(rb'\{\n  "sha256": "([0-9a-f]{64})",\n')


class Broken(Exception):
    """Says what is wrong with a file, in words that follow its name."""


def as_data(value: Any) -> Any:
    """All of a record's fields are written, so that it never depends on a later release's defaults."""
    if dataclasses.is_dataclass(value):
        fields = ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
        return {name: as_data(item) for name, item in fields if item is not None}
    if isinstance(value, dict):
        return {name: as_data(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    return value


def sealed(fields: dict[str, Any]) -> bytes:
    body = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False).removeprefix("{\n")
    content = body.encode(errors="replace") + b"\n"
    return f'{{\n  "sha256": "{hash_bytes(content)}",\n'.encode() + content


def has_seal(raw: bytes) -> bool:
    """Whether it opens with a hash, right or wrong."""
    return bool(re.search(rb'"[0-9a-f]{64}"', raw[:100]))


def seal_of(raw: bytes) -> str:
    """Raises Broken unless it holds."""
    head = _SEAL.match(raw)
    if not head or hash_bytes(raw[head.end() :]) != head[1].decode():
        raise Broken("was changed or cut short")
    return head[1].decode()


def stated_seal(raw: bytes) -> str:
    """The seal that a record was written with, even after a formatter has broken it."""
    try:
        return str(json.loads(raw)["sha256"])
    except (ValueError, KeyError, TypeError):
        return ""
