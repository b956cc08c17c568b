"""`ara report`."""

import json
import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ara_cli.errors import AraError
from ara_cli.planning.settle import settled_project
from ara_cli.project.index import Project
from ara_cli.project.measure import Measurer
from ara_cli.report import markdown
from ara_cli.report.arm_table import arm_table, as_grid
from ara_cli.report.grid import Grid
from ara_cli.report.overview import Overview
from ara_cli.report.words import Numbers, Table
from ara_cli.views.view import Problem, TrialView


def _logs(root: str, trial: TrialView) -> list[list[dict[str, Any]]]:
    from ara_cli.readers.histories import histories

    return histories(os.path.join(root, trial["folder"]), trial["files"])


def _arm_tables(project: Project, name: str) -> Iterator[Grid]:
    """One for each metric that the claim checks."""
    measured = Measurer(project)(name)
    for metric in dict.fromkeys(arm["metric"] for arm in measured.claim["arms"] if arm["mean"] is not None):
        try:
            yield as_grid(arm_table(measured, Table(Numbers(claim=name, metrics=[metric]))))
        except AraError:
            continue  # it is not one number; its checks show it


def report(
    start: str, names: Sequence[str], tags: Sequence[str], form: str, title: str
) -> tuple[str, list[Problem]]:
    """The document, and the specs that it had to leave out."""
    project = settled_project(start)
    claims = project.details(project.select(names, tags))
    errors = [] if names else project.problems
    if form == "json":
        return json.dumps({"claims": claims, "errors": errors}, allow_nan=False) + "\n", errors
    overview = Overview(
        title=title or os.path.basename(project.root),
        claims=claims,
        errors=errors,
        lost=[] if names or tags or errors else project.unclaimed(),
        names=names,
        tags=tags,
        in_project=len(project.entries),
    )
    arms = {claim["id"]: list(_arm_tables(project, claim["id"])) for claim in claims if claim["arms"]}
    if form == "html":
        from ara_cli.report.page import page

        return page(overview, arms, partial(_logs, project.root)), errors
    return "".join(f"{line}\n" for line in markdown.report(overview, arms)), errors
