"""A claim's status and flags, from its spec, its evidence and today's code."""

from dataclasses import dataclass

from ara_cli.judge import counting
from ara_cli.judge.counting import Basis
from ara_cli.judge.loosening import InForce, in_force
from ara_cli.judge.replication import Replication, replication
from ara_cli.judge.tally import Tally, tally
from ara_cli.model.evidence import Attempt, Damage, Evidence, Marks, Run, Today, agree
from ara_cli.model.records import Criteria, Decision
from ara_cli.model.words import PASSING, Flag, Status
from ara_cli.spec.claim import Claim


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    evidence: Evidence
    today: Today
    marks: Marks
    criteria: InForce
    current: Basis
    basis: Basis
    table: Tally
    replication: Replication
    damage: list[Damage]
    downgrades: list[Decision]  # those not lifted
    verdict: Status
    flags: list[Flag]

    @property
    def status(self) -> Status:
        return "downgraded" if self.downgrades else self.verdict

    @property
    def seeds_to_run(self) -> list[int]:
        """Declared or attempted seeds that have no result with today's fingerprint."""
        attempts = self.current.attempts
        wanted = {*self.current.declared, *(attempt.seed for attempt in attempts)}
        return sorted(wanted - {attempt.seed for attempt in attempts if attempt.result is not None})


def freeze_marks(today: Today, marks: Marks) -> Marks:
    """All that a frozen claim still answers to: everything but imported modules."""
    data = {key: value for key, value in marks.items() if key.startswith("data")}
    return {"core": today.fingerprint.core if today.fingerprint else "", **data}


def _frozen(evidence: Evidence, basis: Basis, now: Marks) -> bool:
    digest = basis.attempts[0].digest
    return any(freeze.target == digest and agree(freeze.marks, now) for freeze in evidence.decided("freeze"))


def _post_hoc(
    evidence: Evidence, runs: list[Run], attempts: list[Attempt], criteria: InForce, claim: Claim
) -> bool:
    """A later replication clears it for good, whatever happens to the code after that."""
    first_run = min((run.start.at for run in evidence.runs if run.start.purpose != "explore"), default="~")
    owned = [
        d.at for d in evidence.decided("amend", "set_aside") if d.kind == "set_aside" or d.at > first_run
    ]
    drawn_for = {attempt.digest for attempt in attempts if owned and attempt.run.purpose == "replicate"}
    versions = (Basis("stale", [a for a in attempts if a.digest == digest], []) for digest in drawn_for)
    return bool(owned) and not any(
        replication(runs, basis, criteria, claim.seeds).at > owned[-1] for basis in versions
    )


def judge(claim: Claim, evidence: Evidence, today: Today) -> Judgement:
    runs = counting.counted_runs(evidence)
    attempts = counting.counted_attempts(runs)
    marks = counting.known_marks(attempts, today)
    criteria = in_force(Criteria.of(claim), evidence, attempts)
    if not criteria.rules:
        attempts = []
    current = counting.current_basis(attempts, marks, criteria.rules, claim.seeds)
    basis = counting.standing_basis(current, attempts, criteria.rules, claim.seeds)
    table = tally(criteria.rules, basis.attempts, basis.declared)
    replicated = replication(runs, basis, criteria, claim.seeds)
    damage = counting.open_damage(evidence)
    loosened = bool(criteria.held) or criteria.min_pass_rate > claim.min_pass_rate

    verdict = table.status(criteria.min_pass_rate)
    if verdict == "pilot_pass" and replicated.at and any(check.role == "control" for check in claim.checks):
        verdict = "verified"
    if damage and verdict in PASSING:
        verdict = "inconclusive"

    stale = basis.kind == "stale"
    frozen = stale and _frozen(evidence, basis, freeze_marks(today, marks))
    raised: dict[Flag, bool] = {
        "tampered": bool(damage),
        "loosened": loosened,
        "stale": stale and not frozen,
        "frozen": frozen,
        "post_hoc": _post_hoc(evidence, runs, attempts, criteria, claim),
        "adopted": basis.kind == "adopted",
    }
    lifted = {lift for decision in evidence.decided("reinstate") for lift in decision.lifts}
    return Judgement(
        claim=claim,
        evidence=evidence,
        today=today,
        marks=marks,
        criteria=criteria,
        current=current,
        basis=basis,
        table=table,
        replication=replicated,
        damage=damage,
        downgrades=[decision for decision in evidence.decided("downgrade") if decision.id not in lifted],
        verdict=verdict,
        flags=[flag for flag, is_raised in raised.items() if is_raised],
    )
