"""`ara logs`."""

import shlex
from collections.abc import Iterator, Sequence

from ara_cli.errors import AraError
from ara_cli.model.arm import Matrix, Selection, is_selected
from ara_cli.model.evidence import Run
from ara_cli.planning.settle import settled_project
from ara_cli.project.index import open_project
from ara_cli.runner.logs import Key, Line, LogReader
from ara_cli.runner.pending import runs_under_way
from ara_cli.spec.matrix import selection_of


def _chosen_trials(run: Run, arms: Selection, seed: int | None) -> set[Key]:
    chosen = set()
    for index, each in enumerate(run.start.arms):
        if is_selected(each.arm.label, arms):
            chosen |= {(index, number) for number in each.seeds if seed in (None, number)}
    return chosen


def _latest(claim: str, runs: list[Run], arms: Selection, seed: int | None) -> Run:
    for run in reversed(runs):
        if run.start.purpose != "adopt" and _chosen_trials(run, arms, seed):
            return run
    of_seed = "" if seed is None else f" of seed {seed}"
    of_arms = " in those arms" if arms else ""
    raise AraError(f"{claim} has no run{of_seed}{of_arms}", f"start one with  ara run {shlex.quote(claim)}")


def logs(
    start: str, name: str, run_name: str | None, seed: int | None, where: Sequence[str], follow: bool
) -> Iterator[Line]:
    project = settled_project(start)
    owner = project.owner(project.find(name))
    evidence = project.evidence(owner)
    named = evidence.find_run(run_name) if run_name else None
    matrix: Matrix = (named.start.criteria if named else project.criteria(owner)).matrix
    arms = selection_of(where, matrix)
    run = named or _latest(owner["id"], evidence.runs, arms, seed)

    def read_again() -> Run:
        return open_project(project.root).evidence(owner).find_run(run.start.id)

    under_way = runs_under_way(project.root, [owner["id"], *owner["aliases"]])
    reader = LogReader(project.root, run, _chosen_trials(run, arms, seed), read_again)
    yield Line(None, f"run {run.start.id}")
    yield from reader.filed()
    for batch, each in under_way:
        if each == run.start.id:
            yield from reader.live(batch, follow)
            return
    if reader.left:  # it may have ended just now
        yield from reader.newly_filed()
    if reader.run.end and reader.run.end.cause:
        yield Line(None, f"not started: {reader.run.end.cause}")
