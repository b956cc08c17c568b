"""A lab's own gates: the booleans in its results that say whether a claim held."""

from collections.abc import Sequence
from typing import Any

from ara_cli.model.trial import NoMatch, Unusable
from ara_cli.readers.metrics import lookup, path_below

USUAL_KEYS = ("pass_checks", "gates", "claim_result", "pass")


def _booleans(value: Any, path: str) -> list[str]:
    if isinstance(value, bool) or (isinstance(value, list) and value and all(type(x) is bool for x in value)):
        return [path]
    if isinstance(value, list):
        return [found for index, item in enumerate(value) for found in _booleans(item, f"{path}[{index}]")]
    if not isinstance(value, dict):
        return []
    found = [each for key, item in value.items() for each in _booleans(item, path_below(path, key))]
    if all(item is None or isinstance(item, bool) for item in value.values()):
        # A gate that was not decided has not passed.
        found += [path_below(path, key) for key, item in value.items() if item is None]
    return found


def gates_in(data: Any, keys: Sequence[str]) -> list[str]:
    found = []
    for key in keys or USUAL_KEYS:
        try:
            value = lookup(data, key)
        except (NoMatch, Unusable):
            continue
        is_key = isinstance(data, dict) and key in data
        found += _booleans(value, path_below("", key) if is_key else key)
    return found
