"""`ara collect` and `ara cancel`."""

from ara_cli.errors import AraError
from ara_cli.planning.orders import carry_on, drop_orders
from ara_cli.planning.outcome import report_on
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import require_root
from ara_cli.project.index import open_project
from ara_cli.runner.cancelling import cancel_runs
from ara_cli.runner.late import collect_late
from ara_cli.runner.pending import all_pending, follow, open_runs, runs_under_way
from ara_cli.runner.work import Observer
from ara_cli.views.view import RunReport


def _follow_all(root: str, wait: bool, observer: Observer, errors: list[AraError]) -> dict[str, str]:
    """Returns the claim of each run that was under way."""
    batches = all_pending(root, errors)
    runs = {run.id: run.claim for batch in batches for run in open_runs(batch)}
    try:
        follow(batches, observer, wait, errors)
    finally:
        for batch in batches:
            batch.let_go()
    return runs


def collect(start: str, wait: bool, observer: Observer) -> tuple[RunReport, list[AraError]]:
    """A host that fails does not keep the others from being collected."""
    root = require_root(start)
    runs = collect_late(root, observer)
    while True:
        errors: list[AraError] = []  # of the last round: a batch that failed is tried again in each
        runs |= _follow_all(root, wait, observer, errors)
        try:
            started = carry_on(root, observer)
        except AraError as error:
            errors.append(error)
            break
        runs |= started
        if not (wait and started):
            break
    project = open_project(root)
    report = report_on(root, {run: claim for run, claim in runs.items() if project.knows(claim)})
    if errors:
        report["exit_code"] = max(error.exit_code for error in errors)
    elif report["exit_code"] != 3:  # a verdict is for `ara gate` to object to
        report["exit_code"] = 0
    return report, errors


def cancel(start: str, name: str, observer: Observer) -> RunReport:
    project = settled_project(start)
    entry = project.find(name)
    owner = project.owner(entry)
    for claim in {entry["id"], owner["id"]}:
        drop_orders(project.root, claim)
    under_way = runs_under_way(project.root, [owner["id"], *owner["aliases"]])
    cancel_runs(under_way, observer)
    return report_on(project.root, {run: owner["id"] for _, run in under_way})
