"""Numbers, bounds and counts in words, the same in every output."""

import math
from collections.abc import Sequence
from typing import Any

from ara_cli.views.view import CheckView, Count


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


def measured(check: CheckView) -> str:
    """A check's value over its seeds."""
    return against(check["value"], check["min"], check["max"])


def spread(check: CheckView) -> str:
    """The standard deviation; but the range where only some seeds pass, which a deviation would hide."""
    if not check["sd"] or check["over"] == "std":
        return ""
    values = [entry["value"] for entry in check["values"] if not entry["problem"]]
    if check["state"] == "fail" and check["passed"] and not isinstance(values[0], list):
        return f"({' to '.join(against(end(values), check['min'], check['max']) for end in (min, max))})"
    return f"± {number(check['sd'], 2)}"


def pooled_bounds(check: CheckView) -> str:
    lower, upper = (against(check[key], check["min"], check["max"]) for key in ("mean_lower", "mean_upper"))
    return f"{lower} to {upper}" if lower else ""


def pass_count(count: Count) -> str:
    """`5/5 (≥54%)`: the bound is rounded down. No seed is said to pass a pooled check."""
    if not count["total"]:
        return ""
    if count["identical"]:
        return f"{count['total']} identical"
    if count["pooled"]:
        valid = count["total"] - count["invalid"]
        seeds = f"{valid}/{count['total']}" if count["invalid"] else str(valid)
        return f"{seeds} pooled, no bound" if count["plain"] else f"{seeds} pooled"
    text = f"{count['passed']}/{count['total']}"
    if count["lower_bound"]:
        text += f" (≥{math.floor(count['lower_bound'] * 100)}%)"
    return f"{text}, no bound on a pool" if count["plain"] else text


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{number(seconds / size, 2)} {unit}"
    return f"{number(float(seconds), 2)} s"


def axis_value(axis: str, value: str) -> str:
    """A word speaks for itself; a number needs its axis."""
    if value[:1].isalpha() and value not in ("true", "false", "null"):
        return value
    return f"{axis}={value}"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listing(items: Sequence[object], most: int = 6) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def seed_spans(seeds: Sequence[int]) -> list[str]:
    """Four or more in a row are written `1-5`, as --seeds takes them."""
    rows: list[list[int]] = []
    for seed in seeds:
        if rows and seed == rows[-1][-1] + 1:
            rows[-1].append(seed)
        else:
            rows.append([seed])
    spans: list[str] = []
    for row in rows:
        spans += [f"{row[0]}-{row[-1]}"] if len(row) > 3 else map(str, row)
    return spans


def seed_list(seeds: Sequence[int]) -> str:
    noun = "seed" if len(seeds) == 1 else "seeds"
    return f"{noun} {listing(seed_spans(seeds))}"
