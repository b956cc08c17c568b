"""`ara collect` and `ara cancel`."""

import os
import time

from ara_cli.errors import AraError, HostError
from ara_cli.planning.outcome import report_on
from ara_cli.project.index import Project, open_project, require_root
from ara_cli.runner.pending import Observer, Pending, all_pending, follow, in_flight
from ara_cli.views.view import RunReport

CANCEL_PATIENCE = 60


def collect(start: str, wait: bool, observer: Observer) -> tuple[RunReport, list[AraError]]:
    """A host that fails does not keep the others from being collected."""
    root = require_root(start)
    batches = all_pending(root)
    runs = {run.id: run.claim for _, run, _ in in_flight(root)}
    errors: list[AraError] = []
    try:
        follow(batches, observer, wait, errors)
    finally:
        for batch in batches:
            batch.backend.let_go()
    project = Project(root)
    report = report_on(root, {run: claim for run, claim in runs.items() if project.knows(claim)})
    report["exit_code"] = max(
        (error.exit_code for error in errors), default=3 if report["exit_code"] == 3 else 0
    )
    return report, errors


def runs_under_way(project: Project, name: str) -> list[tuple[Pending, str]]:
    head = project.find(name)
    names = {each.casefold() for each in (head["id"], *head["aliases"])}
    return [(batch, run.id) for batch, run, _ in in_flight(project.root) if run.claim.casefold() in names]


def cancel(start: str, name: str, observer: Observer) -> RunReport:
    project = open_project(start)
    under_way = runs_under_way(project, name)
    for batch, run in under_way:
        try:
            batch.backend.cancel(run)
        except HostError as error:
            ticket = os.path.relpath(batch.folder, project.root)
            error.hints.append(f"if the host is gone for good, give the run up with  rm -r {ticket}")
            raise
    deadline = time.monotonic() + CANCEL_PATIENCE
    for batch, run in under_way:
        while not batch.is_over and run in batch.wanted() and time.monotonic() < deadline:
            for record in batch.step().filed:
                observer.filed(record)
            time.sleep(5 * batch.backend.pauses[0])
        batch.backend.let_go()
    return report_on(project.root, {run: name for _, run in under_way})
