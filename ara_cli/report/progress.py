"""What a run prints on stderr while it lasts: a bar on a terminal, and elsewhere a line for each trial."""

import importlib
import sys
import time
from typing import TYPE_CHECKING, Self

from ara_cli.model.records import TrialRecord
from ara_cli.report import console
from ara_cli.views.wording import duration

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5  # quicker work shows no bar
_SECONDS_BETWEEN_LINES = 30


def seconds_left(waited: float, done: int, left: int) -> float | None:
    """At the pace of the trials that finished while we watched."""
    return waited / done * left if done > 0 and left else None


class Watcher:
    def __init__(self) -> None:
        self.bar: Progress | None = None
        self.waiting = ""
        self._begin(None)

    def _begin(self, done: int | None) -> None:
        self.began = self.told = self.advanced = time.monotonic()
        self.done_at_first, self.done = done, done or 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.make_way()

    def make_way(self) -> None:
        """For a prompt of ssh's. The next update brings the bar back."""
        if self.bar:
            self.bar.stop()
        self.bar = None

    def note(self, text: str) -> None:
        console.note(text)

    def filed(self, record: TrialRecord, arm: str) -> None:
        is_fault = record.cause and not record.ran_through
        if is_fault or not sys.stderr.isatty():
            outcome = record.cause if is_fault else f"finished in {record.seconds or 0:.3g} s"
            self.note(" ".join(filter(None, [" ", record.claim, arm, f"seed {record.seed}: {outcome}"])))

    def _time_left(self, done: int, total: int) -> str:
        if self.done_at_first is None or done < self.done:  # a new stage
            self._begin(done)
        if done > self.done:
            self.done, self.advanced = done, time.monotonic()
        seconds = seconds_left(self.advanced - self.began, done - (self.done_at_first or 0), total - done)
        if seconds is None:
            return ""
        return f", about {duration(max(1, round(seconds - (time.monotonic() - self.advanced))))} left"

    def update(self, done: int, total: int, running: int, waiting: str) -> None:
        importlib.import_module("ara_cli.report.claim")  # while the trials run, rather than after them
        if waiting and waiting != self.waiting and not running:
            self.waiting = waiting
            self.note(f"  waiting for {waiting}")
        has_advanced = done > self.done
        state = f"{running} running{self._time_left(done, total)}"
        now = time.monotonic()
        if not sys.stderr.isatty():
            if has_advanced and done < total and now - self.told > _SECONDS_BETWEEN_LINES:
                self.told = now
                self.note(f"  {done:,}/{total:,} trials done, {state}")
        elif now - self.began > _QUIET_SECONDS:
            self.bar = self.bar or _new_bar()
            self.bar.update(self.bar.task_ids[0], completed=done, total=total, description=state)


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(24), MofNCompleteColumn(), "trials, {task.description}", TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    bar.add_task("")
    bar.start()
    return bar
