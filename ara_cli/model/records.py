"""What evidence/ stores, as format 2. Format 1 is upgraded to these on reading.

A field may be added with a default that keeps the meaning of records that lack it. Any other change needs a
new format, and frozen copies of these models in ledger/formats.
"""

from dataclasses import dataclass, field
from typing import Literal

from ara_cli.model.arm import Arm, Params
from ara_cli.model.criteria import Criteria
from ara_cli.model.version import Source, Traffic, Version
from ara_cli.model.words import Purpose, TrialState

FORMAT = 2


@dataclass(frozen=True, kw_only=True)
class Record:
    """The ledger fills these in when it writes a record."""

    format: int = FORMAT  # as it is stored
    id: str = ""  # of the run or the decision
    claim: str = ""
    at: str = ""  # UTC, in one width, so that text order is time order
    follows: dict[str, str] = field(default_factory=dict)  # earlier records, and their seals


@dataclass(frozen=True, kw_only=True)
class ArmRun:
    """What a run asks of one arm."""

    arm: Arm
    seeds: list[int]
    version: Version | None = None  # as far as it is known before running; None for adopted results
    carries_from: Version | None = None  # recheck: the version whose results may carry over


@dataclass(frozen=True, kw_only=True)
class RunStart(Record):
    kind: Literal["run"] = "run"
    purpose: Purpose
    statement: str
    criteria: Criteria
    arms: list[ArmRun]
    overrides: Params = field(default_factory=dict)
    host: str = ""
    backend: str = ""  # "local", "ssh", or the name of a scheduler; empty for adopted results
    device: str = ""  # as asked for; each trial has the one that it got
    commit: str | None = None
    dirty: bool | None = None
    by: str = ""
    ara: str = ""

    @property
    def seeds(self) -> list[int]:
        return list(dict.fromkeys(seed for each in self.arms for seed in each.seeds))

    def trial_name(self, arm: int, seed: int) -> str:
        """The name of its folder."""
        return f"arm-{arm + 1}-seed-{seed}" if len(self.arms) > 1 else f"seed-{seed}"


@dataclass(frozen=True, kw_only=True)
class Environment:
    hostname: str = ""
    machine: str = ""
    platform: str = ""
    python: str = ""
    device: str = ""
    gpu: str = ""
    threads: int | None = None
    slurm_job: str = ""
    libraries: dict[str, str] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # a hash of each that the sources name


@dataclass(frozen=True, kw_only=True)
class KeptFile:
    """An output that stays out of git, on the machine that made it."""

    place: str  # from the project root, or HOST:PATH
    size: int
    sha256: str


@dataclass(frozen=True, kw_only=True)
class StepUse:
    """The output of another probe's trial that a trial was given."""

    claim: str
    trial: str  # "RUN/seed-1"
    file: str
    version: Version


@dataclass(frozen=True, kw_only=True)
class TrialRecord(Record):
    kind: Literal["trial"] = "trial"
    arm: int = 0  # its index among the run's arms
    seed: int
    state: TrialState
    cause: str = ""
    exit_code: int | None = None
    started: str = ""
    seconds: float | None = None
    ran_through: bool = False  # it exited by itself, unvoided: `exit_codes` and `result` decide the rest
    result_file: str = ""  # where the result was read, such as "{out}/metrics.csv"; empty if it was printed
    environment: Environment = field(default_factory=Environment)
    sources: list[Source] = field(default_factory=list)  # what only running revealed, and the data
    traffic: Traffic = field(default_factory=Traffic)
    steps: dict[str, StepUse] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    kept: dict[str, KeptFile] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)  # links and other things that are not plain files
    source: str = ""  # adopted: where it came from
    identity: str = ""  # adopted: equal for the same result adopted twice
    seed_is_known: bool = True  # adopted: False if `seed` only numbers it within its run


@dataclass(frozen=True, kw_only=True)
class RunEnd(Record):
    kind: Literal["end"] = "end"
    unfinished: dict[str, TrialState] = field(default_factory=dict)  # trials that left no folder, by name
    cause: str = ""


@dataclass(frozen=True, kw_only=True)
class Decision(Record):
    by: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Registration(Decision):
    kind: Literal["register"] = "register"
    criteria: Criteria
    statement: str | None = None  # format 1 did not record it


@dataclass(frozen=True, kw_only=True)
class Amendment(Decision):
    kind: Literal["amend"] = "amend"
    criteria: Criteria
    statement: str | None = None


@dataclass(frozen=True, kw_only=True)
class SetAside(Decision):
    kind: Literal["set_aside"] = "set_aside"
    target: str  # a run; or a decision, if it is damaged
    damaged: bool = False  # the target was lost or damaged at the time


@dataclass(frozen=True, kw_only=True)
class Freeze(Decision):
    """The evidence of these versions stands, for as long as the probe is still as `held` has it."""

    kind: Literal["freeze"] = "freeze"
    evidence: list[str]  # the digests of those versions
    held: list[Version]  # of each arm, without its imported modules


@dataclass(frozen=True, kw_only=True)
class Downgrade(Decision):
    kind: Literal["downgrade"] = "downgrade"
    misdirected: bool = False
    superseded_by: str = ""


@dataclass(frozen=True, kw_only=True)
class Reinstatement(Decision):
    kind: Literal["reinstate"] = "reinstate"
    lifts: list[str]  # a downgrade on another branch survives it


@dataclass(frozen=True, kw_only=True)
class Note(Decision):
    """Its text is the `reason`."""

    kind: Literal["note"] = "note"


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """The hash of a file, or the seal of a record, before and after."""

    was: str
    now: str


@dataclass(frozen=True, kw_only=True)
class Redaction(Decision):
    """A secret was taken out of these files. No judged value changed."""

    kind: Literal["redact"] = "redact"
    files: dict[str, Rewrite]  # named from the claim's folder
    code: list[str] = field(default_factory=list)  # the digests of kept code that was removed


AnyDecision = Registration | Amendment | SetAside | Freeze | Downgrade | Reinstatement | Note | Redaction
AnyOfRun = RunStart | TrialRecord | RunEnd
AnyRecord = AnyOfRun | AnyDecision
