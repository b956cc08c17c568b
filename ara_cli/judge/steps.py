"""Pipelines: which trial of a step a reader is given."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ara_cli.judge.carrying import with_carried
from ara_cli.judge.checks import read
from ara_cli.judge.counting import Today, attempted_trials, current_trials, runs_on_file
from ara_cli.judge.grid import Attempt, Grid
from ara_cli.model.arm import Cell, Label, is_selected
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Evidence
from ara_cli.model.trial import Trial


def left_its_outputs(trial: Trial) -> bool:
    """A step needs no checks, so it need leave no result either."""
    source = trial.run.criteria.result
    ended_well = source is not None and trial.record.exit_code in source.exit_codes
    return trial.record.state == "finished" or (trial.record.ran_through and ended_well)


def usable_grid(criteria: Criteria, evidence: Evidence, voided: Mapping[Trial, str], today: Today) -> Grid:
    """Today's trials of a probe, with those made before it had checks: they are never judged, but serve."""
    damaged = {damage.id for damage in evidence.damage}
    runs = [
        run for run in runs_on_file([evidence]) if not run.start.overrides and run.start.id not in damaged
    ]
    trials = [trial for trial in attempted_trials(runs, {}) if trial not in voided]
    return Grid(criteria, current_trials(with_carried(trials, criteria), today))


def _is_valid(attempt: Attempt, criteria: Criteria) -> bool:
    if attempt.result is None:
        return not criteria.checks and left_its_outputs(attempt.trial)
    for check in criteria.checks:
        needs_other_trials = check.compares or check.across or check.is_pooled
        is_own = check.role == "sanity" and not needs_other_trials
        if is_own and is_selected(attempt.trial.arm.label, check.where):
            is_fit = read(replace(check, nonfinite="fail"), attempt.result).state != "fail"
            if not is_fit:
                return False
    return True


def valid_trials(grid: Grid, attempts: Iterable[Attempt]) -> list[Trial]:
    """Oldest first. Readers take the first whose file still exists, so retraining is no new roll."""
    return [attempt.trial for attempt in attempts if _is_valid(attempt, grid.criteria)]


def cell_of_step(reader: Label, step: Criteria) -> Cell | None:
    """The one that has the reader's values on the axes that they share."""
    for cell in step.cells:
        if all(reader.get(axis, name) == name or len(step.matrix[axis]) == 1 for axis, name in cell):
            return cell
    return None


def seed_of_step(reader: int, step: Criteria) -> int:
    """A step with one seed serves every seed."""
    return step.seeds[0] if len(step.seeds) == 1 else reader
