"""Gives documents the numbers of a project's claims."""

from functools import partial

from ara_cli.project.index import Project
from ara_cli.report.numbers import Measured
from ara_cli.views.numbers import arm_samples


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
            self._known[entry["id"]] = Measured(
                claim,
                judgement.criteria,
                partial(arm_samples, judgement),
                has_real_seeds=all(trial.record.seed_is_known for trial in judgement.basis.trials),
            )
        return self._known[entry["id"]]
