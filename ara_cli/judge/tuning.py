"""`select`: which value of an axis wins, on seeds that are never judged."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ara_cli.judge.checks import read
from ara_cli.judge.stats import exact_mean
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Check, Select
from ara_cli.model.trial import Result


class Choice(NamedTuple):
    winner: Arm | None
    lacking: Sequence[tuple[Arm, int]] = ()  # tuning trials with no result
    obstacle: str = ""  # why there is no winner, if none is lacking


def choose(select: Select, results: Mapping[Arm, Mapping[int, Sequence[Result]]]) -> Choice:
    """`results` has every candidate, with its results by seed."""
    if len(results) == 1:
        return Choice(next(iter(results)))
    # A missing candidate blocks the choice, or one could leave out a baseline's best setting.
    lacking = [(arm, seed) for arm in results for seed in select.seeds if not results[arm].get(seed)]
    if lacking:
        return Choice(None, lacking)
    scores = {}
    as_a_check = Check(metric=select.metric, min=0)
    for arm, by_seed in results.items():
        # Its first result, so that tuning again is no new roll.
        readings = [read(as_a_check, by_seed[seed][0]) for seed in select.seeds]
        for reading in readings:
            if reading.state == "no_match":
                return Choice(None, obstacle=f"{reading.problem} in the result of {arm}")
        if all(reading.is_valid for reading in readings):  # a candidate that gives NaN loses
            scores[arm] = exact_mean([reading.value for reading in readings])
    if not scores:
        return Choice(None, obstacle=f"no value of '{select.axis}' gave a finite '{select.metric}'")
    best = max if select.best == "highest" else min
    return Choice(best(scores, key=scores.__getitem__))  # of equals, the first that the matrix lists
