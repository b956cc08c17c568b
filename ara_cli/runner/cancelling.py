"""Stops runs, and files what they leave."""

import time

from ara_cli.errors import HostError
from ara_cli.runner.pending import Pending, open_runs
from ara_cli.runner.work import Observer

PATIENCE = 60
SILENCE = 10  # a worker that is alive on another machine sees the request sooner than this


def _ask_to_stop(batch: Pending, run: str) -> None:
    try:
        batch.backend.cancel(batch.jobs_of(run))
    except HostError as error:
        error.hints.append(f"if the host is gone for good, give the run up with  rm -r {batch.folder}")
        raise


def _await_end(batch: Pending, run: str, observer: Observer, asked: float) -> None:
    giving_up = ""
    while not batch.is_over and batch.runs[run] in open_runs(batch) and time.monotonic() < asked + PATIENCE:
        step = batch.step(giving_up=giving_up)
        for record, arm in step.filed:
            observer.filed(record, arm)
        if step.is_away or (step.is_silent and time.monotonic() > asked + SILENCE):
            giving_up = run
        time.sleep(min(0.2, 5 * batch.backend.pauses[0]))


def cancel_runs(runs: list[tuple[Pending, str]], observer: Observer) -> None:
    for batch, run in runs:
        batch.backend.observer = observer
        _ask_to_stop(batch, run)
    asked = time.monotonic()
    for batch, run in runs:
        _await_end(batch, run, observer, asked)
        batch.let_go()
