"""The numbers behind a status, for tables, plots and exports."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ara_cli.judge.checks import require_to_fit_a_float
from ara_cli.judge.grid import Grid, results_of
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.stats import mean_and_sd
from ara_cli.judge.tally import Tally
from ara_cli.model.arm import Cell, Label
from ara_cli.model.criteria import is_number
from ara_cli.model.trial import NoMatch, Outcome, Result, Trial, Unusable
from ara_cli.readers.metrics import require_usable
from ara_cli.views.reasons import attempt_behind
from ara_cli.views.view import ArmValue


class Sample(NamedTuple):
    """One metric in one judged arm."""

    label: Label  # without the axis of `select`
    chosen: str  # the value that `select` chose; empty if there is none
    results: dict[int, Result]  # by seed
    values: dict[int, Any]
    problems: dict[int, str]  # of each counted seed that has no value


class TrialRow(NamedTuple):
    trial: Trial
    outcome: Outcome
    counted: bool  # the status rests on it


def _one_value(result: Result, metric: str) -> Any:
    value = result.value(metric)
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    require_usable(value, metric)
    require_to_fit_a_float(value, metric)
    return value


def _result_to_show(table: Tally, cell: Cell, seed: int) -> Result | None:
    """After reruns: the one that gave the seed its verdict, or else the first, which nobody picked."""
    attempts = table.sheet.grid.attempts(cell).get(seed, [])
    results = results_of(attempts)
    if len(results) > 1 and table.seeds[seed].own.verdict != "pass":
        behind = attempt_behind(table, seed)
        if behind in attempts and behind and behind.result:
            return behind.result
    # A carried result lacks whatever differed in the recheck, such as a time.
    results = results_of(attempt for attempt in attempts if not attempt.trial.carried) or results
    return results[0] if results else None


def _chosen(grid: Grid, cell: Cell) -> str:
    select, winner = grid.criteria.select, grid.choices[cell].winner
    return winner.label[select.axis] if select and winner else ""


def samples(table: Tally, metric: str, cells: list[Cell]) -> list[Sample]:
    found = []
    for cell in cells:
        sample = Sample(dict(cell), _chosen(table.sheet.grid, cell), {}, {}, {})
        for seed in table.seeds:
            result = _result_to_show(table, cell, seed)
            if result is None:
                sample.problems[seed] = "no result"
                continue
            sample.results[seed] = result
            try:
                sample.values[seed] = _one_value(result, metric)
            except (NoMatch, Unusable) as problem:
                sample.problems[seed] = str(problem)
        found.append(sample)
    return found


def arm_samples(judgement: Judgement, metric: str) -> list[Sample]:
    """For each arm that the claim's checks read, in the order of the matrix."""
    return samples(judgement.table, metric, _cells_in_order(judgement.table))


def _cells_in_order(table: Tally) -> list[Cell]:
    read = set(table.sheet.cells)
    return [cell for cell in table.sheet.criteria.cells if cell in read or not read]


def axes_of(table: Tally) -> dict[str, list[str]]:
    criteria = table.sheet.criteria
    tuned = criteria.select.axis if criteria.select else None
    return {axis: list(values) for axis, values in criteria.matrix.items() if axis != tuned}


def arm_values(table: Tally) -> list[ArmValue]:
    """Figures side by side are from the same seeds: those with a number in every arm that has run."""
    if not table.sheet.criteria.matrix:
        return []
    found = []
    for metric in dict.fromkeys(check.metric for check in table.sheet.criteria.checks):
        columns = samples(table, metric, _cells_in_order(table))
        numbers = [{seed for seed, value in each.values.items() if is_number(value)} for each in columns]
        seeds = sorted(set.intersection(*filter(None, numbers))) if any(numbers) else []
        for sample, has_numbers in zip(columns, numbers, strict=True):
            entry = ArmValue(
                arm=sample.label, chosen=sample.chosen, metric=metric, seeds=[], mean=None, sd=None
            )
            if seeds and has_numbers:
                mean, sd = mean_and_sd([float(sample.values[seed]) for seed in seeds])
                entry.update({"seeds": seeds, "mean": mean})
                entry["sd"] = sd if len(seeds) > 1 and sd < float("inf") else None
            found.append(entry)
    return found


def judged_trials(table: Tally) -> Iterator[tuple[Trial, int, str]]:
    """Each with its seed, and the cause if it has no result."""
    sheet = table.sheet
    for cell in sheet.cells:
        for seed, attempts in sorted(sheet.grid.attempts(cell).items()):
            for attempt in attempts:
                yield attempt.trial, seed, attempt.cause


def trial_rows(judgement: Judgement) -> Iterator[TrialRow]:
    """Every trial on file, oldest first."""
    counted = {trial.folder for trial, _, _ in judged_trials(judgement.table)}
    numbered = {trial.folder: trial.seed for trial in judgement.trials if trial.is_adopted}
    for run in judgement.case.runs:
        for trial in run.trials:
            if trial in judgement.case.voided:
                outcomes = [Outcome(trial.seed, None, judgement.case.voided[trial])]
            else:
                outcomes = trial.outcomes(judgement.criteria.result)
            for outcome in outcomes:
                seed = numbered.get(trial.folder, outcome.seed)
                yield TrialRow(trial, outcome._replace(seed=seed), trial.folder in counted)
