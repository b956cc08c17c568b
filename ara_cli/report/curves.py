"""Training curves: a chart for each field of the trials' logs, with a line for each trial."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from ara_cli.model.arm import label_text
from ara_cli.report import logs
from ara_cli.report.axis import axis
from ara_cli.report.logs import Curve, Key
from ara_cli.views.view import Detail, TrialView
from ara_cli.views.wording import against, number, plural

MOST_CHARTS = 12
MOST_TRIALS = 20
MOST_ARMS = 10  # as many as there are colours
WIDTH, HEIGHT = 600, 240

LogsOf = Callable[[TrialView], list[list[dict[str, Any]]]]
# Each has its own kind of line, so that colour is never the only difference.
Ending = Literal["passed", "counted", "missed", "crashed"]
ENDINGS: dict[Ending, str] = {
    "passed": "seed passed",
    "counted": "a seed",
    "missed": "seed did not pass",
    "crashed": "no result",
}


class Line(NamedTuple):
    ending: Ending
    arm: int | None  # its colour, where there are arms
    title: str
    points: str
    is_point: bool


class Chart(NamedTuple):
    key: Key
    lines: list[Line]
    steps: tuple[str, str]
    values: tuple[str, str]
    log: bool
    lost: int  # values that are not finite


class Training(NamedTuple):
    charts: list[Chart]
    arms: list[str]
    endings: list[Ending]
    left_out: list[str]


class _Drawn(NamedTuple):
    trial: TrialView
    stretches: list[Curve]
    lost: int


def _ending(trial: TrialView, claim: Detail) -> Ending:
    if trial["cause"]:
        return "crashed"
    if trial["verdict"] == "invalid":
        return "missed"
    if claim["seeds"]["pooled"]:
        return "counted"
    return "passed" if trial["verdict"] == "pass" else "missed"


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


def _drawn(trial: TrialView, curve: Curve, most_points: int) -> _Drawn:
    """A line is broken where its steps go back, as when a run resumes from a checkpoint."""
    stretches: list[Curve] = []
    lost, last = 0, math.inf
    for step, value in zip(*curve, strict=True):
        if math.isnan(value):
            lost += 1
            continue
        if step < last:
            stretches.append(Curve([], []))
        stretches[-1].steps.append(step)
        stretches[-1].values.append(value)
        last = step
    thin = []
    for steps, values in stretches:
        kept = _thinned(values, max(4, most_points // len(stretches)))
        thin.append(Curve([steps[index] for index in kept], [values[index] for index in kept]))
    return _Drawn(trial, thin, lost)


def _chart(key: Key, drawn: list[_Drawn], claim: Detail, arms: list[str]) -> Chart:
    stretches = [stretch for each in drawn for stretch in each.stretches]
    across = axis([step for stretch in stretches for step in stretch.steps] or [0], may_be_log=False)
    up = axis([value for stretch in stretches for value in stretch.values] or [0])
    lines = []
    for trial, own, _ in reversed(drawn):  # those that went wrong lie on top
        arm, ending = label_text(trial["arm"]), _ending(trial, claim)
        title = "; ".join(filter(None, [f"seed {trial['seed']}", arm, trial["cause"]]))
        for steps, values in own:
            places = zip(across.places(steps), up.places(values), strict=True)
            points = [f"{round(x * WIDTH)},{round((1 - y) * HEIGHT)}" for x, y in places]
            if len(points) == 1:
                points *= 2  # drawn as a dot
            lines.append(
                Line(ending, arms.index(arm) if arm else None, title, " ".join(points), len(steps) == 1)
            )
    return Chart(
        key=key,
        lines=lines,
        steps=(number(across.low), number(across.high)),
        values=(against(up.low, up.high), against(up.high, up.low)) if stretches else ("", ""),
        log=bool(up.floor),
        lost=sum(each.lost for each in drawn),
    )


def training(claim: Detail, logs_of: LogsOf, most_points: int) -> Training:
    """Trials that went wrong come first, and the rest seed by seed, so that every arm has its share."""
    order = ("crashed", "missed", "counted", "passed")
    trials = sorted(claim["trials"], key=lambda trial: (order.index(_ending(trial, claim)), trial["seed"]))
    by_key: dict[Key, list[_Drawn]] = {}
    arms: list[str] = []
    endings: set[Ending] = set()
    read = count = 0
    for trial in trials:
        arm = label_text(trial["arm"])
        if count == MOST_TRIALS or (read >= 5 * MOST_TRIALS):
            break
        if arm not in arms and len(arms) == MOST_ARMS:
            continue
        read += 1
        found = [pair for rows in logs_of(trial) for pair in logs.curves(rows)]
        for key, curve in found:
            by_key.setdefault(key, []).append(_drawn(trial, curve, most_points))
        if found:
            count += 1
            endings.add(_ending(trial, claim))
            if arm not in arms:
                arms.append(arm)
    # A field that is logged once, such as a total, has room only after the real curves.
    keys = sorted(
        by_key, key=lambda key: all(len(s.steps) < 2 for each in by_key[key] for s in each.stretches)
    )
    left_out = [plural(len(trials) - read, "more trial")] if read < len(trials) else []
    left_out += [f"{key.name} ({key.tags})" if key.tags else key.name for key in keys[MOST_CHARTS:]]
    return Training(
        charts=[_chart(key, by_key[key], claim, arms) for key in keys[:MOST_CHARTS]],
        arms=[arm for arm in arms if arm],
        endings=[ending for ending in ENDINGS if ending in endings],
        left_out=left_out,
    )
