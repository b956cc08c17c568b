"""Finds recorded criteria that a counted result failed and that today's spec no longer asks for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ara_cli.judge.checks import covers
from ara_cli.judge.counting import declared_for
from ara_cli.judge.tally import Rule, rules_of, tally
from ara_cli.model.evidence import Attempt, Evidence
from ara_cli.model.records import Criteria
from ara_cli.spec.claim import Check


@dataclass(frozen=True)
class InForce:
    """Today's criteria, with whatever they loosened held in place."""

    rules: list[Rule]
    held: list[Rule]
    min_pass_rate: float


def _recorded(evidence: Evidence, today: Criteria) -> list[Criteria]:
    """Each other set of criteria since the last amendment, or the last registration ahead of every run."""
    first_run = evidence.runs[0].start.at if evidence.runs else "~"
    fresh_starts = [
        d.at for d in evidence.decided("amend", "register") if d.kind == "amend" or d.at < first_run
    ]
    since = max(fresh_starts, default="")
    found = (criteria for at, criteria in evidence.criteria_recorded() if at >= since and criteria != today)
    return list({criteria.model_dump_json(): criteria for criteria in found}.values())


def _kept(rule: Rule, today: Criteria) -> bool:
    same_seeds = rule.check.over == "each" or set(rule.seeds) == set(today.seeds)
    return same_seeds and any(covers(check, rule.check) for check in today.checks)


def _successor(old: Check, recorded: Criteria, today: Criteria) -> Check | None:
    """The new check that is most like `old`."""
    from difflib import SequenceMatcher

    def likeness(new: Check) -> tuple[bool, bool, float]:
        return (
            new.title == old.title,
            new.role == old.role,
            SequenceMatcher(None, new.measure, old.measure).ratio(),
        )

    return max((check for check in today.checks if check not in recorded.checks), key=likeness, default=None)


def _ran_under(recorded: Criteria, group: list[Attempt]) -> bool:
    return any(attempt.run.criteria.seeds == recorded.seeds for attempt in group)


def _missed_rate(recorded: Criteria, group: list[Attempt]) -> bool:
    declared = declared_for(group, recorded.seeds) if _ran_under(recorded, group) else []
    table = tally(rules_of(recorded.checks, recorded.seeds), group, declared)
    return any(attempt.result is not None for attempt in group) and not table.reaches(recorded.min_pass_rate)


def _failed(rule: Rule, recorded: Criteria, today: Criteria, group: list[Attempt]) -> Rule | None:
    """The rule to hold, if results of this one fingerprint failed it."""
    results = [attempt for attempt in group if attempt.result is not None]
    states = [attempt.read(rule.check).state for attempt in results]
    # A result cannot be blamed for lacking a metric that nobody asked of it.
    asked = [rule.check in attempt.run.criteria.checks for attempt in results]
    if set(states) <= {"no_match"}:
        successor = _successor(rule.check, recorded, today)
        if successor is None:
            return rule if any(asked) else None
        mended = rule.check.model_copy(update={"metric": successor.metric, "minus": successor.minus})
        rule = Rule(mended, rule.seeds)
        states = [attempt.read(mended).state for attempt in results]
        if _kept(rule, today) or set(states) <= {"no_match"}:
            return None
    if rule.check.over == "mean":
        pooled = tally([rule], group, declared_for(group, rule.seeds)).pools[0]
        answerable = pooled.lower is not None or _ran_under(recorded, group)
        return rule if pooled.state != "pass" and answerable else None
    missed = any(
        state in ("fail", "unusable") or (state == "no_match" and was_asked)
        for state, was_asked in zip(states, asked, strict=True)
    )
    return rule if missed else None


def in_force(today: Criteria, evidence: Evidence, attempts: Sequence[Attempt]) -> InForce:
    groups: defaultdict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        groups[attempt.digest].append(attempt)
    held: list[Rule] = []
    reroled: list[Check] = []
    rate = today.min_pass_rate
    for recorded in _recorded(evidence, today):
        rules = rules_of(recorded.checks, recorded.seeds)
        for rule in rules:
            if _kept(rule, today):
                continue
            failed = next(filter(None, (_failed(rule, recorded, today, g) for g in groups.values())), None)
            if failed and not any(_kept(failed, _alone(other)) for other in held):
                held.append(failed)
                reroled += [
                    check
                    for check in today.checks
                    if check.measure == failed.check.measure
                    and check.role != failed.check.role
                    and check not in recorded.checks
                ]
        if recorded.min_pass_rate > rate and any(_missed_rate(recorded, g) for g in groups.values()):
            rate = recorded.min_pass_rate
    checks = [check for check in today.checks if check not in reroled]
    return InForce(rules_of(checks, today.seeds) + held, held, rate)


def _alone(rule: Rule) -> Criteria:
    return Criteria(checks=[rule.check], min_pass_rate=1, seeds=list(rule.seeds))
