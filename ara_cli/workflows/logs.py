"""`ara logs`."""

import shlex
import time
from collections.abc import Iterator
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.judge.evidence import Evidence, Run
from ara_cli.judge.wording import listing
from ara_cli.ledger.read import read_file
from ara_cli.runner.worker.batch import pauses
from ara_cli.runner.worker.pack import LOG, STDOUT
from ara_cli.workflows.collect import runs_under_way
from ara_cli.workflows.pending import Pending
from ara_cli.workflows.project import Project, open_project

_STREAMS = {"stdout": STDOUT, "log": LOG}


class Line(NamedTuple):
    seed: int | None  # None for a word of ours
    text: str


def find_run(evidence: Evidence, name: str) -> Run:
    """By its id, or by a part that no other has."""
    found = [run for run in evidence.runs if name in run.start.id]
    if len(found) != 1:
        ids = [run.start.id for run in reversed(found or evidence.runs)]
        raise AraError(
            f"{len(found) or 'no'} runs match '{name}'", f"choose from  {listing(ids)}" if ids else ""
        )
    return found[0]


def _split(text: str) -> list[str]:
    return [
        line for line in text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text
    ]


def _filed(root: str, run: Run, seeds: set[int], shown: dict[tuple[int, str], int]) -> Iterator[Line]:
    for attempt in run.attempts:
        if attempt.seed in seeds:
            seeds.remove(attempt.seed)
            for stream, name in _STREAMS.items():
                lines = _split(read_file(root, attempt.folder, name).decode(errors="replace"))
                yield from (
                    Line(attempt.seed, line) for line in lines[shown.get((attempt.seed, stream), 0) :]
                )
            if attempt.cause:
                yield Line(None, f"seed {attempt.seed}: {attempt.cause}")


def _live(
    batch: Pending, run: str, seed: int, stream: str, offsets: dict[tuple[int, str], int]
) -> Iterator[str]:
    while True:
        text, offsets[seed, stream] = batch.backend.read_log(
            run, seed, stream, offsets.get((seed, stream), 0)
        )
        if not text:
            return
        yield from _split(text)


def logs(start: str, name: str, run_name: str | None, seed: int | None, follow: bool) -> Iterator[Line]:
    project = open_project(start)
    head = project.find(name)
    evidence = project.evidence(head)
    runs = [run for run in evidence.runs if run.start.purpose != "adopt" and seed in (None, *run.start.seeds)]
    if not runs and not run_name:
        of_seed = "" if seed is None else f" of seed {seed}"
        raise AraError(
            f"{head['id']} has no run{of_seed}", f"start one with  ara run {shlex.quote(head['id'])}"
        )
    run = find_run(evidence, run_name) if run_name else runs[-1]
    batch = next((batch for batch, each in runs_under_way(project, name) if each == run.start.id), None)
    seeds = set(run.start.seeds if seed is None else [seed])
    offsets: dict[tuple[int, str], int] = {}
    shown: dict[tuple[int, str], int] = {}
    yield Line(None, f"run {run.start.id}")
    yield from _filed(project.root, run, seeds, shown)
    if batch is None:
        return
    waiting = ""
    for pause in pauses(0.2, batch.backend.pauses[1]):
        step = batch.step()
        left = batch.wanted().get(run.start.id, [])
        if seeds.difference(left):
            run = find_run(Project(project.root).evidence(head), run.start.id)
            yield from _filed(project.root, run, seeds, shown)
        running = [number for each, number in step.running if each == run.start.id and number in seeds]
        for key in ((number, stream) for number in running for stream in _STREAMS):
            for line in _live(batch, run.start.id, *key, offsets):
                shown[key] = shown.get(key, 0) + 1
                yield Line(key[0], line)
        if step.waiting and step.waiting != waiting:
            waiting = step.waiting
            yield Line(None, f"waiting for {waiting}")
        if not follow or batch.is_over or not seeds.intersection(left):
            break
        time.sleep(pause)
    batch.backend.let_go()
