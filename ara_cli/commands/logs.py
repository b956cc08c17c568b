"""`ara logs`."""

import shlex
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ara_cli.commands.collect import runs_under_way
from ara_cli.errors import AraError
from ara_cli.ledger.read import read_file
from ara_cli.model.evidence import Attempt, Evidence, Run
from ara_cli.project.index import Project, open_project
from ara_cli.runner.pending import Pending
from ara_cli.runner.worker.batch import pauses
from ara_cli.runner.worker.pack import LOG, LOG_HEAD, LOG_TAIL, STDOUT
from ara_cli.views.wording import listing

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


@dataclass
class _Place:
    """How much of a running seed's stream has been shown."""

    offset: int = 0
    lines: int = 0


_Places = defaultdict[tuple[int, str], _Place]


def _rest(root: str, attempt: Attempt, name: str, place: _Place) -> list[str]:
    content = read_file(root, attempt.folder, name)
    whole = attempt.record.kept.get(name)
    if place.offset and whole and whole.size > LOG_HEAD + LOG_TAIL:  # an excerpt: only its end lines up
        return _split(content[max(0, len(content) - whole.size + place.offset) :].decode(errors="replace"))
    return _split(content.decode(errors="replace"))[place.lines :]


def _filed(root: str, run: Run, seeds: set[int], places: _Places) -> Iterator[Line]:
    for attempt in run.attempts:
        if attempt.seed in seeds:
            seeds.remove(attempt.seed)
            for stream, name in _STREAMS.items():
                lines = _rest(root, attempt, name, places[attempt.seed, stream])
                yield from (Line(attempt.seed, line) for line in lines)
                if whole := attempt.record.kept.get(name):
                    yield Line(None, f"seed {attempt.seed}: the whole log is at {whole.place}")
            if attempt.cause:
                yield Line(None, f"seed {attempt.seed}: {attempt.cause}")


def _live(batch: Pending, run: str, seed: int, stream: str, place: _Place) -> Iterator[Line]:
    while True:
        text, place.offset = batch.backend.read_log(run, seed, stream, place.offset)
        if not text:
            return
        lines = _split(text)
        place.lines += len(lines)
        yield from (Line(seed, line) for line in lines)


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
    under_way = runs_under_way(project, name)
    batch = next((batch for batch, each in under_way if each == run.start.id), None)
    seeds = set(run.start.seeds if seed is None else [seed])
    places: _Places = defaultdict(_Place)
    yield Line(None, f"run {run.start.id}")
    yield from _filed(project.root, run, seeds, places)
    if batch is None:  # it may have ended just now
        if seeds:
            run = find_run(Project(project.root).evidence(head), run.start.id)
            yield from _filed(project.root, run, seeds, places)
        if run.end and run.end.cause:
            yield Line(None, f"not started: {run.end.cause}")
        return
    waiting = ""
    for pause in pauses(0.2, batch.backend.pauses[1]):
        step = batch.step()
        left = batch.wanted().get(run.start.id, [])
        if seeds.difference(left):
            run = find_run(Project(project.root).evidence(head), run.start.id)
            yield from _filed(project.root, run, seeds, places)
        running = [number for each, number in step.running if each == run.start.id and number in seeds]
        for key in ((number, stream) for number in running for stream in _STREAMS):
            yield from _live(batch, run.start.id, *key, places[key])
        if step.waiting and step.waiting != waiting:
            waiting = step.waiting
            yield Line(None, f"waiting for {waiting}")
        if not follow or batch.is_over or not seeds.intersection(left):
            break
        time.sleep(pause)
    batch.backend.let_go()
