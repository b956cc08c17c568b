"""The schema of what evidence/ stores. Changing a meaning here needs a new `format` and a migration."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ara_cli.model.words import SeedState
from ara_cli.spec.claim import Check, Claim

FORMAT = 1


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Criteria(Stored):
    checks: list[Check]
    min_pass_rate: float
    seeds: list[int]

    @classmethod
    def of(cls, claim: Claim) -> "Criteria":
        return cls(checks=claim.checks, min_pass_rate=claim.min_pass_rate, seeds=claim.seeds)


class Fingerprint(Stored):
    digest: str
    core: str  # of everything but imported modules: what a freeze holds on to
    probe: dict[str, Any]  # command or function, params, result, and a hash of each env value
    files: dict[str, str]


class Environment(Stored):
    hostname: str = ""
    machine: str = ""
    platform: str = ""
    python: str = ""
    device: str = ""
    gpu: str = ""
    threads: int | None = None
    slurm_job: str = ""
    libraries: dict[str, str] = Field(default_factory=dict)


class KeptFile(Stored):
    """An output that stays out of git, on the machine that made it."""

    place: str
    size: int
    sha256: str


class Record(Stored):
    format: Literal[1]
    id: str  # of the run or the decision
    claim: str
    at: str  # UTC, in one width, so that text order is time order
    follows: dict[str, str]  # earlier records, named from the claim's folder, and their seals


class RunStart(Record):
    kind: Literal["run"]
    purpose: Literal["run", "replicate", "explore", "adopt"]
    statement: str
    criteria: Criteria
    fingerprint: Fingerprint | None = None
    seeds: list[int]
    overrides: dict[str, Any] = Field(default_factory=dict)
    host: str = ""
    backend: Literal["local", "ssh", "slurm"] | None = None
    device: str = ""  # as asked for; each seed has the one that it got
    commit: str | None = None
    dirty: bool | None = None
    by: str
    ara: str


class SeedRecord(Record):
    kind: Literal["seed"]
    seed: int
    state: SeedState
    cause: str = ""
    exit_code: int | None = None
    started: str = ""
    seconds: float | None = None
    environment: Environment = Field(default_factory=Environment)
    loaded: dict[str, str] = Field(default_factory=dict)  # modules that only running revealed
    data: dict[str, str] = Field(default_factory=dict)
    files: dict[str, str]
    kept: dict[str, KeptFile] = Field(default_factory=dict)
    refused: list[str] = Field(default_factory=list)  # links and other things that are not plain files
    source: str = ""  # adopted: where it came from
    identity: str = ""  # adopted: equal for the same result adopted twice


class RunEnd(Record):
    kind: Literal["end"]
    unfinished: dict[int, SeedState] = Field(default_factory=dict)  # seeds that left no folder
    cause: str = ""


class Decision(Record):
    kind: Literal["register", "amend", "set_aside", "freeze", "downgrade", "reinstate"]
    by: str
    reason: str = ""
    criteria: Criteria | None = None  # register, amend
    target: str = ""  # set_aside: the run; freeze: the digest of the evidence
    damaged: bool = False  # set_aside: the target was lost or damaged at the time
    marks: dict[str, str] = Field(default_factory=dict)  # freeze: what must not change
    misdirected: bool = False  # downgrade
    superseded_by: str = ""  # downgrade
    lifts: list[str] = Field(default_factory=list)  # reinstate: a downgrade on another branch survives it


AnyRecord = Annotated[RunStart | SeedRecord | RunEnd | Decision, Field(discriminator="kind")]
