"""One check against one result, and a pooled check against the values of its seeds."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from ara_cli.judge.stats import mean_bounds
from ara_cli.results.metrics import NoMatch, Unusable, lookup, require_usable, shown
from ara_cli.spec.claim import Check, is_number


class Reading(NamedTuple):
    state: Literal["unusable", "no_match", "fail", "pass"]
    value: Any = None
    problem: str = ""


class Pool(NamedTuple):
    state: Literal["fail", "undecided", "pass"]
    lower: float | None = None
    upper: float | None = None


def _difference(a: float, b: float) -> float:
    """Of the numbers as written, so that 0.3 - 0.2 is 0.1."""
    return float(Decimal(repr(a)) - Decimal(repr(b)))


def interval(check: Check) -> tuple[float, float]:
    """The values that a check on one number accepts."""
    if check.equals is not None:
        return _difference(check.equals, check.tolerance), _difference(check.equals, -check.tolerance)
    return (-math.inf if check.min is None else check.min), (math.inf if check.max is None else check.max)


def _depth(value: Any) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0


def _kind(value: Any) -> str:
    names = {bool: "true or false", str: "text", list: "a vector", dict: "an object"}
    return names.get(type(value), "a number")


def _require_like(value: Any, example: Any, metric: str) -> None:
    require_usable(value, metric)
    if _kind(value) != _kind(example):
        raise NoMatch(f"'{metric}' is {shown(value)}, not {_kind(example)}")
    if isinstance(value, int) and abs(value) > 1e308:
        raise Unusable(f"'{metric}' is too large to compare")
    if isinstance(value, list):
        for index, item in enumerate(value):
            _require_like(item, example[min(index, len(example) - 1)], metric)


def _value(result: Any, metric: str, example: Any) -> Any:
    value = lookup(result, metric)
    while isinstance(value, list) and (not value or _depth(value) > _depth(example)):
        if len(value) != 1:
            raise NoMatch(f"'{metric}' matches {len(value)} values, not one")
        value = value[0]
    _require_like(value, example, metric)
    return value


def _equal(value: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(wanted, list):
        return len(value) == len(wanted) and all(map(_equal, value, wanted, [tolerance] * len(value)))
    return abs(_difference(value, wanted)) <= tolerance if is_number(wanted) else bool(value == wanted)


def read(check: Check, result: Any) -> Reading:
    example = 0.0 if check.equals is None else check.equals
    try:
        value = _value(result, check.metric, example)
        if check.minus:
            value = _difference(value, _value(result, check.minus, example))
            require_usable(value, check.measure)
    except NoMatch as problem:
        return Reading("no_match", problem=str(problem))
    except Unusable as problem:
        return Reading("unusable", problem=str(problem))
    if check.equals is not None:
        holds = _equal(value, check.equals, check.tolerance)
    else:
        low, high = interval(check)
        holds = low <= value <= high
    return Reading("pass" if holds else "fail", value)


def pool(check: Check, values_by_seed: Sequence[Sequence[float]]) -> Pool:
    """A seed that ran more than once counts with its worst value, for each side of the bound."""
    if len(values_by_seed) < 2 or not all(values_by_seed):
        return Pool("undecided")
    low, high = interval(check)
    lowest = mean_bounds([min(values) for values in values_by_seed])
    highest = mean_bounds([max(values) for values in values_by_seed])
    lower = (lowest if low > -math.inf else highest)[0]
    upper = (highest if high < math.inf else lowest)[1]
    if not math.isfinite(lower + upper):
        return Pool("undecided")
    if lowest[1] < low or highest[0] > high:
        return Pool("fail", lower, upper)
    return Pool("pass" if low <= lower and upper <= high else "undecided", lower, upper)


def covers(new: Check, old: Check) -> bool:
    """Whether `new` asks at least what `old` asked, in the same role."""
    if (new.metric, new.minus, new.role, new.over) != (old.metric, old.minus, old.role, old.over):
        return False
    if all(check.equals is None or is_number(check.equals) for check in (new, old)):
        (new_low, new_high), (old_low, old_high) = interval(new), interval(old)
        return old_low <= new_low and new_high <= old_high
    return bool(new.equals == old.equals) and new.tolerance <= old.tolerance
