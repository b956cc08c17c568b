"""A claim's status and flags, from its criteria, its evidence and today's code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ara_cli.judge import carrying, counting, flags
from ara_cli.judge.counting import Basis, Today
from ara_cli.judge.freezing import is_frozen
from ara_cli.judge.loosening import InForce, binding_criteria, in_force, without_harmless
from ara_cli.judge.replication import Replication, replication
from ara_cli.judge.rules import Rule
from ara_cli.judge.tally import Tally
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Damage, Evidence, Run
from ara_cli.model.records import Downgrade, Freeze, Reinstatement
from ara_cli.model.trial import Trial
from ara_cli.model.words import PASSING, Flag, Status


@dataclass(frozen=True)
class Case:
    """All that the judge is given."""

    criteria: Criteria
    statement: str
    evidence: Evidence  # the claim's own, with its decisions
    today: Today
    shared: Evidence | None = None  # of the claim whose probe it uses
    voided: Mapping[Trial, str] = field(default_factory=dict)  # trials that another fed, with the cause

    @property
    def evidences(self) -> list[Evidence]:
        return [self.evidence, self.shared] if self.shared else [self.evidence]

    @property
    def runs(self) -> list[Run]:
        """Every run, counted or not, oldest first."""
        return sorted((run for each in self.evidences for run in each.runs), key=lambda run: run.start.at)


class Judgement(NamedTuple):
    case: Case
    trials: list[Trial]  # every counted one, of any version
    in_force: InForce
    current: Basis  # today's trials
    basis: Basis  # those that stand
    replication: Replication
    damage: list[Damage]
    downgrades: list[Downgrade]  # those not lifted
    hindsight: flags.Hindsight | None
    contested_by: list[str]
    earlier_statement: str | None
    verdict: Status
    flags: list[Flag]

    @property
    def status(self) -> Status:
        return "downgraded" if self.downgrades else self.verdict

    @property
    def table(self) -> Tally:
        return self.basis.table

    @property
    def criteria(self) -> Criteria:
        return self.case.criteria


def _trials_read(trials: Sequence[Trial], rules: Sequence[Rule]) -> list[Trial]:
    """An edit to an arm that no rule reads is nothing to this claim."""
    cells: dict[int, tuple[Criteria, set[object]]] = {}
    for rule in rules:
        cells.setdefault(id(rule.criteria), (rule.criteria, set()))[1].update(rule.comparison.all_cells)
    read = set()
    for recorded in {trial.arm for trial in trials}:
        for criteria, wanted in cells.values():
            arm = criteria.arms.match(recorded)
            if arm and criteria.cell_of(arm) in wanted:
                read.add(recorded)
    return [trial for trial in trials if trial.arm in read]


def earned_status(case: Case, basis: Basis, rate: float, replicated: Replication, damaged: bool) -> Status:
    verdict = basis.table.status(rate)
    has_control = any(check.role == "control" for check in case.criteria.checks)
    if verdict == "pilot_pass" and has_control and replicated.at:
        verdict = "verified"
    if damaged and verdict in PASSING:  # what is missing may have been a failure
        return "inconclusive"
    return verdict


def _hindsight(case: Case, runs: Sequence[Run], trials: Sequence[Trial]) -> list[flags.Hindsight]:
    hindsight = flags.decisions_with_hindsight(case.evidence, case.evidences)
    began_for_another = any(not run.start.criteria.checks for run in runs[:1] if run.start.purpose != "adopt")
    if case.shared or began_for_another:
        hindsight += flags.late_checks(case.criteria, case.evidence, trials)
    return hindsight


def _downgrades(evidence: Evidence) -> list[Downgrade]:
    lifted = {lift for decision in evidence.decided(Reinstatement) for lift in decision.lifts}
    return [decision for decision in evidence.decided(Downgrade) if decision.id not in lifted]


def judge(case: Case) -> Judgement:
    criteria, evidence = case.criteria, case.evidence
    runs = counting.counted_runs(case.evidences)
    trials = carrying.with_carried(counting.attempted_trials(runs, case.voided), criteria)
    first_run = next((run.start.at for run in case.runs), None)
    applied = in_force(criteria, binding_criteria(evidence, first_run, criteria), trials)
    read = _trials_read(trials, applied.rules)
    current, basis = counting.bases(criteria, applied.rules, read, case.today)
    if (needed := without_harmless(applied, criteria, basis.table)) is not applied:
        applied, read = needed, _trials_read(trials, needed.rules)
        current, basis = counting.bases(criteria, applied.rules, read, case.today)

    replicated = replication(runs, basis.trials, basis.table, applied.min_pass_rate)
    damage = [each for one in case.evidences for each in one.open_damage()]
    verdict = earned_status(case, basis, applied.min_pass_rate, replicated, bool(damage))
    frozen = basis.kind == "stale" and is_frozen(evidence.decided(Freeze), basis.trials, case.today)
    hindsight = flags.uncleared_hindsight(_hindsight(case, runs, read), criteria, applied, runs, read)
    contested_by = []
    if basis.kind != "adopted":
        contested_by = flags.contesting_runs(criteria, applied.rules, read)
    earlier_statement = None
    if verdict != "open":
        earlier_statement = flags.statement_before_rewording(case.statement, evidence)

    raised: dict[Flag, bool] = {
        "tampered": bool(damage),
        "loosened": bool(applied.held) or applied.min_pass_rate > criteria.min_pass_rate,
        "stale": basis.kind == "stale" and not frozen,
        "frozen": frozen,
        "carried": carrying.count_carried(basis.trials, criteria.result) > 0,
        "contested": bool(contested_by),
        "post_hoc": hindsight is not None,
        "reworded": earlier_statement is not None,
        "adopted": basis.kind == "adopted",
    }
    return Judgement(
        case=case,
        trials=trials,
        in_force=applied,
        current=current,
        basis=basis,
        replication=replicated,
        damage=damage,
        downgrades=_downgrades(evidence),
        hindsight=hindsight,
        contested_by=contested_by,
        earlier_statement=earlier_statement,
        verdict=verdict,
        flags=[flag for flag, is_raised in raised.items() if is_raised],
    )
