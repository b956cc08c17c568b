"""The one view of a judgement that every output shows. It is plain, strict JSON data."""

from typing import Any, Literal, TypedDict

from ara_cli.model.words import Expectation, Flag, Over, Role, Status, Verdict


class Step(TypedDict):
    command: str  # empty if the step is an edit
    why: str


class Count(TypedDict):
    passed: int
    invalid: int  # with no valid result, those never run included
    total: int
    lower_bound: float | None  # exact, one-sided 95%, on the pass rate; None where there can be none
    pooled: bool  # its outcome is judged over all the seeds, so no seed is said to pass
    identical: bool  # the seeds do not differ, so they count as one
    plain: bool  # a pooled check has no confidence bound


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
    """A check; or, where there are arms, one of its comparisons."""

    name: str
    check: int  # the same for all the comparisons of one check
    arm: dict[str, str]  # the axes that are left, and their values; empty without a matrix
    against: dict[str, str]  # where the arm that it is compared with differs; empty if there is none
    across: list[str]
    ratio: bool
    comparison: str  # as shown: "method=ours, dataset=xor versus method=A"; empty without a matrix
    metric: str
    minus: str | None
    role: Role
    over: Over
    min: float | None  # `above` too
    max: float | None  # `below` too
    equals: Any
    tolerance: float
    bound: str  # as shown: "≥ 0.9"
    reference: Any
    held: bool  # an earlier check that still applies, because today's spec loosened it
    state: Literal["pass", "fail", "undecided", "invalid", "open"]
    values: list[SeedValue]
    passed: int
    value: (
        Any  # the pooled statistic; else the mean of numbers or vectors, or a failing value if there is one
    )
    sd: float | None  # for vectors, the largest over their items
    mean_lower: float | None  # pooled: the one-sided bounds, on the seeds in `values`
    mean_upper: float | None
    interval: str  # what those bounds are: "90% interval", "no confidence bound"; empty if not pooled
    line: int


class ArmValue(TypedDict):
    """One metric in one arm, over the seeds that have a result in every arm."""

    arm: dict[str, str]  # without the axis of `select`
    chosen: str  # the value that `select` chose for it; empty if there is none
    metric: str
    seeds: list[int]
    mean: float | None
    sd: float | None


class SeedView(TypedDict):
    seed: int
    verdict: Verdict
    why: str
    run: str | None
    folder: str | None  # from the project root
    source: str  # adopted: where it came from
    drawn: bool


class TrialView(TypedDict):
    """A trial that the status rests on."""

    arm: dict[str, str]
    seed: int
    run: str
    folder: str
    verdict: Verdict  # of its seed
    cause: str  # why it has no result; empty if it has one
    files: list[str]
    carried: bool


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
    seeds: list[int]
    reproduce: str  # the `ara` command that runs these trials again; empty for adopted results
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
    earlier_statement: str | None  # if it is reworded
    downgrade: Event | None
    checks: list[CheckView]
    axes: dict[str, list[str]]  # the names of each one's values, in order, without the axis of `select`
    arms: list[ArmValue]  # for each checked metric; empty without a matrix
    results: list[SeedView]
    trials: list[TrialView]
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
    arm: dict[str, str]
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
    axes: dict[str, list[str]]  # of an exploratory run, as in Detail
    arms: list[ArmValue]
    metrics: dict[str, Any]  # of its first result, if the claim has no checks yet
    serves_as_step: bool  # it was run for another probe to read its outputs


class RunReport(TypedDict):
    runs: list[RunView]
    claims: list[Detail]
    exit_code: int


class PlannedTrial(TypedDict):
    claim: str
    arm: dict[str, str]  # without the axis of `select`, while its winner is not known
    seed: int


class Plan(TypedDict):
    trials: list[PlannedTrial]
    seconds: float | None  # that earlier trials took for as much work; None if none has run
    notes: list[str]
