"""What the runner is asked to do, and whom it tells."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ara_cli.model.arm import Arm
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import KeptFile, StepUse, TrialRecord

if TYPE_CHECKING:
    from ara_cli.sources.code import Code
    from ara_cli.spec.probe import Probe


@dataclass(frozen=True)
class Placement:
    host: str | None = None
    device: str | None = None
    jobs: int | None = None
    detach: bool = False
    isolate: bool = False


class Where(NamedTuple):
    """A placement, as a run's record has it."""

    host: str
    backend: str
    device: str


class StepFile(NamedTuple):
    """One output of a step's trial."""

    use: StepUse
    path: str  # if it is committed: where, in this project
    kept: KeptFile | None  # if it stays out of git
    host: str  # that made it


@dataclass(frozen=True)
class ArmWork:
    probe: "Probe"  # with the arm's params
    code: "Code"
    seeds: list[int]
    steps: dict[int, dict[str, StepFile]] = field(default_factory=dict)  # by seed, then by slot
    arm: Arm = field(default_factory=Arm)


class RunWork(NamedTuple):
    id: str
    claim: str
    arms: list[ArmWork]
    evidence: Evidence

    def job_name(self, arm: int) -> str:
        return f"{self.id}.{arm + 1}" if len(self.arms) > 1 else self.id

    def trial_prefix(self, arm: int) -> str:
        return f"arm-{arm + 1}-" if len(self.arms) > 1 else ""


class Observer(Protocol):
    def note(self, text: str) -> None: ...
    def filed(self, record: TrialRecord, arm: str) -> None: ...
    def update(self, done: int, total: int, running: int, waiting: str) -> None: ...

    def make_way(self) -> None:
        """Leaves the terminal alone until the next update: ssh may be about to ask for something."""


class Unobserved:
    def note(self, text: str) -> None: ...
    def filed(self, record: TrialRecord, arm: str) -> None: ...
    def update(self, done: int, total: int, running: int, waiting: str) -> None: ...
    def make_way(self) -> None: ...
