"""`ara replicate`."""

import random
import shlex
from collections.abc import Callable

from ara_cli.errors import AraError
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.replication import seeds_to_draw
from ara_cli.planning.choice import require_probe
from ara_cli.planning.forecast import forecast
from ara_cli.planning.launch import planned_runs, record_starts
from ara_cli.planning.order import Order
from ara_cli.planning.orders import carry_out, exists_at
from ara_cli.planning.outcome import report_on
from ara_cli.planning.settle import settled_project
from ara_cli.planning.stage import Stage, keys_under_way, next_stage
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.runner.work import Observer, Placement, Where
from ara_cli.spec.fields import MAX_SEEDS
from ara_cli.views.view import Plan, RunReport
from ara_cli.views.wording import seed_list

SEED_RANGE = 2**31  # every library accepts a seed below this


def _draw(judgement: Judgement, count: int | None) -> list[int]:
    least, criteria = seeds_to_draw(judgement.table), judgement.criteria
    if count is not None and not least <= count <= MAX_SEEDS:
        raise AraError(f"-n {count}: a replication of this claim needs {least} to {MAX_SEEDS:,} seeds")
    used = {*criteria.seeds, *(seed for run in judgement.case.runs for seed in run.start.seeds)}
    drawn = random.SystemRandom().sample(range(SEED_RANGE), (count or least) + len(used))
    return sorted([seed for seed in drawn if seed not in used][: count or least])


def _require_something_to_replicate(project: Project, entry: Entry, judgement: Judgement) -> None:
    name = shlex.quote(entry["id"])
    if require_probe(project, entry).rows:
        raise AraError(
            f"the script of {entry['id']} chooses its own seeds", "give it {seed} in place of `rows`"
        )
    sheet = judgement.table.sheet
    has_winners = all(sheet.grid.choices[cell].winner for cell in sheet.cells)
    if judgement.verdict == "open" or judgement.basis.kind != "current" or not has_winners:
        raise AraError(f"{entry['id']} has no result for today's code to replicate", f"first  ara run {name}")
    if judgement.replication.unfinished and keys_under_way(project, entry, judgement):
        raise AraError("the seeds drawn last are still under way", "wait for them with  ara collect --wait")


def _record_draw(project: Project, order: Order, stage: Stage) -> None:
    """Before its steps run: or a draw whose steps went badly could be forgotten."""
    wants = [want for want in (*stage.ready.values(), *stage.later.values()) if want.purpose == "replicate"]
    runs = planned_runs(project, order, stage, wants)
    for run, opened in zip(runs, record_starts(project, runs, Where("", "", "")), strict=True):
        arms = enumerate(run.start.arms)
        names = [run.start.trial_name(index, seed) for index, asked in arms for seed in asked.seeds]
        opened.end(dict.fromkeys(names, "not_started"), "drawn; they run once their steps have")
    order.is_drawn = True


def _order(project: Project, name: str, count: int | None, note: Callable[[str], None]) -> Order:
    entry = project.find(name)
    judgement = project.judge(entry)
    _require_something_to_replicate(project, entry, judgement)
    if unfinished := judgement.replication.unfinished:
        note(f"finishing {seed_list(unfinished)}, drawn earlier, before any more are drawn")
    seeds = unfinished or _draw(judgement, count)
    return Order("replicate", [entry["id"]], seeds=seeds, is_drawn=bool(unfinished))


def dry_run(
    start: str, name: str, count: int | None, placement: Placement, note: Callable[[str], None]
) -> Plan:
    project = settled_project(start)
    order = _order(project, name, count, note)
    plan = forecast(project, order, next_stage(project, order, exists_at(project.root, placement)))
    if not order.is_drawn:
        plan["notes"].append("these seeds are examples: the real run draws its own")
    return plan


def replicate(
    start: str, name: str, count: int | None, placement: Placement, observer: Observer
) -> RunReport:
    project = settled_project(start)
    order = _order(project, name, count, observer.note)
    exists = exists_at(project.root, placement)
    stage = next_stage(project, order, exists)
    if stage.later and not order.is_drawn:
        _record_draw(project, order, stage)
        project = Project(project.root)
        stage = next_stage(project, order, exists)
    carry_out(project, order, stage, placement, observer)
    return report_on(project.root, order.runs, order.claims)
