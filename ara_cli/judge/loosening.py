"""Finds recorded criteria that a counted result failed, and that today's spec no longer asks for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ara_cli.judge.checks import covers
from ara_cli.judge.rules import Rule, rules_of
from ara_cli.judge.tally import Tally, tally
from ara_cli.judge.versions import versions_of
from ara_cli.model.arm import Arm, Cell
from ara_cli.model.criteria import Check, Criteria
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import Amendment, Registration
from ara_cli.model.trial import Trial


class InForce(NamedTuple):
    """Today's criteria, with whatever they loosened held in place."""

    rules: list[Rule]
    held: list[Rule]
    min_pass_rate: float


def binding_criteria(evidence: Evidence, first_run: str | None, today: Criteria) -> list[Criteria]:
    """Recorded criteria bind until an amendment. Only before any run does registering replace them."""
    fresh_starts = [amendment.at for amendment in evidence.decided(Amendment)]
    for registration in evidence.decided(Registration):
        if first_run is None or registration.at < first_run:
            fresh_starts.append(registration.at)
    since = max(fresh_starts, default="")
    binding = []
    for at, criteria, _ in evidence.criteria_recorded():
        if criteria.result is None and today.result:  # it was recorded without a word on the result
            criteria = replace(criteria, result=today.result)
        if at >= since and criteria != today and criteria not in binding:
            binding.append(criteria)
    return binding


def _candidates(cells: Sequence[Cell], criteria: Criteria) -> set[frozenset[Arm]]:
    return {frozenset(criteria.cells[cell]) for cell in cells}


def _reads_the_same_arms(new: Rule, old: Rule) -> bool:
    sides = ((new.comparison.cells, old.comparison.cells), (new.comparison.against, old.comparison.against))
    for new_cells, old_cells in sides:
        matched = {
            frozenset(map(new.criteria.arms.match, arms)) for arms in _candidates(old_cells, old.criteria)
        }
        if matched != _candidates(new_cells, new.criteria):
            return False
    return True


def _pools_the_same_seeds(new: Criteria, old: Criteria) -> bool:
    if new.stop_early or old.stop_early:  # their order decides what each look sees
        return (new.stop_early, new.seeds) == (old.stop_early, old.seeds)
    return set(new.seeds) == set(old.seeds)


def _still_asks(new: Rule, old: Rule) -> bool:
    if not covers(new.check, old.check) or new.criteria.select != old.criteria.select:
        return False
    if new.criteria.result and new.criteria.result != old.criteria.result:
        return False
    if old.check.is_pooled and not _pools_the_same_seeds(new.criteria, old.criteria):
        return False
    return _reads_the_same_arms(new, old)


def is_kept(old: Rule, rules: Sequence[Rule]) -> bool:
    return any(_still_asks(new, old) for new in rules)


def _successor(old: Check, recorded: Criteria, today: Criteria) -> Check | None:
    """The new check that is most like `old`."""
    from difflib import SequenceMatcher

    def likeness(new: Check) -> tuple[bool, bool, float]:
        spelling = SequenceMatcher(None, new.measure, old.measure).ratio()
        return new.title == old.title, new.role == old.role, spelling

    return max((check for check in today.checks if check not in recorded.checks), key=likeness, default=None)


def _states(rule: Rule, table: Tally) -> set[str]:
    """Of every result, and not only the worst of each seed."""
    sheet = table.sheet
    return {reading.state for seed in sheet.attempted for reading in sheet.readings(rule, seed)}


def _was_asked(rule: Rule, trials: Sequence[Trial]) -> bool:
    """A result cannot be blamed for lacking a metric that nobody asked of it."""
    return any(rule.check in trial.run.criteria.checks for trial in trials)


def _ran_under(recorded: Criteria, trials: Sequence[Trial]) -> bool:
    return any(trial.run.criteria.seeds == recorded.seeds for trial in trials)


def _did_not_pass(rule: Rule, table: Tally, trials: Sequence[Trial]) -> bool:
    states = _states(rule, table)
    if "unusable" in states or ("no_match" in states and _was_asked(rule, trials)):
        return True
    if not rule.check.is_pooled:
        return "fail" in states
    pooled = table.pools[rule]
    if pooled.holds and pooled.of_further_seeds.verdict == "pass":
        return False
    # Half a pool answers only for the seeds that it was begun with.
    return pooled.shown.value is not None or pooled.shown.state == "fail" or _ran_under(rule.criteria, trials)


