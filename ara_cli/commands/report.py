"""`ara report`."""

import json
import os
from collections.abc import Sequence
from functools import partial

from ara_cli.ledger.read import read_file
from ara_cli.project.index import open_project
from ara_cli.views.view import Problem, SeedView


def _trace(root: str, seed: SeedView) -> bytes:
    return read_file(root, seed["folder"] or "", "trace.jsonl")


def report(
    start: str, names: Sequence[str], tags: Sequence[str], form: str, title: str
) -> tuple[str, list[Problem]]:
    """The document, and the specs that it had to leave out."""
    project = open_project(start)
    claims = project.details(project.select(names, tags))
    problems = [] if names else project.problems
    title = title or os.path.basename(project.root)
    if form == "json":
        return json.dumps({"claims": claims, "errors": problems}, allow_nan=False) + "\n", problems
    if form == "html":
        from ara_cli.report.page import page

        return page(title, claims, problems, partial(_trace, project.root)), problems
    from ara_cli.report import markdown

    return "".join(f"{line}\n" for line in markdown.report(title, claims, problems)), problems
