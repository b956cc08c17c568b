"""The view of one run by itself, and the exit code that it earns."""

from dataclasses import replace
from itertools import islice
from typing import Any

from ara_cli.judge.gate import goes_against, objections
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.tally import WORST_FIRST, rules_of, tally
from ara_cli.model.evidence import Run
from ara_cli.model.words import PASSING
from ara_cli.results.metrics import paths, shown
from ara_cli.spec.load import Spec
from ara_cli.views.describe import check_views
from ara_cli.views.reasons import seed_reason
from ara_cli.views.view import RunView, SeedOutcome, Summary

METRICS_LISTED = 40


def _metrics(result: Any) -> dict[str, str]:
    return {path: shown(value) for path, value in islice(paths(result), METRICS_LISTED)}


def run_view(run: Run, judgement: Judgement, spec: Spec) -> RunView:
    ran = [attempt for attempt in run.attempts if attempt.was_attempted]
    exploratory = run.start.purpose == "explore"
    rules = judgement.criteria.rules
    table = tally(rules_of((rule.check for rule in rules), run.start.seeds), ran)
    states: dict[int, str] = dict.fromkeys(run.start.seeds, "unfinished")
    states.update(run.end.unfinished if run.end else {})
    seeds = {
        n: SeedOutcome(seed=n, verdict=state, why=run.end.cause if run.end else "")
        for n, state in states.items()
    }
    for attempt in run.attempts:
        seeds[attempt.seed].update({"verdict": attempt.record.state, "why": attempt.cause})
    for number, seed in table.seeds.items():
        verdict = seed.own.verdict if table.rules or seed.own.verdict == "invalid" else "finished"
        seeds[number].update({"verdict": verdict, "why": seed_reason(table, replace(seed, finding=seed.own))})
    first_result: Any = next((attempt.result for attempt in ran if attempt.result is not None), {})
    return RunView(
        claim=spec.claim.id,
        run=run.start.id,
        exploratory=exploratory,
        ended=run.end is not None,
        seeds=list(seeds.values()),
        verdict=table.status(judgement.criteria.min_pass_rate),
        checks=check_views(replace(judgement, table=table), spec) if exploratory else [],
        metrics={} if table.rules else _metrics(first_result),
    )


def lacks_results(run: RunView) -> bool:
    valid = (*WORST_FIRST[1:], "finished", "unfinished")
    return any(seed["verdict"] not in valid for seed in run["seeds"])


def exit_code(run: Run, view: RunView, judgement: Judgement, claim: Summary) -> int:
    if lacks_results(view):
        return 3
    if view["exploratory"] or not view["ended"]:
        return 0
    drawn = set(run.start.seeds) <= set(judgement.replication.drawn)
    if drawn and claim["expect"] in PASSING and judgement.replication.obstacle:
        return 1
    if run.start.purpose == "adopt":
        whole = all(seed.attempt for seed in judgement.table.seeds.values())
    else:
        whole = drawn or set(run.start.seeds) >= set(judgement.current.declared)
    pools = judgement.table.pools.values()
    if pools and all(
        pool.lower is not None for pool in pools
    ):  # the seeds that complete a pool answer for it
        whole = True
    verdicts = {seed["verdict"] for seed in view["seeds"]} - ({"pass"} if pools else set())
    against = any(goes_against(verdict, claim["expect"]) for verdict in verdicts)
    return int(bool(objections(claim)) and (whole or against))
