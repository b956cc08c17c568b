"""Numbers, bounds and counts in words, the same in every output."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ara_cli.views.view import CheckView, Count

if TYPE_CHECKING:
    from ara_cli.spec.claim import Check


def number(value: Any, digits: int = 4) -> str:
    if isinstance(value, list):
        return f"[{', '.join(number(item, digits) for item in value[:8])}{', …' * (len(value) > 8)}]"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if 10**digits <= abs(value) < 1e9:
        return f"{value:.0f}"
    return f"{value:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def against(value: Any, *bounds: Any) -> str:
    """With enough digits that rounding never moves a value onto, or across, a bound or 1."""
    if not isinstance(value, float):
        return number(value)
    edges = [bound for bound in (*bounds, 1) if isinstance(bound, int | float) and bound != value]
    kept = [edge for edge in edges if edge in bounds or abs(value - 1) > 1e-6]
    for digits in range(4, 18):
        text = number(value, digits)
        if all((float(text) - edge) * math.copysign(1, value - edge) > 0 for edge in kept):
            break
    return text


def bound(check: "Check") -> str:
    low, high = number(check.min, 15), number(check.max, 15)
    if check.equals is not None:
        text = f"= {number(check.equals, 15)}" + (f" ± {number(check.tolerance)}" if check.tolerance else "")
    else:
        text = f"{low} to {high}" if low and high else f"≥ {low}" if low else f"≤ {high}"
    return f"mean {text}" if check.over == "mean" else text


def measured(check: CheckView) -> str:
    """A check's value over its seeds."""
    return against(check["value"], check["min"], check["max"])


def spread(check: CheckView) -> str:
    """The standard deviation; but the range where only some seeds pass, which a deviation would hide."""
    if not check["sd"]:
        return ""
    values = [entry["value"] for entry in check["values"] if not entry["problem"]]
    if check["state"] == "fail" and check["passed"] and not isinstance(values[0], list):
        return f"({' to '.join(against(end(values), check['min'], check['max']) for end in (min, max))})"
    return f"± {number(check['sd'], 2)}"


def pooled_bounds(check: CheckView) -> str:
    lower, upper = (against(check[key], check["min"], check["max"]) for key in ("mean_lower", "mean_upper"))
    return f"{lower} to {upper}" if lower else ""


def pass_count(count: Count) -> str:
    """`5/5 (≥54%)`: the bound is rounded down."""
    if not count["total"]:
        return ""
    floor = f" (≥{math.floor(count['lower_bound'] * 100)}%)" if count["passed"] else ""
    return f"{count['passed']}/{count['total']}{floor}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(items: Sequence[object], most: int = 6) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def seed_list(seeds: Sequence[int]) -> str:
    return f"seed{'s' * (len(seeds) != 1)} {listing(seeds)}"
