"""Parses a result, within the stated limits."""

import json
from typing import Any

from ara_cli.portable.formats.base import json_object

MAX_DEPTH = 200
_TOO_DEEP = f"the result is nested deeper than the limit of {MAX_DEPTH} levels"


def _too_deep(result: Any) -> bool:
    level = [result]
    for _ in range(MAX_DEPTH):
        items = (item for value in level for item in (value.values() if type(value) is dict else value))
        level = [item for item in items if type(item) is dict or type(item) is list]
        if not level:
            return False
    return True


def parse_result(raw: bytes) -> Any:
    """Raises ValueError with the cause. Bare NaN and Infinity are read, as Python writes them."""
    try:
        result = json.loads(raw, object_pairs_hook=json_object)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError as error:
        raise ValueError(f"the result is not valid JSON: {error}") from None
    if not isinstance(result, dict | list):
        raise ValueError('the result is a bare value; write a JSON object, such as {"accuracy": 0.9}')
    may_be_deep = raw.count(b"[") + raw.count(b"{") > MAX_DEPTH
    if may_be_deep and _too_deep(result):
        raise ValueError(_TOO_DEEP)
    return result
