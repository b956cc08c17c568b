"""Records the start of a stage's runs, and sets them going."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ara_cli.ledger import git, write
from ara_cli.ledger.code import keep_code
from ara_cli.ledger.health import warnings_before_run
from ara_cli.model.arm import Arm, Params
from ara_cli.model.records import ArmRun, RunStart
from ara_cli.model.words import Purpose
from ara_cli.planning.order import Order, Want
from ara_cli.planning.register import record_criteria
from ara_cli.planning.stage import Stage
from ara_cli.planning.wants import explored_criteria
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.project.today import recorded_versions
from ara_cli.runner.pending import Pending
from ara_cli.runner.submit import submit
from ara_cli.runner.work import ArmWork, Observer, Placement, RunWork, Where
from ara_cli.sources.code import Code, prepare
from ara_cli.spec.probe import Probe
from ara_cli.version import VERSION


class PlannedRun(NamedTuple):
    entry: Entry
    start: RunStart
    work: RunWork


def _code(project: Project, entry: Entry, probe: Probe, arm: Arm) -> Code:
    evidence, arms = project.evidence(entry), project.criteria(entry).arms
    recorded = [
        version for old, version in recorded_versions(evidence.runs) if arms.match(old) == arms.match(arm)
    ]
    code = prepare(probe.for_arm(arm), recorded, evidence, project.scanner)
    for problem in code.missing:
        key, _, message = problem.partition(": ")
        raise project.spec(entry).error(("probe", key), message, "names start from the project root")
    return code


def _overrides(project: Project, order: Order, entry: Entry, wants: Sequence[Want]) -> Params:
    declared = {arm.params_key for arm in project.criteria(entry).arms.all}
    if all(want.arm.params_key in declared for want in wants):
        return {}
    return next(each for name, each in order.overrides.items() if project.owner(project.find(name)) is entry)


def _planned_run(project: Project, order: Order, stage: Stage, wants: Sequence[Want]) -> PlannedRun:
    entry = project.find(wants[0].owner)
    probe, criteria = project.probe(entry), project.criteria(entry)
    assert probe is not None  # only claims with probes have wants
    by_arm: dict[Arm, list[Want]] = {}
    for want in wants:
        by_arm.setdefault(want.arm, []).append(want)
    asked, work = [], []
    for arm, its in by_arm.items():
        code, seeds = _code(project, entry, probe, arm), [want.seed for want in its]
        version = replace(code.version, steps=project.survey.step_versions(probe, arm, []))
        asked.append(ArmRun(arm=arm, seeds=seeds, version=version, carries_from=its[0].carries_from))
        steps = {want.seed: stage.steps.get(want.key, {}) for want in its}
        work.append(ArmWork(probe.for_arm(arm), code, seeds, steps, arm))
    overrides = _overrides(project, order, entry, wants)
    start = RunStart(
        id=write.new_id(),
        purpose=wants[0].purpose,
        statement=project.spec(entry).claim.statement,
        criteria=explored_criteria(criteria, overrides) if overrides else criteria,
        arms=asked,
        overrides=overrides,
        ara=VERSION,
    )
    return PlannedRun(entry, start, RunWork(start.id, entry["id"], work, project.evidence(entry)))


def planned_runs(project: Project, order: Order, stage: Stage, wants: Iterable[Want]) -> list[PlannedRun]:
    """One for each probe and purpose. Refuses a probe that names what is not there."""
    groups: dict[tuple[str, Purpose], list[Want]] = {}
    for want in wants:
        groups.setdefault((want.owner, want.purpose), []).append(want)
    return [_planned_run(project, order, stage, group) for group in groups.values()]


def record_starts(project: Project, runs: Sequence[PlannedRun], where: Where) -> list[write.OpenRun]:
    checkout, author = git.checkout(project.root), git.author(project.root)
    # Claims that share these trials have their criteria recorded first, or they would be post_hoc.
    sharers = {
        each["id"]: each
        for run in runs
        if run.start.purpose != "explore"
        for each in project.family(run.entry)[1:]
    }
    for sharer in sharers.values():
        if project.spec(sharer).claim.checks:
            record_criteria(project, sharer)
    opened = []
    for run in runs:
        codes = [arm.code for arm in run.work.arms]
        keep_code(project.root, {digest: path for code in codes for digest, path in code.to_keep.items()})
        files = [run.entry["file"], *(file for code in codes for file in code.own_files)]
        dirty = checkout.modified or not checkout.tracked.issuperset(files)
        start = replace(
            run.start,
            host=where.host,
            backend=where.backend,
            device=where.device,
            commit=checkout.commit,
            dirty=dirty if checkout.commit else None,
            by=author,
        )
        opened.append(write.start_run(project.root, run.entry["id"], run.work.evidence, start))
    return opened


def launch(project: Project, order: Order, stage: Stage, placement: Placement, observer: Observer) -> Pending:
    runs = planned_runs(project, order, stage, stage.ready.values())
    project.save_hashes()
    if not order.runs:
        of_code = (text for run in runs for arm in run.work.arms for text in arm.code.warnings)
        for warning in list(dict.fromkeys([*warnings_before_run(project.root), *of_code]))[:5]:
            observer.note(warning)

    def record(where: Where) -> None:
        record_starts(project, runs, where)

    batch = submit(project.root, [run.work for run in runs], placement, observer, record)
    order.begun += stage.ready
    order.runs |= {run.start.id: run.entry["id"] for run in runs}
    return batch
