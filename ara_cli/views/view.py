"""The one view of a judgement that every output shows. It is plain, strict JSON data."""

from typing import Any, Literal, TypedDict

from ara_cli.model.words import Expectation, Flag, Role, Status, Verdict


class Step(TypedDict):
    command: str  # empty if the step is an edit
    why: str


class Count(TypedDict):
    passed: int
    invalid: int  # with no valid result, those never run included
    total: int
    lower_bound: float  # exact, one-sided 95%, on the pass rate


class Summary(TypedDict):
    id: str
    status: Status
    verdict: Status  # as computed, before any decision
    flags: list[Flag]
    label: str  # the status as shown: "downgraded (misdirected)"
    expect: Expectation
    statement: str
    aliases: list[str]
    tags: list[str]
    depends_on: list[str]  # ids
    undermined_by: list[str]
    seeds: Count
    deciding: str  # the check or cause that decided the verdict
    why: str
    flag_reasons: dict[Flag, str]
    next: list[Step]
    updated: str | None  # when the latest attempt that it rests on was recorded
    in_progress: str  # work that has not been collected
    file: str
    line: int  # of the deciding check, or else of the id


class SeedValue(TypedDict):
    seed: int
    value: Any  # None if there is a problem
    state: Literal["pass", "fail", "invalid", "pooled"]
    problem: str


class CheckView(TypedDict):
    name: str
    metric: str
    minus: str | None
    role: Role
    over: Literal["each", "mean"]
    min: float | None
    max: float | None
    equals: Any
    tolerance: float
    bound: str  # as shown: "≥ 0.9"
    reference: Any
    held: bool  # an earlier check that still applies, because today's spec loosened it
    state: Literal["pass", "fail", "undecided", "invalid", "open"]
    values: list[SeedValue]
    passed: int
    value: Any  # the mean of numbers or vectors; otherwise a failing value if there is one
    sd: float | None  # for vectors, the largest over their items
    mean_lower: float | None  # pooled: the one-sided 95% bounds
    mean_upper: float | None
    line: int


class SeedView(TypedDict):
    seed: int
    verdict: Verdict
    why: str
    run: str | None
    folder: str | None  # from the project root
    source: str  # adopted: where it came from
    drawn: bool
    has_trace: bool


class Event(TypedDict):
    id: str
    at: str
    kind: str  # a run's purpose or a decision's kind
    by: str
    text: str
    standing: str  # of a run: counted, earlier code, displaced, exploratory or set aside


class Provenance(TypedDict):
    run: str
    at: str
    probe: dict[str, Any]
    fingerprint: str | None
    sources: list[str]
    commit: str | None
    dirty: bool | None
    host: str
    environments: list[dict[str, Any]]  # each distinct one among its seeds


class Detail(Summary):
    falsified_if: str
    not_proved: list[str]
    notes: list[str]  # the author's
    remarks: list[str]  # ours: identical seeds, earlier failures, data not compared
    min_pass_rate: float
    probe: dict[str, Any] | None
    dependents: list[str]
    changed: list[str]  # since stale or frozen evidence was made
    earlier_failures: int
    downgrade: Event | None
    checks: list[CheckView]
    results: list[SeedView]
    history: list[Event]  # oldest first
    provenance: list[Provenance]  # of the runs that the status rests on


class Problem(TypedDict):
    """A spec that cannot be used, or evidence that belongs to none."""

    file: str
    line: int
    message: str
    hints: list[str]


class Gated(Summary):
    ok: bool
    reasons: list[str]


class GateView(TypedDict):
    ok: bool
    claims: list[Gated]
    errors: list[Problem]  # in specs
    lost: list[Problem]  # evidence that was removed, rewritten or left without a claim


class SeedOutcome(TypedDict):
    seed: int
    verdict: str  # a Verdict; or finished, cancelled, interrupted, not_started or unfinished
    why: str


class RunView(TypedDict):
    """One run by itself, whether or not it counts."""

    claim: str
    run: str
    exploratory: bool
    ended: bool
    seeds: list[SeedOutcome]
    verdict: Status  # what these seeds alone would earn
    checks: list[CheckView]  # of an exploratory run
    metrics: dict[str, Any]  # of its first result, if the claim has no checks yet


class RunReport(TypedDict):
    runs: list[RunView]
    claims: list[Detail]
    exit_code: int


class Change(TypedDict):
    name: str
    old: Any  # None where a run has no such thing
    new: Any


class Comparison(TypedDict):
    claim: str
    runs: list[str]
    metrics: list[Change]  # means over seeds: the checked ones, then the others that differ
    params: list[Change]
    sources: list[Change]
    environment: list[Change]
