"""Finds the outputs of steps that a trial needs, or the trials that would make them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ara_cli.errors import AraError, did_you_mean
from ara_cli.judge import steps
from ara_cli.model.arm import label_text
from ara_cli.model.records import StepUse
from ara_cli.model.trial import Trial
from ara_cli.model.words import Purpose
from ara_cli.planning.order import Want
from ara_cli.planning.wants import is_judged, tuning_wants
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.runner.work import StepFile
from ara_cli.runner.worker.pack import evidence_name

Exists = Callable[[StepFile], bool]  # whether a trial can be given it, where this order runs


@dataclass
class Inputs:
    files: dict[str, StepFile] = field(default_factory=dict)
    first: list[Want] = field(default_factory=list)  # the trials of steps that must run before it
    is_ready: bool = True


def step_file(step: Entry, trial: Trial, file: str) -> StepFile | None:
    name, record = evidence_name(file), trial.record
    if trial.version is None or not (name in record.files or name in record.kept):
        return None
    use = StepUse(
        claim=step["id"], trial="/".join(trial.folder.split("/")[-2:]), file=file, version=trial.version
    )
    # Where a file is in both, the committed one is a cleaned copy.
    path = "" if name in record.kept else f"{trial.folder}/{name}"
    host = "" if trial.run.backend == "local" else trial.run.host
    return StepFile(use=use, path=path, kept=record.kept.get(name), host=host)


def _never_written(project: Project, reader: Entry, name: str, file: str, trial: Trial) -> AraError:
    written = [*trial.record.files, *trial.record.kept]
    hint = did_you_mean(file, written) or f"it wrote  {'  '.join(written[:8])}"
    message = f"{trial.run.claim} wrote no '{file}' under {{out}}"
    return project.spec(reader).error(("probe", "needs", name), message, hint)


def inputs_of(project: Project, want: Want, exists: Exists) -> Inputs:
    reader = project.find(want.owner)
    probe, inputs = project.probe(reader), Inputs()
    if probe is None:
        return inputs
    for name, need in probe.needs.items():
        step = project.survey.step_entry(probe, name)
        grid = project.survey.usable_grid(step)
        cell, seed = (
            steps.cell_of_step(want.arm.label, grid.criteria),
            steps.seed_of_step(want.seed, grid.criteria),
        )
        if cell is None:
            message = f"{step['id']} has no arm for {label_text(want.arm.label)}"
            raise project.spec(reader).error(("probe", "needs", name), message, "exclude it here too")
        trials = steps.valid_trials(grid, grid.trials_on(cell, seed))
        files = list(filter(None, (step_file(step, trial, need.file) for trial in trials)))
        if trials and not files:
            raise _never_written(project, reader, name, need.file, trials[-1])
        if found := next(filter(exists, files), None):
            inputs.files[name] = found
            continue
        inputs.is_ready = False
        purpose: Purpose = "run" if is_judged(project, step) else "explore"
        choice = grid.choices[cell]
        inputs.first += tuning_wants(step["id"], grid, cell, purpose)
        if not choice.obstacle:
            arm = choice.winner or grid.criteria.cells[cell][0]
            inputs.first.append(Want(step["id"], arm, seed, purpose, is_known=choice.winner is not None))
    return inputs
