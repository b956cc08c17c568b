"""Finds recorded criteria that a counted result failed and that today's spec no longer asks for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ara_cli.judge.checks import covers
from ara_cli.judge.counting import declared_for
from ara_cli.judge.evidence import Attempt, Evidence
from ara_cli.judge.tally import Rule, rules_of, tally
from ara_cli.spec.claim import Check
from ara_cli.spec.records import Criteria


@dataclass(frozen=True)
class InForce:
    """Today's criteria, with whatever they loosened held in place."""

    rules: list[Rule]
    held: list[Rule]
    min_pass_rate: float


def _recorded(evidence: Evidence, today: Criteria) -> list[tuple[Criteria, str]]:
    """Each other set of criteria since the last amendment, with when it was last recorded."""
    since = max((decision.at for decision in evidence.decided("amend")), default="")
    found: dict[str, tuple[Criteria, str]] = {}
    for at, criteria in evidence.criteria_recorded():
        if at >= since and criteria != today:
            found[criteria.model_dump_json()] = (criteria, at)
    return list(found.values())


def _kept(rule: Rule, today: Criteria) -> bool:
    same_seeds = rule.check.over == "each" or set(rule.seeds) == set(today.seeds)
    return same_seeds and any(covers(check, rule.check) for check in today.checks)


def _successor(old: Check, recorded: Criteria, today: Criteria) -> Check | None:
    """The check that took the place of `old`: the one of its name, or else of its position."""
    new = [check for check in today.checks if check not in recorded.checks]
    gone = [check for check in recorded.checks if check not in today.checks]
    named = [check for check in new if check.title == old.title]
    in_place = new[gone.index(old) :] if old in gone else []
    return next(iter(named + in_place), None)


def _failed(rule: Rule, recorded: Criteria, until: str, today: Criteria, group: list[Attempt]) -> Rule | None:
    """The rule to hold, if results of this one fingerprint failed it."""
    results = [attempt for attempt in group if attempt.result is not None and attempt.run.at <= until]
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
        return rule if pooled.state != "pass" else None
    missed = any(
        state in ("fail", "unusable") or (state == "no_match" and was_asked)
        for state, was_asked in zip(states, asked, strict=True)
    )
    return rule if missed else None


def in_force(today: Criteria, evidence: Evidence, attempts: Sequence[Attempt]) -> InForce:
    """Criteria bind the results that existed when they were recorded, and those made under them."""
    groups: defaultdict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        groups[attempt.digest].append(attempt)
    held: list[Rule] = []
    reroled: list[Check] = []
    rate = today.min_pass_rate
    for recorded, until in _recorded(evidence, today):
        bound = [group for group in groups.values() if group[0].run.at <= until]
        rules = rules_of(recorded.checks, recorded.seeds)
        for rule in rules:
            if _kept(rule, today):
                continue
            failed = next(filter(None, (_failed(rule, recorded, until, today, g) for g in bound)), None)
            if failed and not any(_kept(failed, _alone(other)) for other in held):
                held.append(failed)
                reroled += [
                    check
                    for check in today.checks
                    if check.measure == failed.check.measure
                    and check.role != failed.check.role
                    and check not in recorded.checks
                ]
        if recorded.min_pass_rate > rate and any(
            not tally(rules, group, declared_for(group, recorded.seeds)).reaches(recorded.min_pass_rate)
            for group in bound
        ):
            rate = recorded.min_pass_rate
    checks = [check for check in today.checks if check not in reroled]
    return InForce(rules_of(checks, today.seeds) + held, held, rate)


def _alone(rule: Rule) -> Criteria:
    return Criteria(checks=[rule.check], min_pass_rate=1, seeds=list(rule.seeds))
