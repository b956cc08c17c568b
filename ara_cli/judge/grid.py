"""Sorts the trials of one version by arm and seed, and reads a comparison off them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ara_cli.judge import stats
from ara_cli.judge.checks import Reading, judged, not_finite, read
from ara_cli.judge.tuning import Choice, choose
from ara_cli.model.arm import Arm, Cell, label_text
from ara_cli.model.comparison import Comparison
from ara_cli.model.criteria import Check, Criteria
from ara_cli.model.trial import Result, Trial

_WORST_FIRST = ("unusable", "no_match", "fail", "pass")
MISSING = Reading("missing")


class Attempt(NamedTuple):
    """What one trial left for one seed."""

    trial: Trial
    result: Result | None
    cause: str


Attempts = dict[int, list[Attempt]]  # by seed, oldest first


def _by_arm(criteria: Criteria, trials: Iterable[Trial]) -> defaultdict[Arm, Attempts]:
    found: defaultdict[Arm, Attempts] = defaultdict(dict)
    for trial in trials:
        arm = criteria.arms.match(trial.arm)
        if arm is None:
            continue
        for outcome in trial.outcomes(criteria.result):
            seed = trial.seed if trial.is_adopted else outcome.seed
            found[arm].setdefault(seed, []).append(Attempt(trial, outcome.result, outcome.cause))
    if criteria.result and criteria.result.rows:
        for arm, attempts in found.items():
            found[arm] = _without_resolved_crashes(attempts)
    return found


def _without_resolved_crashes(attempts: Attempts) -> Attempts:
    """A script that runs all its seeds crashes under none of their numbers, so any later rows resolve it."""
    with_rows = {seed: each for seed, each in attempts.items() if results_of(each)}
    return with_rows or attempts


def results_of(attempts: Iterable[Attempt]) -> list[Result]:
    return [attempt.result for attempt in attempts if attempt.result is not None]


def worst_reading(readings: Sequence[Reading]) -> Reading:
    """A seed takes its worst result; among equals, its latest."""
    if len(readings) == 1:
        return readings[0]
    return min(reversed(readings), key=lambda each: _WORST_FIRST.index(each.state), default=MISSING)


class Grid:
    def __init__(self, criteria: Criteria, trials: Iterable[Trial]) -> None:
        self.criteria = criteria
        self.by_arm = _by_arm(criteria, trials)
        self.choices: dict[Cell, Choice] = {}
        self._judged: dict[Cell, Attempts] = {}
        self._readings: dict[tuple[int, Cell], dict[int, list[Reading]]] = {}
        for cell, candidates in criteria.cells.items():
            self._fill(cell, candidates)

    def _fill(self, cell: Cell, candidates: list[Arm]) -> None:
        select = self.criteria.select
        if select is None:
            self.choices[cell] = Choice(candidates[0])
            self._judged[cell] = self.by_arm[candidates[0]]
            return
        results = {}
        for arm in candidates:
            results[arm] = {seed: results_of(attempts) for seed, attempts in self.by_arm[arm].items()}
        self.choices[cell] = choose(select, results)
        winner = self.choices[cell].winner
        # Only the winner is judged, and never on a seed that chose it.
        attempts = self.by_arm[winner] if winner else {}
        self._judged[cell] = {seed: each for seed, each in attempts.items() if seed not in select.seeds}

    def attempts(self, cell: Cell) -> Attempts:
        return self._judged[cell]

    def trials_on(self, cell: Cell, seed: int) -> list[Attempt]:
        """As `attempts`, but a seed that tuned will do: a step is read, not judged."""
        winner = self.choices[cell].winner
        return self.by_arm[winner].get(seed, []) if winner else []

    def has_result(self, cell: Cell, seed: int) -> bool:
        return any(attempt.result is not None for attempt in self._judged[cell].get(seed, ()))

    def own_readings(self, check: Check, cell: Cell) -> dict[int, list[Reading]]:
        """The check's metric in one arm: for each seed, a reading of each result."""
        key = id(check), cell
        if key not in self._readings:
            self._readings[key] = {
                seed: [read(check, result) for result in results_of(attempts)]
                for seed, attempts in self._judged[cell].items()
            }
        return self._readings[key]

    def readings(self, comparison: Comparison, seed: int) -> list[Reading]:
        """Empty while a trial is missing. After reruns there are several, which span what they gave."""
        check = comparison.check
        by_cell = {cell: self.own_readings(check, cell).get(seed, []) for cell in comparison.all_cells}
        if len(by_cell) == 1:
            return by_cell[comparison.cells[0]]
        problems = []
        for cell, readings in by_cell.items():
            for reading in (reading for reading in readings if reading.problem):
                problems.append(reading._replace(problem=f"{reading.problem} for {label_text(dict(cell))}"))
        if problems:
            return [worst_reading(problems)]
        if not all(by_cell.values()):
            return []
        ours = _span([by_cell[cell] for cell in comparison.cells])
        if not comparison.against:
            return [judged(check, value) for value in ours]
        theirs = _span([by_cell[cell] for cell in comparison.against])
        return [_margin(check, value, other) for value in ours for other in theirs]


def _span(readings_by_cell: Sequence[Sequence[Reading]]) -> list[float]:
    """The mean over some arms: its lowest and its highest, if reruns gave several."""
    values = [[reading.value for reading in readings] for readings in readings_by_cell]
    lowest = stats.exact_mean([min(each) for each in values])
    if all(len(each) == 1 for each in values):
        return [lowest]
    return sorted({lowest, stats.exact_mean([max(each) for each in values])})


def _margin(check: Check, ours: float, theirs: float) -> Reading:
    if check.ratio and not theirs:
        return Reading("unusable", problem=f"'{check.measure}' is divided by 0")
    margin = stats.quotient(ours, theirs) if check.ratio else stats.difference(ours, theirs)
    if not math.isfinite(margin):
        return not_finite(check, f"'{check.measure}' is too large to compare")
    return judged(check, margin)
