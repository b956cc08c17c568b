"""A claim's runs and decisions as events."""

from collections import Counter
from collections.abc import Sequence

from ara_cli.judge.counting import attempted_trials
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rules import rules_of
from ara_cli.judge.tally import by_themselves, tally
from ara_cli.model.arm import as_text
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Recorded, Run
from ara_cli.model.records import Amendment, AnyDecision, Downgrade, Redaction, Registration, SetAside
from ara_cli.views.bounds import bound
from ara_cli.views.view import Event
from ara_cli.views.wording import listing, plural, seed_list


def _criteria_changes(old: Criteria, new: Criteria) -> list[str]:
    changes = []
    added = [check for check in new.checks if check not in old.checks]
    for check in (check for check in old.checks if check not in new.checks):
        twin = next((other for other in added if other.measure == check.measure), None)
        if twin is None:
            changes.append(f"'{check.title}' {bound(check)} removed")
            continue
        added.remove(twin)
        if bound(twin) != bound(check):
            changes.append(f"'{check.title}' {bound(check)} -> {bound(twin)}")
        else:
            changes.append(f"'{check.title}' {bound(check)} changed")
    changes += [f"'{check.title}' {bound(check)} added" for check in added]
    if old.min_pass_rate != new.min_pass_rate:
        changes.append(f"min_pass_rate {old.min_pass_rate:g} -> {new.min_pass_rate:g}")
    if old.seeds != new.seeds:
        changes.append(f"{seed_list(old.seeds)} -> {seed_list(new.seeds)}")
    for name in ("matrix", "exclude", "select", "stop_early", "result"):
        if getattr(old, name) != getattr(new, name) and not (name == "result" and old.result is None):
            changes.append(f"{name} changed")
    return changes


def _amended(decision: Amendment, recorded: Sequence[Recorded]) -> str:
    earlier = [each.criteria for each in recorded if each.at < decision.at]
    for criteria in reversed(earlier):
        if changes := _criteria_changes(criteria, decision.criteria):
            return listing(changes)
    return plural(len(decision.criteria.checks), "check")


def _what_was_decided(decision: AnyDecision, recorded: Sequence[Recorded]) -> list[str]:
    match decision:
        case Registration():
            return [plural(len(decision.criteria.checks), "check")]
        case Amendment():
            return [_amended(decision, recorded)]
        case SetAside():
            return [decision.target]
        case Redaction():
            return [f"a secret was removed from {plural(len(decision.files) + len(decision.code), 'file')}"]
        case Downgrade():
            parts = ["misdirected"] if decision.misdirected else []
            if decision.superseded_by:
                parts.append(f"superseded by {decision.superseded_by}")
            return parts
    return []


def decision_event(decision: AnyDecision, recorded: Sequence[Recorded] = ()) -> Event:
    text = "; ".join(filter(None, [*_what_was_decided(decision, recorded), decision.reason]))
    return Event(id=decision.id, at=decision.at, kind=decision.kind, by=decision.by, text=text, standing="")


def trial_states(run: Run) -> dict[tuple[int, int], str]:
    """By the index of the arm, and the seed."""
    start, unfinished = run.start, run.end.unfinished if run.end else {}
    states: dict[tuple[int, int], str] = {}
    for index, asked in enumerate(start.arms):
        for seed in asked.seeds:
            states[index, seed] = unfinished.get(start.trial_name(index, seed), "unfinished")
    for trial in run.trials:
        states[trial.record.arm, trial.record.seed] = trial.record.state
    return states


def _verdicts_of_its_day(run: Run, judgement: Judgement) -> dict[int, str]:
    """Seeds that were drawn or explored are pooled by themselves."""
    criteria = run.start.criteria
    table = tally(criteria, rules_of(criteria), attempted_trials([run], judgement.case.voided))
    if run.start.purpose != "run":
        table = by_themselves(table, sorted(table.sheet.attempted))
    verdicts: dict[int, str] = {}
    for number, seed in table.seeds.items():
        if seed.is_attempted:
            pool = seed.finding.pool
            says_nothing = pool is not None and (pool.value is None or criteria.stop_early)
            is_pooled_pass = table.pools and seed.finding.verdict == "pass"
            verdicts[number] = "pooled" if says_nothing or is_pooled_pass else seed.finding.verdict
    return verdicts


def _outcomes(run: Run, judgement: Judgement) -> str:
    states = list(trial_states(run).values())
    criteria = run.start.criteria
    if criteria.checks and not criteria.matrix:
        not_attempted = [state for state in states if state not in ("finished", "no_result")]
        states = [*_verdicts_of_its_day(run, judgement).values(), *not_attempted]
    text = ", ".join(f"{count} {state.replace('_', ' ')}" for state, count in Counter(states).items())
    return f"{text} in {plural(len(run.start.arms), 'arm')}" if criteria.matrix else text


def _standing(run: Run, judgement: Judgement, aside: set[str], counted: set[str]) -> str:
    start = run.start
    if start.id in aside:
        return "set aside"
    if start.purpose == "explore":
        return "exploratory"
    if start.id in counted:
        return "counted"
    today = judgement.case.today
    versions = [(trial.arm, trial.version) for trial in run.trials if trial.was_attempted]
    for arm, version in versions or [(asked.arm, asked.version) for asked in start.arms]:
        if version and not (arm in today and version.is_same(today[arm])):
            return "earlier code"
    return "not counted"


def _run_event(run: Run, judgement: Judgement, standing: str) -> Event:
    start = run.start
    text = _outcomes(run, judgement)
    if start.backend not in ("", "local"):
        text += f" on {start.host}"
    text += "".join(f"; {key}={as_text(value)}" for key, value in start.overrides.items())
    return Event(id=start.id, at=start.at, kind=start.purpose, by=start.by, text=text, standing=standing)


def history(judgement: Judgement) -> list[Event]:
    case = judgement.case
    recorded = case.evidence.criteria_recorded()
    decisions = [*case.evidence.decisions, *(case.shared.decided(SetAside) if case.shared else ())]
    events = [decision_event(decision, recorded) for decision in decisions]
    aside = {run for evidence in case.evidences for run in evidence.set_aside()}
    counted = {trial.run.id for trial in (*judgement.basis.trials, *judgement.current.trials)}
    for run in case.runs:
        events.append(_run_event(run, judgement, _standing(run, judgement, aside, counted)))
    return sorted(events, key=lambda event: (event["at"], event["id"]))
