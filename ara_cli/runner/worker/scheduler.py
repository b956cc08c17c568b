"""What a way of running batches must offer. The modules `direct` and `slurm` each meet it."""

from __future__ import annotations

from typing import Callable, NamedTuple, Protocol

from .batch import Batch, Plan


class Fate(NamedTuple):
    """What becomes of a seed that has no outcome of its own."""

    state: str  # "active", or the state to record
    cause: str = ""  # while active: why it waits
    overrules: bool = False  # the scheduler knows better than an outcome would


# Of a run and a seed, and whether that seed has begun.
Fates = Callable[[str, int, bool], Fate]


class Scheduler(Protocol):
    def submit(self, batch: Batch, plan: Plan) -> None: ...
    def fates(self, batch: Batch, plan: Plan) -> Fates: ...
    def cancel(self, batch: Batch, plan: Plan, run: str) -> None: ...
