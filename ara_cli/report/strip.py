"""The plot of a check: every seed on one axis, against the bound and the published value."""

import math
from typing import Any, NamedTuple

from ara_cli.report.axis import axis
from ara_cli.spec.claim import is_number
from ara_cli.views.view import CheckView
from ara_cli.views.wording import against, number

_MARGIN = 7  # percent, on each side
_LABEL_ROOM = 24


class Dot(NamedTuple):
    x: float  # in percent, as is every place here
    y: float
    state: str
    title: str


class Strip(NamedTuple):
    dots: list[Dot]
    accepted: tuple[float, float]
    bounds: list[float]
    published: float | None
    pooled: list[float]  # the 95% bounds on the mean
    labels: list[tuple[float, str]]
    note: str


def _distance(value: Any, target: Any) -> float:
    """The largest over the items; infinite where shapes or words differ."""
    if isinstance(target, list):
        alike = isinstance(value, list) and len(value) == len(target)
        return max(map(_distance, value, target)) if alike else math.inf
    if is_number(target) and is_number(value):
        return math.fabs(float(value) - target)
    return 0 if value == target else math.inf


def _dots(check: CheckView, places: list[float]) -> list[Dot]:
    """Each seed has its own height, so that equal values do not hide each other."""
    seeds = [seed for seed in check["values"] if not seed["problem"]]
    step = min(4, 18 / len(seeds))
    return [
        Dot(
            x,
            round(17 + (index - (len(seeds) - 1) / 2) * step, 1),
            seed["state"],
            f"seed {seed['seed']}: {against(seed['value'], check['min'], check['max'])}",
        )
        for index, (seed, x) in enumerate(zip(seeds, places, strict=True))
    ]


def _match_strip(check: CheckView) -> Strip:
    places = [75.0 if seed["state"] == "pass" else 25.0 for seed in check["values"] if not seed["problem"]]
    return Strip(_dots(check, places), (50, 100), [50], None, [], [(25, "differs"), (75, "equal")], "")


def strip(check: CheckView) -> Strip | None:
    values = [seed["value"] for seed in check["values"] if not seed["problem"]]
    if not values:
        return None
    low, high, target, reference = check["min"], check["max"], check["equals"], check["reference"]
    notes = []
    if is_number(target):
        low, high = target - check["tolerance"], target + check["tolerance"]
    elif target is not None:
        values, high = [_distance(value, target) for value in values], check["tolerance"]
        reference = None if reference is None else _distance(reference, target)
        notes.append("distance")
        if not isinstance(target, list) or math.inf in values:
            return _match_strip(check)
    bounds = [bound for bound in (low, high) if bound is not None]
    published = [reference] if is_number(reference) and abs(reference) < 1e308 else []
    pooled = [edge for edge in (check["mean_lower"], check["mean_upper"]) if edge is not None]
    scale = axis([*values, *bounds, *published, *pooled])

    def placed(numbers: list[float]) -> list[float]:
        return [round(_MARGIN + place * (100 - 2 * _MARGIN), 1) for place in scale.places(numbers)]

    labels: list[tuple[float, str]] = []
    marked = [*bounds, scale.low, scale.high]
    for x, value in zip(placed(marked), marked, strict=True):
        if all(abs(x - taken) > _LABEL_ROOM for taken, _ in labels):
            labels.append((x, number(value, 10) if value in bounds else against(value, *bounds)))
    edges = placed(bounds)
    return Strip(
        dots=_dots(check, placed(values)),
        accepted=(0 if low is None else edges[0], 100 if high is None else edges[-1]),
        bounds=edges,
        published=next(iter(placed(published)), None),
        pooled=placed(pooled),
        labels=labels,
        note=", ".join(notes + ["log"] * bool(scale.floor)),
    )
