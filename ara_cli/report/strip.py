"""The plot of a check: every seed on one axis, against the bound and the published value."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ara_cli.judge.stats import mean_bounds
from ara_cli.model.criteria import is_number
from ara_cli.report.axis import Axis, axis
from ara_cli.views import wording
from ara_cli.views.view import CheckView, SeedValue, Summary

_MARGIN = 7  # percent, on each side
_LABEL_ROOM = 24
_MOST_DOTS = 100
MOST_COMPARISONS = 40  # of one check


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
    interval: list[float]
    labels: list[tuple[float, str]]
    note: str


class Row(NamedTuple):
    check: CheckView
    strip: Strip | None
    interval: str  # in words, for a margin that is judged seed by seed; a pooled check has its own


class Group(NamedTuple):
    """The comparisons of one check."""

    rows: list[Row]
    left_out: int


class _Numbers(NamedTuple):
    """The numbers of one plot."""

    values: list[float]
    low: float | None
    high: float | None
    published: list[float]
    interval: list[float]
    note: str

    @property
    def bounds(self) -> list[float]:
        return [bound for bound in (self.low, self.high) if bound is not None]


def _distance(value: Any, target: Any) -> float:
    """The largest over the items; infinite where shapes or words differ."""
    if isinstance(target, list):
        if not isinstance(value, list) or len(value) != len(target):
            return math.inf
        return max(map(_distance, value, target), default=0)
    if is_number(target) and is_number(value):
        return math.fabs(float(value) - target)
    return 0 if value == target else math.inf


def _usable(check: CheckView) -> list[SeedValue]:
    return [seed for seed in check["values"] if not seed["problem"]]


def _finite(values: Sequence[Any]) -> list[float]:
    return [value for value in values if is_number(value) and abs(value) < math.inf]


def _dots(check: CheckView, places: list[float]) -> list[Dot]:
    """Each seed has its own height, so that equal values do not hide each other."""
    placed = list(zip(_usable(check), places, strict=True))
    if len(placed) > _MOST_DOTS:  # one for each place that has any
        placed = list({(round(x), seed["state"]): (seed, x) for seed, x in placed}.values())
    step = min(4, 18 / len(placed))
    dots = []
    for index, (seed, x) in enumerate(placed):
        y = round(17 + (index - (len(placed) - 1) / 2) * step, 1)
        value = wording.against(seed["value"], check["min"], check["max"])
        dots.append(Dot(x, y, seed["state"], f"seed {seed['seed']}: {value}"))
    return dots


def _match_strip(check: CheckView) -> Strip:
    places = [75.0 if seed["state"] == "pass" else 25.0 for seed in _usable(check)]
    return Strip(_dots(check, places), (50, 100), [50], None, [], [(25, "differs"), (75, "equal")], "")


def _margin_interval(check: CheckView, claim: Summary) -> list[float]:
    """The same kind of interval as a pooled mean has."""
    values = [seed["value"] for seed in _usable(check)]
    if check["over"] != "each" or not check["against"] or claim["seeds"]["identical"]:
        return []
    if len(values) < 2 or _finite(values) != values:
        return []
    return list(mean_bounds(values, 0.05))


def _numbers_of(check: CheckView, claim: Summary) -> _Numbers | None:
    """None where the values are no numbers, and only equal the target or differ from it."""
    values = [seed["value"] for seed in _usable(check)]
    low, high, target, reference = check["min"], check["max"], check["equals"], check["reference"]
    note = ""
    if is_number(target):
        low, high = target - check["tolerance"], target + check["tolerance"]
    elif isinstance(target, list):
        values, high, note = [_distance(value, target) for value in values], check["tolerance"], "distance"
        reference = _distance(reference, target)
    elif target is not None:
        return None
    if _finite(values) != values:
        return None
    interval = _finite([check["mean_lower"], check["mean_upper"], *_margin_interval(check, claim)])
    if check["over"] == "std":  # the bound is on the deviation, which the seeds' values do not lie against
        return _Numbers(values, None, None, [], [], "")
    return _Numbers(values, low, high, _finite([reference]), interval if len(interval) == 2 else [], note)


def _strip(check: CheckView, marks: _Numbers, scale: Axis) -> Strip:
    def placed(numbers: list[float]) -> list[float]:
        return [round(_MARGIN + place * (100 - 2 * _MARGIN), 1) for place in scale.places(numbers)]

    bounds = marks.bounds
    labels: list[tuple[float, str]] = []
    marked = [*bounds, scale.low, scale.high]
    for x, value in zip(placed(marked), marked, strict=True):
        if all(abs(x - taken) > _LABEL_ROOM for taken, _ in labels):
            labels.append(
                (x, wording.number(value, 10) if value in bounds else wording.against(value, *bounds))
            )
    edges = placed(bounds)
    start = 0 if marks.low is None else edges[0]
    end = 100 if marks.high is None else edges[-1]
    notes = [marks.note, "log" if scale.floor else ""]
    return Strip(
        dots=_dots(check, placed(marks.values)),
        accepted=(start, end) if bounds else (0, 0),
        bounds=edges,
        published=next(iter(placed(marks.published)), None),
        interval=placed(marks.interval),
        labels=labels,
        note=", ".join(filter(None, notes)),
    )


def _group(checks: list[CheckView], claim: Summary) -> Group:
    """They share one axis, so that their margins can be compared by eye."""
    shown = checks
    if len(checks) > MOST_COMPARISONS:
        shown = sorted(checks, key=lambda check: check["state"] == "pass")[:MOST_COMPARISONS]
    all_marks = [_numbers_of(check, claim) for check in shown]
    numbers = []
    for marks in filter(None, all_marks):
        numbers += [*marks.values, *marks.bounds, *marks.published, *marks.interval]
    scale = axis(numbers or [0], may_be_log=not checks[0]["against"] or checks[0]["ratio"])
    rows = []
    for check, found in zip(shown, all_marks, strict=True):
        plot = None
        if _usable(check):
            plot = _strip(check, found, scale) if found else _match_strip(check)
        ends = [wording.against(end, check["min"], check["max"]) for end in _margin_interval(check, claim)]
        rows.append(Row(check, plot, f"90% interval {' to '.join(ends)}" if ends else ""))
    return Group(rows, len(checks) - len(shown))


def groups(checks: Sequence[CheckView], claim: Summary) -> list[Group]:
    by_check: dict[int, list[CheckView]] = {}
    for check in checks:
        by_check.setdefault(check["check"], []).append(check)
    return [_group(comparisons, claim) for comparisons in by_check.values()]


def has_intervals(found: Sequence[Group]) -> bool:
    return any(row.strip and row.strip.interval for group in found for row in group.rows)
