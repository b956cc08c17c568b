"""Training curves: a chart for each field of the trials' logs, with a line for each trial."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from ara_cli.model.arm import label_text
from ara_cli.report import logs, seeds
from ara_cli.report.axis import axis
from ara_cli.report.logs import Curve, Key
from ara_cli.views.view import Detail, TrialView
from ara_cli.views.wording import against, number, plural

MOST_CHARTS = 12
MOST_TRIALS = 20
_MOST_READ = 100  # trials, in search of those that have a log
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
_TIMINGS = ("runtime", "_per_second", "seconds", "time")
_WORST_FIRST = ("crashed", "missed", "counted", "passed")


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
    ending: Ending
    stretches: list[Curve]
    lost: int


def _ending(trial: TrialView, claim: Detail, failing: set[int]) -> Ending:
    if trial["cause"]:
        return "crashed"
    if trial["verdict"] == "invalid" or trial["seed"] in failing:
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


def _drawn(trial: TrialView, ending: Ending, curve: Curve, most_points: int) -> _Drawn:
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
    return _Drawn(trial, ending, thin, lost)


def _chart(key: Key, drawn: list[_Drawn], arms: list[str]) -> Chart:
    stretches = [stretch for each in drawn for stretch in each.stretches]
    across = axis([step for stretch in stretches for step in stretch.steps] or [0], may_be_log=False)
    up = axis([value for stretch in stretches for value in stretch.values] or [0])
    lines = []
    for trial, ending, own, _ in reversed(drawn):  # those that went wrong lie on top
        arm = label_text(trial["arm"])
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


class _Logged(NamedTuple):
    trial: TrialView
    ending: Ending
    curves: list[tuple[Key, Curve]]


def _logged(claim: Detail, logs_of: LogsOf) -> tuple[list[_Logged], int]:
    """As many trials as there is room for, and how many were not looked at.

    Those that went wrong come first, and the rest seed by seed, so that every arm has its share.
    """
    failing = seeds.failing_alone(claim)
    waiting = [(trial, _ending(trial, claim, failing)) for trial in claim["trials"]]
    waiting.sort(key=lambda pair: (_WORST_FIRST.index(pair[1]), pair[0]["seed"]))
    found: list[_Logged] = []
    arms: set[str] = set()
    read = 0
    for trial, ending in waiting:
        if len(found) == MOST_TRIALS or read == _MOST_READ:
            break
        arm = label_text(trial["arm"])
        if arm not in arms and len(arms) == MOST_ARMS:
            continue
        read += 1
        if curves := [pair for rows in logs_of(trial) for pair in logs.curves(rows)]:
            found.append(_Logged(trial, ending, curves))
            arms.add(arm)
    return found, len(waiting) - read


def _is_single_points(drawn: list[_Drawn]) -> bool:
    return all(len(stretch.steps) < 2 for each in drawn for stretch in each.stretches)


def training(claim: Detail, logs_of: LogsOf, most_points: int) -> Training:
    logged, unread = _logged(claim, logs_of)
    by_key: dict[Key, list[_Drawn]] = {}
    for trial, ending, curves in logged:
        for key, curve in curves:
            by_key.setdefault(key, []).append(_drawn(trial, ending, curve, most_points))
    # Totals, which are logged once, and timings have room only after the real curves.
    keys = sorted(by_key, key=lambda key: (_is_single_points(by_key[key]), key.name.endswith(_TIMINGS)))
    left_out = [plural(unread, "more trial")] if unread else []
    left_out += [f"{key.name} ({key.tags})" if key.tags else key.name for key in keys[MOST_CHARTS:]]
    drawn_arms = {label_text(each.trial["arm"]) for each in logged if each.trial["arm"]}
    in_order = dict.fromkeys(label_text(trial["arm"]) for trial in claim["trials"])
    arms = [arm for arm in in_order if arm in drawn_arms]
    return Training(
        charts=[_chart(key, by_key[key], arms) for key in keys[:MOST_CHARTS]],
        arms=arms,
        endings=[ending for ending in ENDINGS if any(each.ending == ending for each in logged)],
        left_out=left_out,
    )
