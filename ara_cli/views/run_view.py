"""The view of one run by itself, and the exit code that runs earn."""

from collections.abc import Iterator, Sequence
from itertools import islice

from ara_cli.judge.checks import Reading, read
from ara_cli.judge.counting import attempted_trials
from ara_cli.judge.expectation import goes_against
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rules import Rule, rules_of
from ara_cli.judge.steps import left_its_outputs
from ara_cli.judge.tally import WORST_FIRST, by_themselves, seed_verdict, tally
from ara_cli.model.arm import Arm
from ara_cli.model.evidence import Run
from ara_cli.model.trial import Result, Trial
from ara_cli.model.words import PASSING
from ara_cli.readers.metrics import paths, shown
from ara_cli.readers.stored import brief
from ara_cli.spec.load import Spec
from ara_cli.views import numbers
from ara_cli.views.checks import check_views
from ara_cli.views.gate import objections
from ara_cli.views.history import trial_states
from ara_cli.views.reasons import reading_reason
from ara_cli.views.view import RunView, SeedOutcome, Summary

METRICS_LISTED = 40


def _rules_reading(arm: Arm, rules: Sequence[Rule]) -> list[Rule]:
    found = []
    for rule in rules:
        matched = rule.criteria.arms.match(arm)
        if matched and rule.criteria.cell_of(matched) in rule.comparison.all_cells:
            found.append(rule)
    return found


def _own_verdict(result: Result, rules: Sequence[Rule]) -> tuple[str, str]:
    """As far as one trial can tell: a margin needs the other arm too."""
    readings = {}
    for rule in rules:
        reading = read(rule.check, result)
        is_whole = len(rule.comparison.all_cells) == 1
        readings[rule] = reading if is_whole or reading.problem else Reading("pass")
    finding = seed_verdict(readings)
    if finding.rule:
        reading = readings[finding.rule]
        return finding.verdict, reading_reason(finding.rule, reading.value, reading.problem)
    decides_alone = rules and all(len(rule.comparison.all_cells) == 1 for rule in rules)
    return ("pass" if decides_alone else "finished"), ""


def _outcomes(
    run: Run, trials: Sequence[Trial], rules: Sequence[Rule], judgement: Judgement, is_step: bool
) -> Iterator[SeedOutcome]:
    causes = {(trial.record.arm, trial.record.seed): trial.record.cause for trial in run.trials}
    for (index, seed), state in trial_states(run).items():
        if state not in ("finished", "no_result"):
            cause = causes.get((index, seed), run.end.cause if run.end else "")
            yield SeedOutcome(seed=seed, arm=run.start.arms[index].arm.label, verdict=state, why=cause)
    # A candidate of `select` may give NaN: it loses, and is not at fault.
    by_arm = {
        asked.arm: _rules_reading(asked.arm, rules) for asked in run.start.arms if run.start.purpose != "tune"
    }
    for trial in trials:
        for seed, result, cause in trial.outcomes(judgement.criteria.result):
            if result is not None:
                verdict, why = _own_verdict(result, by_arm.get(trial.arm, ()))
            elif is_step and not rules and left_its_outputs(trial):
                verdict, why = "finished", ""
            else:
                verdict, why = "invalid", cause
            yield SeedOutcome(seed=seed, arm=trial.arm.label, verdict=verdict, why=why)


def _first_metrics(trials: Sequence[Trial], judgement: Judgement) -> dict[str, str]:
    for trial in trials:
        for outcome in trial.outcomes(judgement.criteria.result):
            if outcome.result is not None:
                return {
                    path: shown(value) for path, value in islice(paths(brief(outcome.result)), METRICS_LISTED)
                }
    return {}


def run_view(run: Run, judgement: Judgement, spec: Spec, is_step: bool) -> RunView:
    """`is_step`: another probe needs this one's outputs."""
    exploratory = run.start.purpose == "explore"
    criteria, rules = judgement.criteria, judgement.in_force.rules
    if exploratory:  # `--set` may have given it a matrix of its own
        criteria = run.start.criteria
        rules = rules_of(criteria)
    trials = attempted_trials([run], judgement.case.voided)
    table = tally(criteria, rules, trials)
    table = by_themselves(table, sorted(table.sheet.attempted))
    outcomes = _outcomes(run, trials, rules, judgement, is_step)
    return RunView(
        claim=spec.claim.id,
        run=run.start.id,
        exploratory=exploratory,
        ended=run.end is not None,
        seeds=sorted(outcomes, key=lambda outcome: outcome["seed"]),
        verdict=table.status(judgement.in_force.min_pass_rate),
        checks=check_views(table, spec) if exploratory else [],
        axes=numbers.axes_of(table) if exploratory else {},
        arms=numbers.arm_values(table) if exploratory else [],
        metrics=_first_metrics(trials, judgement) if exploratory and not rules else {},
        serves_as_step=is_step,
    )


def lacks_results(run: RunView) -> bool:
    valid = (*WORST_FIRST[1:], "finished", "unfinished")
    return any(seed["verdict"] not in valid for seed in run["seeds"])


def _answers_for_the_whole(runs: Sequence[Run], seeds: set[int], judgement: Judgement) -> bool:
    table = judgement.table
    if any(run.start.purpose == "recheck" for run in runs):
        return True
    if table.pools and all(
        pooled.shown.value is not None or table.identical for pooled in table.pools.values()
    ):
        return True  # the seeds that complete a pool answer for it
    if any(choice.obstacle for choice in table.sheet.grid.choices.values()):
        return True
    is_in_parts = judgement.criteria.matrix or judgement.case.shared or judgement.basis.kind == "adopted"
    if is_in_parts or any(run.start.purpose == "adopt" for run in runs):
        return all(seed.is_complete for seed in table.seeds.values())
    return seeds >= set(judgement.current.table.declared)


def goes_against_expectation(
    runs: Sequence[Run], views: Sequence[RunView], judgement: Judgement, claim: Summary
) -> bool:
    """A run of some of the seeds answers only for those."""
    outcomes = [outcome for view in views for outcome in view["seeds"]]
    seeds = {outcome["seed"] for outcome in outcomes}
    were_drawn = bool(seeds) and seeds <= set(judgement.replication.drawn)
    if were_drawn and claim["expect"] in PASSING and judgement.replication.obstacle:
        return True
    if not objections(claim):
        return False
    verdicts = {outcome["verdict"] for outcome in outcomes} - {"finished"}
    if judgement.table.pools or judgement.criteria.matrix:
        verdicts.discard("pass")
    if any(goes_against(verdict, claim["expect"]) for verdict in verdicts):
        return True
    return were_drawn or _answers_for_the_whole(runs, seeds, judgement)
