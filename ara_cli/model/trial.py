"""A trial: one execution of a probe, for one arm and one seed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ara_cli.model.arm import Arm
from ara_cli.model.criteria import ResultSource
from ara_cli.model.records import RunStart, TrialRecord
from ara_cli.model.version import Version


class NoMatch(Exception):
    """The path does not lead to one value of the right kind. The spec may be at fault."""


class Unusable(Exception):
    """The path leads to null, or the like. The result is at fault."""


class NotFinite(Unusable):
    """The path leads to NaN or Infinity, or passes over one."""


class Result(Protocol):
    """What a trial measured. It may be large, so it need not stay in memory."""

    def value(self, metric: str) -> Any:
        """Remembered. Raises NoMatch or Unusable."""

    def load(self) -> Any:
        """All of it, as JSON data."""


class Outcome(NamedTuple):
    """What a trial left for one seed."""

    seed: int
    result: Result | None
    cause: str = ""  # why there is no result


@dataclass(frozen=True, eq=False)
class Trial:
    run: RunStart
    record: TrialRecord
    arm: Arm
    seed: int
    version: Version | None  # the run's for this arm, with the record's sources and steps; None if adopted
    folder: str  # from the project root
    # One outcome; or, under `rows`, one for each row. Given None, the result as the run stored it.
    outcomes: Callable[[ResultSource | None], list[Outcome]]
    carried: bool = False  # a copy that a recheck carried over to a later version

    @property
    def is_adopted(self) -> bool:
        return self.run.purpose == "adopt"

    @property
    def was_attempted(self) -> bool:
        """A trial that was cancelled or interrupted changes nothing."""
        return self.record.state in ("finished", "no_result")
