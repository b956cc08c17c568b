"""`ara run`."""

from collections.abc import Callable

from ara_cli.errors import AraError
from ara_cli.ledger import layout
from ara_cli.planning.choice import Choice, order_of
from ara_cli.planning.forecast import forecast, seconds_of
from ara_cli.planning.order import Order
from ara_cli.planning.orders import carry_out, exists_at
from ara_cli.planning.outcome import report_on
from ara_cli.planning.settle import settled_project
from ara_cli.planning.stage import Stage, next_stage
from ara_cli.project.entry import as_error
from ara_cli.project.index import Project
from ara_cli.project.start import project_with
from ara_cli.runner.work import Observer, Placement
from ara_cli.views.view import Plan, RunReport

ASK_ABOVE_SECONDS = 600

# Given how many trials would be repeated and the time that they took: whether to repeat them.
Confirm = Callable[[int, float], bool]


def _first_stage(
    start: str, choice: Choice, placement: Placement, note: Callable[[str], None]
) -> tuple[Project, Order, Stage]:
    if not (choice.names or choice.everything or choice.stale or choice.tags):
        raise AraError("nothing to run", "name a claim, or pass --all, --stale or --tag")
    project = project_with(start, choice.names, note)
    if project is None or layout.batch_folders(project.root):
        project = settled_project(start)
    if project.problems and not choice.names:
        raise as_error(project.problems[0])
    order = order_of(project, choice)
    return project, order, next_stage(project, order, exists_at(project.root, placement))


def dry_run(start: str, choice: Choice, placement: Placement, note: Callable[[str], None]) -> Plan:
    return forecast(*_first_stage(start, choice, placement, note))


def run(start: str, choice: Choice, placement: Placement, observer: Observer, confirm: Confirm) -> RunReport:
    project, order, stage = _first_stage(start, choice, placement, observer.note)
    repeats = [want for want in (*stage.ready.values(), *stage.later.values()) if want.is_repeat]
    seconds = seconds_of(project, repeats) or 0
    if seconds > ASK_ABOVE_SECONDS and not confirm(len(repeats), seconds):
        order.again, order.carried = [], []
        stage = next_stage(project, order, exists_at(project.root, placement))
    carry_out(project, order, stage, placement, observer)
    asked = order.claims
    if choice.stale:  # it answers only for the claims that it had something to run for
        ran = set(order.runs.values())
        asked = [
            name
            for name in asked
            if any(each["id"] in ran for each in project.with_probes_used(project.find(name)))
        ]
    return report_on(project.root, order.runs, asked)