def _with_mended_path(rule: Rule, today: Criteria) -> Rule | None:
    """A path that matched nothing may be mended, but its bound goes along to the new path."""
    if rule.criteria.result != today.result and today.result and rule.check in today.checks:
        return Rule(rule.comparison, replace(rule.criteria, result=today.result))
    successor = _successor(rule.check, rule.criteria, today)
    if successor is None:
        return None
    mended = replace(rule.check, metric=successor.metric, minus=successor.minus)
    return Rule(replace(rule.comparison, check=mended), rule.criteria)


def _in_todays_result(failed: Rule, trials: list[Trial], today: Criteria) -> Rule:
    """A result may move to another file, unless that is what makes these same trials pass."""
    old, new = failed.criteria.result, today.result
    if old is None or new is None or replace(old, exit_codes=new.exit_codes) == new:
        return failed
    moved = Rule(failed.comparison, replace(failed.criteria, result=new))
    table = tally(moved.criteria, [moved], trials)
    passes_there = "pass" in _states(moved, table) and not _did_not_pass(moved, table, trials)
    return failed if passes_there else moved


def _rule_to_hold(
    rule: Rule, table: Tally, trials: list[Trial], today: Criteria, ever_matched: bool
) -> Rule | None:
    """The rule that the trials of this one version failed, if they did."""
    states = _states(rule, table)
    if not states:
        return None
    if states != {"no_match"}:
        return _in_todays_result(rule, trials, today) if _did_not_pass(rule, table, trials) else None
    if ever_matched and not _was_asked(rule, trials):  # its path was right, for the code that it was asked of
        return None
    mended = _with_mended_path(rule, today)
    if mended is None:
        return rule if _was_asked(rule, trials) and rule.check not in today.checks else None
    table = tally(mended.criteria, [mended], trials)
    if _states(mended, table) <= {"no_match"} or not _did_not_pass(mended, table, trials):
        return None
    return mended


def _missed_rate(recorded: Criteria, table: Tally, trials: Sequence[Trial]) -> bool:
    seeds = list(table.seeds.values())
    if not _ran_under(recorded, trials):
        seeds = [seed for seed in seeds if seed.is_attempted]
    if not any(seed.is_complete for seed in seeds):
        return False
    return sum(seed.finding.verdict == "pass" for seed in seeds) / len(seeds) < recorded.min_pass_rate


def _is_reroled(new: Rule, held: Rule) -> bool:
    """The held check takes its place: as `sanity`, say, it would turn a failure into no result."""
    same_measure = new.check.measure == held.check.measure
    return same_measure and new.check.role != held.check.role and new.check not in held.criteria.checks


def in_force(today: Criteria, binding: Sequence[Criteria], trials: Sequence[Trial]) -> InForce:
    rules = rules_of(today)
    held: list[Rule] = []
    rate = today.min_pass_rate
    versions = list(versions_of(trials)) if binding else []
    for recorded in binding:
        old_rules = rules_of(recorded)
        dropped = [rule for rule in old_rules if not is_kept(rule, rules)]
        if not dropped and recorded.min_pass_rate <= rate:
            continue
        tables = [(version, tally(recorded, old_rules, version)) for version in versions]
        for rule in dropped:
            ever_matched = any(_states(rule, table) - {"no_match"} for _, table in tables)
            for version, table in tables:
                failed = _rule_to_hold(rule, table, version, today, ever_matched)
                if failed and not is_kept(failed, rules) and not is_kept(failed, held):
                    held.append(failed)
        if old_rules and any(_missed_rate(recorded, table, version) for version, table in tables):
            rate = max(rate, recorded.min_pass_rate)
    rules = [rule for rule in rules if not any(_is_reroled(rule, old) for old in held)]
    return InForce(rules + held, held, rate)


def _holds(rule: Rule, table: Tally) -> bool:
    if rule in table.pools:
        return table.pools[rule].holds
    return all(seed.readings[rule].state == "pass" for seed in table.seeds.values())


def without_harmless(applied: InForce, today: Criteria, standing: Tally) -> InForce:
    """More seeds or other arms loosen nothing, if the bound stays and the standing trials meet the old rule.

    So a failure that has since been mended does not stand in the way of a reviewer's request for more.
    """
    held = []
    for rule in applied.held:
        bound_stays = any(covers(check, rule.check) for check in today.checks)
        if not (bound_stays and standing.has_trials and _holds(rule, standing)):
            held.append(rule)
    if held == applied.held:
        return applied
    own = [rule for rule in applied.rules if rule not in applied.held]
    return InForce(own + held, held, applied.min_pass_rate)
