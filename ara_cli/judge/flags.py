"""The flags that come from when things were said: post_hoc, contested and reworded."""

from collections.abc import Sequence
from typing import NamedTuple

from ara_cli.judge.checks import judged, measures_the_same
from ara_cli.judge.loosening import InForce
from ara_cli.judge.replication import replication
from ara_cli.judge.rules import Rule, rules_of
from ara_cli.judge.tally import Tally, by_themselves, tally
from ara_cli.judge.versions import versions_of
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Check, Criteria
from ara_cli.model.evidence import Evidence, Run
from ara_cli.model.records import Amendment, SetAside
from ara_cli.model.trial import Trial


class LateCheck(NamedTuple):
    """An outcome check that was written when its results could be seen."""

    check: Check
    at: str | None  # when it was first recorded; None if it has not been yet


Hindsight = Amendment | SetAside | LateCheck


def _arms(rule: Rule) -> list[Arm]:
    return [arm for cell in rule.comparison.all_cells for arm in rule.criteria.cells[cell]]


def _first_recorded(rule: Rule, recorded: Sequence[tuple[str, list[Rule]]]) -> str | None:
    arms = set(_arms(rule))
    for at, old_rules in recorded:
        for old in old_rules:
            if measures_the_same(rule.check, old.check) and arms == set(
                map(rule.criteria.arms.match, _arms(old))
            ):
                return at
    return None


def late_checks(today: Criteria, evidence: Evidence, trials: Sequence[Trial]) -> list[LateCheck]:
    """For a claim that is judged on trials which were made for another."""
    recorded = [(each.at, rules_of(each.criteria)) for each in evidence.criteria_recorded()]
    first_runs: dict[Arm | None, str] = {}
    for trial in (trial for trial in trials if trial.record.state == "finished"):
        first_runs.setdefault(today.arms.match(trial.arm), trial.run.at)
    late = []
    for rule in (rule for rule in rules_of(today) if rule.check.role == "outcome"):
        if not all(arm in first_runs for arm in _arms(rule) if not today.select) or not first_runs:
            continue
        could_be_seen = max((first_runs[arm] for arm in _arms(rule) if arm in first_runs), default=None)
        at = _first_recorded(rule, recorded)
        if could_be_seen and (at is None or at > could_be_seen):
            late.append(LateCheck(rule.check, at))
    return late


def decisions_with_hindsight(own: Evidence, evidences: Sequence[Evidence]) -> list[Hindsight]:
    """Amendments made after a counted run began, and every run that was set aside."""
    starts = [run.start.at for each in evidences for run in each.runs if run.start.purpose != "explore"]
    found: list[Hindsight] = [each for each in own.decided(Amendment) if starts and each.at > min(starts)]
    for evidence in evidences:
        found += evidence.decided(SetAside)
    return found


def uncleared_hindsight(
    hindsight: Sequence[Hindsight],
    today: Criteria,
    in_force: InForce,
    runs: Sequence[Run],
    trials: Sequence[Trial],
) -> Hindsight | None:
    """What raises `post_hoc`. A later replication clears it for good, whatever happens to the code."""
    for each in hindsight:
        if each.at is None:
            return each
    latest = max(hindsight, key=lambda each: each.at or "", default=None)
    if latest is None or not any(run.start.purpose == "replicate" for run in runs):
        return latest
    for version in versions_of(trials):
        table = tally(today, in_force.rules, version)
        replicated = replication(runs, version, table, in_force.min_pass_rate).at
        if replicated and latest.at and replicated > latest.at:
            return None
    return latest


def _speaks_against(table: Tally) -> bool:
    """Too few seeds for a pooled verdict are no objection, unless they lie outside its bound."""
    for seed in table.seeds.values():
        for rule, reading in seed.readings.items():
            if reading.state in ("unusable", "no_match"):
                return True
            if reading.state == "fail" and (reading.problem or not rule.check.is_pooled):
                return True
    for rule in (rule for rule in table.pools if rule.check.over != "std"):
        readings = [seed.readings[rule] for seed in table.seeds.values()]
        values = [reading.value for reading in readings if reading.is_valid]
        if values and judged(rule.check, sum(values) / len(values)).state == "fail":
            return True
    return any(pooled.shown.state == "fail" for pooled in table.pools.values())


def contesting_runs(today: Criteria, rules: Sequence[Rule], trials: Sequence[Trial]) -> list[str]:
    """Runs that were adopted after the claim's own first result, and that do not pass."""
    own = [trial for trial in trials if not trial.is_adopted and trial.record.state == "finished"]
    if not own:
        return []
    first = min(trial.run.at for trial in own)
    later: dict[str, list[Trial]] = {}
    for trial in trials:
        if trial.is_adopted and trial.run.at > first:
            later.setdefault(trial.run.id, []).append(trial)
    contesting = []
    for run, adopted in later.items():
        table = tally(today, rules, adopted)
        if _speaks_against(by_themselves(table, sorted(table.sheet.attempted))):
            contesting.append(run)
    return contesting


def statement_before_rewording(statement: str, evidence: Evidence) -> str | None:
    """The words last recorded, if today's differ. Wrapping a line anew changes no word."""
    recorded = [each.statement for each in evidence.criteria_recorded() if each.statement is not None]
    if recorded and recorded[-1].split() != statement.split():
        return recorded[-1]
    return None
