"""Format 1, as release 0.1 wrote it. Never change these models: they describe files that exist."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

SeedState = Literal["finished", "no_result", "cancelled", "interrupted", "not_started"]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Check(Stored):
    name: str = ""
    metric: str
    minus: str | None = None
    min: float | None = None
    max: float | None = None
    equals: Any = None
    tolerance: float = 0
    reference: Any = None
    over: Literal["each", "mean"] = "each"
    role: Literal["outcome", "mechanism", "control", "sanity"] = "outcome"


class Criteria(Stored):
    checks: list[Check]
    min_pass_rate: float
    seeds: list[int]


class Fingerprint(Stored):
    digest: str
    core: str
    probe: dict[str, Any]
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
    place: str
    size: int
    sha256: str


class Record(Stored):
    format: Literal[1]
    id: str
    claim: str
    at: str
    follows: dict[str, str]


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
    device: str = ""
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
    environment: Environment | None = None
    loaded: dict[str, str] = Field(default_factory=dict)  # modules that only running revealed
    data: dict[str, str] = Field(default_factory=dict)
    files: dict[str, str]
    kept: dict[str, KeptFile] = Field(default_factory=dict)
    refused: list[str] = Field(default_factory=list)
    source: str = ""
    identity: str = ""


class RunEnd(Record):
    kind: Literal["end"]
    unfinished: dict[int, SeedState] = Field(default_factory=dict)
    cause: str = ""


class Decision(Record):
    kind: Literal["register", "amend", "set_aside", "freeze", "downgrade", "reinstate"]
    by: str
    reason: str = ""
    criteria: Criteria | None = None  # register, amend
    target: str = ""  # set_aside: the run; freeze: the digest of the evidence
    damaged: bool = False  # set_aside
    marks: dict[str, str] = Field(
        default_factory=dict
    )  # freeze: "core", "data" (its paths, one a line) and "data:PLACE:PATH"
    misdirected: bool = False  # downgrade
    superseded_by: str = ""  # downgrade
    lifts: list[str] = Field(default_factory=list)  # reinstate


AnyRecord = Annotated[RunStart | SeedRecord | RunEnd | Decision, Field(discriminator="kind")]
