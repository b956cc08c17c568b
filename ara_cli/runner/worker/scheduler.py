"""What a way of running batches must offer. Each module of SCHEDULERS, in control.py, meets it."""

from __future__ import annotations

from typing import Any, Callable, Literal, NamedTuple, Protocol

from .batch import Batch, Plan, Wanted


class Verdict(NamedTuple):
    """What a scheduler can say of one trial."""

    # "active": queued or running. "ended": proven to have no process left.
    # "presumed": ended by the scheduler's account, though its machine has not said so.
    # "silent": only another machine could tell.
    life: Literal["active", "ended", "presumed", "silent"]
    state: str = ""  # to record, if the trial has no outcome of its own
    cause: str = ""  # of that; or why it waits
    overrules: bool = False  # the scheduler knows better than the trial's own outcome


# Of a job and a seed, and whether that trial has begun.
Verdicts = Callable[[str, int, bool], Verdict]


class Scheduler(Protocol):
    def check(self, plan: Plan, devices: set[tuple[str, int]]) -> str:
        """Refuses what cannot work, given each device and number of GPUs asked for. May return a note."""

    def submit(self, batch: Batch, plan: Plan) -> None: ...
    def verdicts(self, batch: Batch, plan: Plan, wanted: Wanted) -> Verdicts: ...
    def cancel(self, batch: Batch, plan: Plan, job: str) -> None: ...

    def rehearse(self, batch: Batch, plan: Plan, device: str) -> dict[str, Any]:
        """For `ara hosts`: starts a worker as `submit` would, which only surveys its machine."""
