"""What a reader should know beside a status, though it changes none."""

import math
from collections.abc import Iterator

from ara_cli.judge.judgement import Judgement
from ara_cli.judge.replication import Obstacle, seeds_to_draw
from ara_cli.judge.stats import pass_rate_bound
from ara_cli.model.words import PASSING
from ara_cli.views.wording import listing, plural, seed_list


def _not_replicated(obstacle: Obstacle, judgement: Judgement) -> str:
    if obstacle.kind == "identical":
        return "drawn seeds gave identical results: does the probe use its seed?"
    if obstacle.kind == "too few":
        return f"{obstacle.drawn} seeds were drawn, and {seeds_to_draw(judgement.table)} are needed"
    if judgement.table.pools:
        return "the drawn seeds do not meet the criteria by themselves"
    return f"{obstacle.passed} of the {obstacle.drawn} drawn seeds meet the criteria by themselves"


def _on_seeds(judgement: Judgement) -> Iterator[str]:
    table, criteria = judgement.table, judgement.criteria
    if table.identical:
        same = sorted(table.sheet.valid)
        yield f"{seed_list(same)} gave identical results on every check, so they count as one"
    if judgement.basis.earlier_failures:
        yield f"{plural(judgement.basis.earlier_failures, 'seed')} did not pass under earlier versions"
    declared = table.sheet.declared.seeds
    if still := sorted(set(table.declared).difference(declared)):
        yield f"still declared, having not passed before: {seed_list(still)}"
    if judgement.verdict == "open":
        return
    if criteria.stop_early and len(declared) < len(criteria.seeds) and table.sheet.valid.issuperset(declared):
        yield f"stopped early: {len(declared)} of its {len(criteria.seeds)} seeds decided every pooled check"
    if criteria.select:
        select = criteria.select
        yield f"tuning chose {select.axis} by the {select.best} {select.metric} on {seed_list(select.seeds)}"
    if table.pools and judgement.verdict in PASSING:
        count = len(table.sheet.valid)
        share = math.ceil(100 * (1 - pass_rate_bound(count, count)))
        yield f"up to {share}% of seeds could still be worse than all {count} seen (95% confidence)"


def _on_progress(judgement: Judgement) -> Iterator[str]:
    current, replication = judgement.current, judgement.replication
    if judgement.basis is not current and current.trials:
        lacking = [number for number, seed in current.table.seeds.items() if not seed.is_complete]
        yield f"today's code has no result yet for {seed_list(lacking)}"
    if replication.obstacle:
        yield f"not replicated: {_not_replicated(replication.obstacle, judgement)}"
    if replication.unfinished:
        yield f"drawn but not finished: {seed_list(replication.unfinished)}"


def _on_files(judgement: Judgement) -> Iterator[str]:
    trials = judgement.basis.trials
    seeds_served: dict[tuple[str, str], set[int]] = {}
    for trial in trials:
        for step in trial.record.steps.values():
            seeds_served.setdefault((step.claim, step.trial), set()).add(trial.seed)
    for claim in dict.fromkeys(claim for (claim, _), seeds in seeds_served.items() if len(seeds) > 1):
        yield f"one trial of step {claim} serves every seed, so they do not show how that step varies"
    if kept := [file for trial in trials for file in trial.record.kept.values()]:
        yield f"{plural(len(kept), 'output')} kept out of git, such as {kept[0].place}"
    if refused := sorted({name for trial in trials for name in trial.record.refused}):
        yield f"refused as evidence, being links or special files: {listing(refused)}"


def remarks(judgement: Judgement) -> list[str]:
    return [*_on_seeds(judgement), *_on_progress(judgement), *_on_files(judgement)]
