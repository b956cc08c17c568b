"""Gives documents the numbers of a project's claims."""

from functools import partial

from ara_cli.judge.counting import current_trials
from ara_cli.judge.grid import Grid, results_of
from ara_cli.judge.judgement import Judgement
from ara_cli.project.index import Project
from ara_cli.report.numbers import Measured
from ara_cli.views.numbers import Sample, arm_samples


def _unchecked_arms(judgement: Judgement) -> list[Sample]:
    """A table may show a baseline that no check reads. No flag speaks for it, so it must be current."""
    sheet = judgement.table.sheet
    read = set(sheet.cells)
    cells = [cell for cell in sheet.criteria.cells if cell not in read]
    if not cells or not read:
        return []
    if judgement.basis.kind == "adopted":
        trials = [trial for trial in judgement.trials if trial.is_adopted]
    else:
        trials = current_trials(judgement.trials, judgement.case.today)
    grid = Grid(sheet.criteria, trials)
    samples = []
    for cell in cells:
        results = {seed: results_of(attempts) for seed, attempts in grid.attempts(cell).items()}
        first = {seed: found[0] for seed, found in results.items() if found}
        samples.append(Sample(label=dict(cell), chosen="", results=first, values={}, problems={}))
    return samples


class Measurer:
    """Judges each claim once, however many numbers a document takes from it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._known: dict[str, Measured] = {}

    def __call__(self, name: str) -> Measured:
        entry = self.project.find(name)
        if entry["id"] not in self._known:
            judgement = self.project.judge(entry)
            (claim,) = self.project.details([entry], [judgement])
            samples = partial(arm_samples, judgement)
            self._known[entry["id"]] = Measured(
                claim, judgement.criteria, samples, _unchecked_arms(judgement)
            )
        return self._known[entry["id"]]
