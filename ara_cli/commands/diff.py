"""`ara diff`."""

from collections.abc import Sequence

from ara_cli.commands.logs import find_run
from ara_cli.errors import AraError
from ara_cli.project.index import open_project
from ara_cli.views.compare import compare
from ara_cli.views.view import Comparison


def diff(start: str, name: str, run_names: Sequence[str]) -> Comparison:
    project = open_project(start)
    head = project.find(name)
    evidence = project.evidence(head)
    if len(run_names) not in (0, 2):
        raise AraError("name two runs, or none for the latest two", "`ara show` lists them")
    runs = [find_run(evidence, each) for each in run_names] or [run for run in evidence.runs if run.attempts][
        -2:
    ]
    if len(runs) < 2:
        raise AraError(f"{head['id']} has fewer than two runs to compare")
    return compare(project.spec(head).claim, *runs)
