"""Parses a result, within the stated limits."""

import json
from typing import Any

from pydantic_core import from_json


def parse_result(raw: bytes) -> Any:
    """Raises ValueError with the cause. Bare NaN and Infinity are read, as Python writes them."""
    try:
        result = from_json(raw.decode(json.detect_encoding(raw)), allow_inf_nan=True)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise ValueError("the result is nested deeper than the limit of 200 levels") from None
        raise ValueError(f"the result is not valid JSON: {error}") from None
    if not isinstance(result, dict | list):
        raise ValueError('the result is a bare value; write a JSON object, such as {"accuracy": 0.9}')
    return result
