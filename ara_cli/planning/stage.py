"""Splits what an order still needs into what can start now, and what must wait for that."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ara_cli.judge.judgement import Judgement
from ara_cli.model.graph import reachable
from ara_cli.planning.feeding import Exists, inputs_of
from ara_cli.planning.order import Order, Want, trial_key
from ara_cli.planning.wants import wants_of
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.runner.pending import under_way
from ara_cli.runner.work import StepFile
from ara_cli.sources.feeding import read_from, written_by


@dataclass
class Stage:
    ready: dict[str, Want] = field(default_factory=dict)  # by key
    later: dict[str, Want] = field(default_factory=dict)
    steps: dict[str, dict[str, StepFile]] = field(default_factory=dict)  # for each that is ready
    may_look_again: bool = False  # under `stop_early`, these results decide whether more are needed

    @property
    def is_last(self) -> bool:
        return not self.later and not self.may_look_again


def keys_under_way(project: Project, entry: Entry, judgement: Judgement) -> set[str]:
    """Of trials that are queued or running with today's version."""
    busy, today = under_way(project.root), judgement.case.today
    keys = set()
    for start in (run.start for run in judgement.case.runs if run.end is None and not run.start.overrides):
        for index, asked in enumerate(start.arms):
            if asked.version and asked.arm in today and asked.version.is_same(today[asked.arm]):
                seeds = (seed for seed in asked.seeds if (start.id, index, seed) in busy)
                keys |= {trial_key(project.owner(entry)["id"], asked.arm, seed) for seed in seeds}
    return keys


def _writers_of(project: Project, owners: Sequence[str]) -> dict[str, list[str]]:
    """For each probe, the others that were seen to write files that it reads."""
    trials = {owner: project.survey.trials(project.find(owner)) for owner in owners}
    writers = [owner for owner in owners if written_by(trials[owner])]
    found = {}
    for reader in owners if writers else ():
        versions = list({trial.version for trial in trials[reader] if trial.version})
        found[reader] = [each for each in writers if each != reader and read_from(versions, trials[each])]
    return found


def _must_wait(project: Project, wanted: dict[str, list[Want]]) -> set[str]:
    """The claims that rest on one that has yet to run, or that read files which it writes."""
    owner_of = {name: project.owner(project.find(name))["id"] for name in wanted}
    busy = [name for name, wants in wanted.items() if wants]
    if len(busy) < 2:
        return set()
    writers = _writers_of(project, list(dict.fromkeys(owner_of[name] for name in busy)))
    waiting = set()
    for name in busy:
        before = [other for other in reachable(project.depends_on, [name]) if wanted.get(other)]
        if writers.get(owner_of[name]) or any(owner_of[other] != owner_of[name] for other in before):
            waiting.add(name)
    return (
        waiting - {busy[0]} if len(waiting) == len(busy) else waiting
    )  # they feed each other: one goes first


def _place(
    project: Project, stage: Stage, wants: list[Want], begun: set[str], exists: Exists, waits: bool
) -> None:
    """Missing steps run first."""
    for want in wants:  # the list grows as steps are found
        if want.key in stage.ready or (want.is_known and want.key in begun):
            continue
        inputs = inputs_of(project, want, exists)
        wants += inputs.first
        if waits or not want.is_known or not inputs.is_ready:
            stage.later.setdefault(want.key if want.is_known else f"{want.key} or its rival", want)
        else:
            stage.later.pop(want.key, None)
            stage.ready[want.key], stage.steps[want.key] = want, inputs.files


def next_stage(project: Project, order: Order, exists: Exists) -> Stage:
    stage, begun = Stage(), set(order.begun)
    wanted: dict[str, list[Want]] = {}
    for entry in map(project.find, order.claims):
        judgement = project.judge(entry)
        taken = begun
        if entry["id"] not in order.again and any(run.end is None for run in judgement.case.runs):
            taken = begun | keys_under_way(project, entry, judgement)
        wants = wants_of(project, entry, order, judgement)
        wanted[entry["id"]] = [want for want in wants if not want.is_known or want.key not in taken]
        looks_again = judgement.criteria.stop_early and order.seeds is None and not order.overrides
        stage.may_look_again |= bool(wanted[entry["id"]] and looks_again)
    waiting = _must_wait(project, wanted)
    for name, wants in wanted.items():
        _place(project, stage, list(wants), begun, exists, waits=name in waiting)
    if not stage.ready:  # what they waited for cannot run, so nothing is left to wait for
        for name in waiting:
            _place(project, stage, list(wanted[name]), begun, exists, waits=False)
    return stage
