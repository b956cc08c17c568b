"""One check against one result."""

import math
from typing import Any, Literal, NamedTuple

from ara_cli.judge.stats import difference
from ara_cli.model.criteria import Check, is_number
from ara_cli.model.trial import NoMatch, NotFinite, Result, Unusable
from ara_cli.readers.metrics import require_usable, shown

_KINDS = {bool: "true or false", str: "text", list: "a vector", dict: "an object"}


class Reading(NamedTuple):
    """`no_match` blames the spec's path, and `unusable` the result. `missing` has no result to blame."""

    state: Literal["missing", "unusable", "no_match", "fail", "pass"]
    value: Any = None
    problem: str = ""  # why there is no value

    @property
    def is_valid(self) -> bool:
        return self.state in ("pass", "fail")


def interval(check: Check) -> tuple[float, float]:
    """The ends of what a check on one number accepts."""
    if check.equals is not None:
        return difference(check.equals, check.tolerance), difference(check.equals, -check.tolerance)
    low = -math.inf if check.low is None else check.low
    high = math.inf if check.high is None else check.high
    return low, high


def is_too_low(check: Check, value: float) -> bool:
    # `above` is strict, so that a tie does not beat anything.
    return value < interval(check)[0] or value == check.above


def is_too_high(check: Check, value: float) -> bool:
    return value > interval(check)[1] or value == check.below


def _equal(value: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(wanted, list):
        if len(value) != len(wanted):
            return False
        return all(_equal(item, other, tolerance) for item, other in zip(value, wanted, strict=True))
    if is_number(wanted):
        return abs(difference(value, wanted)) <= tolerance
    return bool(value == wanted)


def judged(check: Check, value: Any) -> Reading:
    if check.equals is not None:
        holds = _equal(value, check.equals, check.tolerance)
    else:
        holds = not is_too_low(check, value) and not is_too_high(check, value)
    return Reading("pass" if holds else "fail", value)


def not_finite(check: Check, problem: str) -> Reading:
    """Divergence is an honest negative only where the check said so."""
    return Reading("fail" if check.nonfinite == "fail" else "unusable", problem=problem)


def _depth(value: Any) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) and value else 0


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "a number")


def require_to_fit_a_float(value: Any, metric: str) -> None:
    if isinstance(value, int) and abs(value) > 1e308:
        raise Unusable(f"'{metric}' is too large to compare")


def _require_like(value: Any, example: Any, metric: str) -> None:
    require_usable(value, metric)
    if _kind(value) != _kind(example):
        raise NoMatch(f"'{metric}' is {shown(value)}, not {_kind(example)}")
    require_to_fit_a_float(value, metric)
    if isinstance(value, list):
        for index, item in enumerate(value):
            _require_like(item, example[min(index, len(example) - 1)], metric)


def all_are_true(gates: Any, metric: str) -> bool:
    """A mapping or a list of booleans is true when all are, and there is at least one."""
    items = list(gates.values()) if isinstance(gates, dict) else gates
    if not items:
        raise NoMatch(f"'{metric}' matches 0 values")
    for item in items:
        _require_like(item, True, metric)
    return all(items)


def _value(result: Result, metric: str, example: Any) -> Any:
    value = result.value(metric)
    if example is True and isinstance(value, dict | list):
        return all_are_true(value, metric)
    while isinstance(value, list) and (not value or _depth(value) > _depth(example)):
        if len(value) != 1:
            raise NoMatch(f"'{metric}' matches {len(value)} values, not one")
        value = value[0]
    _require_like(value, example, metric)
    return value


def read(check: Check, result: Result) -> Reading:
    """A value that cannot be judged never passes."""
    example = 0.0 if check.equals is None else check.equals
    try:
        value = _value(result, check.metric, example)
        if check.minus:
            value = difference(value, _value(result, check.minus, example))
            require_usable(value, check.measure)
    except NoMatch as problem:
        return Reading("no_match", problem=str(problem))
    except NotFinite as problem:
        return not_finite(check, str(problem))
    except Unusable as problem:
        return Reading("unusable", problem=str(problem))
    return judged(check, value)


def measures_the_same(new: Check, old: Check) -> bool:
    """Whatever their arms and bounds."""
    return all(getattr(new, key) == getattr(old, key) for key in ("metric", "minus", "ratio", "role", "over"))


def covers(new: Check, old: Check) -> bool:
    """Whether `new` asks of an arm at least what `old` asked, in the same role."""
    if not measures_the_same(new, old) or new.nonfinite != old.nonfinite:
        return False
    if old.has_confidence and not new.has_confidence:
        return False
    if any(check.equals is not None and not is_number(check.equals) for check in (new, old)):
        return bool(new.equals == old.equals) and new.tolerance <= old.tolerance
    (new_low, new_high), (old_low, old_high) = interval(new), interval(old)
    if new_low == old.above and new.above is None:
        return False
    if new_high == old.below and new.below is None:
        return False
    return old_low <= new_low and new_high <= old_high
