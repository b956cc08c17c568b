"""Training curves, from each seed's trace.jsonl."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json

from ara_cli.report.axis import axis
from ara_cli.views.view import SeedView
from ara_cli.views.wording import number

MOST_CHARTS = 8
WIDTH, HEIGHT = 600, 240

_STEP_KEYS = ("step", "global_step", "iteration", "iter", "epoch")


class Series(NamedTuple):
    seed: SeedView
    steps: list[float]
    values: list[float]
    lost: int  # values that are not finite


class Chart(NamedTuple):
    name: str
    step_name: str
    lines: list[tuple[SeedView, str]]  # each with its SVG points
    steps: tuple[str, str]
    values: tuple[str, str]
    log: bool
    lost: int


def _rows(trace: bytes) -> list[dict[str, Any]]:
    """A line that is not a JSON object, such as one cut short, has nothing to draw."""
    rows = []
    for line in trace.splitlines():
        with contextlib.suppress(ValueError):
            rows.append(from_json(line))
    return [row for row in rows if type(row) is dict]


def _thinned(values: list[float], most: int) -> Sequence[int]:
    """The lowest and highest of each stretch are kept, so that a spike is never smoothed away."""
    if len(values) <= most:
        return range(len(values))
    size = math.ceil(2 * len(values) / most)
    kept = {0, len(values) - 1}
    for start in range(0, len(values), size):
        stretch = values[start : start + size]
        kept.update((start + stretch.index(min(stretch)), start + stretch.index(max(stretch))))
    return sorted(kept)


def _series(seed: SeedView, rows: list[dict[str, Any]], name: str, step_name: str, most: int) -> Series:
    steps, values, lost = [], [], 0
    for index, row in enumerate(rows, 1):
        step, value = row.get(step_name, "") if step_name else index, row.get(name, "")
        if type(value) in (float, int) and type(step) in (int, float):
            if -1e308 < value < 1e308 and -1e308 < step < 1e308:
                steps.append(step)
                values.append(value)
            else:
                lost += 1
    kept = _thinned(values, most)
    return Series(seed, [steps[index] for index in kept], [values[index] for index in kept], lost)


def _chart(name: str, step_name: str, series: list[Series]) -> Chart:
    across = axis([step for each in series for step in each.steps] or [0], may_be_log=False)
    up = axis([value for each in series for value in each.values] or [0])
    lines = []
    for each in (each for each in series if each.values):
        points = [
            f"{round(x * WIDTH)},{round((1 - y) * HEIGHT)}"
            for x, y in zip(across.places(each.steps), up.places(each.values), strict=True)
        ]
        lines.append((each.seed, " ".join(points * 2 if len(points) == 1 else points)))  # one point is a dot
    return Chart(
        name=name,
        step_name=step_name or "line",
        lines=lines,
        steps=(number(across.low), number(across.high)),
        values=(number(up.low, 3), number(up.high, 3)),
        log=bool(up.floor),
        lost=sum(each.lost for each in series),
    )


def charts(traces: Sequence[tuple[SeedView, bytes]], most_points: int) -> tuple[list[Chart], list[str]]:
    """A chart for each numeric field, with a line for each seed; and the fields that had no room."""
    parsed = [(seed, _rows(trace)) for seed, trace in traces]
    names = {key: None for _, rows in parsed for row in rows for key in row if type(row[key]) in (float, int)}
    step_name = next((key for key in _STEP_KEYS if key in names), "")
    drawn = [name for name in names if name not in (*_STEP_KEYS, "seed")]
    return [
        _chart(name, step_name, [_series(seed, rows, name, step_name, most_points) for seed, rows in parsed])
        for name in drawn[:MOST_CHARTS]
    ], drawn[MOST_CHARTS:]
