"""`ara diff`."""

from collections.abc import Sequence

from ara_cli.errors import AraError
from ara_cli.ledger.code import find_code
from ara_cli.model.evidence import Run
from ara_cli.model.version import Source
from ara_cli.planning.settle import settled_project
from ara_cli.views.compare import Comparison, compare


def diff(start: str, name: str, run_names: Sequence[str]) -> Comparison:
    project = settled_project(start)
    entry = project.find(name)
    evidence = project.evidence(project.owner(entry))
    if len(run_names) not in (0, 2):
        raise AraError("name two runs, or none for the latest two", "`ara show` lists them")
    runs = [evidence.find_run(each) for each in run_names]
    if not runs:
        runs = [run for run in evidence.runs if run.trials][-2:]
    if len(runs) < 2:
        raise AraError(f"{entry['id']} has fewer than two runs to compare")

    def code_of(source: Source, run: Run) -> bytes | None:
        return find_code(project.root, source, run.start.commit)

    return compare(entry["id"], project.criteria(entry), runs[0], runs[1], code_of)
