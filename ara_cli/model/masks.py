"""Values that a record may not spell out, such as a param that holds a credential.

A record keeps such a value as text with the secret part left out, and a tag that stands for the whole value.
Comparing by `identity` then gives the same answer on every machine, whether or not it knows the secret.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

_TAG = re.compile(r" \[#([0-9a-f]{12})\]\Z")


def identity(value: Any) -> str:
    """Equal for equal JSON values, and for a value and its mask."""
    if isinstance(value, str) and (tag := _TAG.search(value)):
        return tag[1]
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def is_mask(value: Any) -> bool:
    return isinstance(value, str) and bool(_TAG.search(value))


def identities(params: Mapping[str, Any]) -> dict[str, str]:
    return {name: identity(value) for name, value in params.items()}


def mask(value: Any, shown: str) -> str:
    """What stands for `value` in a record: `postgres://[redacted]@db/x [#3fa84c9b01de]`."""
    return f"{_TAG.sub('', shown)} [#{identity(value)}]"
