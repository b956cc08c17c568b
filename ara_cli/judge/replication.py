"""Whether a claim has held on seeds that nobody chose."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ara_cli.judge.counting import Basis
from ara_cli.judge.loosening import InForce
from ara_cli.judge.tally import Rule, Tally, tally
from ara_cli.model.evidence import Run
from ara_cli.model.records import RunStart

MIN_DRAWN = 3

# A script that ignores its seed still reports the seed, and how long it took.
_BOOKKEEPING = re.compile(
    r"seed|time|elapsed|duration|wall|speed|throughput|latency|memory|per_s(ec)?(ond)?$"
    r"|(^|[\W_])(pid|secs?|seconds?|ms|fps|mem|rss|date|started|finished)($|[\W_])",
    re.I,
)


@dataclass(frozen=True)
class Replication:
    drawn: list[int]
    unfinished: list[int]
    at: str = ""  # when the latest draw that it rests on was made; empty if it has not replicated
    obstacle: str = ""
    too_few: bool = False  # more draws can clear the obstacle


def seeds_to_draw(declared: Sequence[int]) -> int:
    return max(MIN_DRAWN, len(declared))


def _measurements(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        for key, item in sorted(value.items()):
            if not _BOOKKEEPING.search(key):
                yield from _measurements(item)
    elif isinstance(value, list):
        for item in value:
            yield from _measurements(item)
    elif not isinstance(value, str):
        yield value


def identical_seeds(table: Tally) -> list[list[int]]:
    """Groups of seeds whose checked values, and all other numbers but bookkeeping, are the same."""
    by_checked: defaultdict[str, list[tuple[int, Any]]] = defaultdict(list)
    for number, seed in table.seeds.items():
        if seed.attempt and seed.readings and seed.own.verdict != "invalid":
            by_checked[repr(seed.readings)].append((number, seed.attempt.result))
    groups: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for checked, alike in by_checked.items():
        for number, result in alike if len(alike) > 1 else ():
            groups[checked, hash(repr(list(_measurements(result))))].append(number)
    return [group for group in groups.values() if len(group) > 1]


def _obstacle(seeds: list[int], basis: Basis, criteria: InForce, needed: int) -> str:
    wanted = set(seeds)
    table = tally(
        [Rule(rule.check, seeds) for rule in criteria.rules],
        [attempt for attempt in basis.attempts if attempt.seed in wanted],
    )
    if not table.reaches(criteria.min_pass_rate):
        return f"{table.count('pass')} of the {len(seeds)} drawn seeds meet the criteria by themselves"
    if len(seeds) < needed:
        return f"{len(seeds)} seeds were drawn, and {needed} are needed"
    if len(seeds) - sum(len(group) - 1 for group in identical_seeds(table)) < needed:
        return "drawn seeds gave identical results: does the probe use its seed?"
    return ""


def replication(runs: Sequence[Run], basis: Basis, criteria: InForce, declared: Sequence[int]) -> Replication:
    digest = basis.attempts[0].digest if basis.attempts else ""
    draws: list[RunStart] = [
        run.start
        for run in runs
        if run.start.purpose == "replicate"
        and run.start.fingerprint
        and run.start.fingerprint.digest == digest
    ]
    have_results = {attempt.seed for attempt in basis.attempts if attempt.result is not None}
    drawn = [seed for draw in draws for seed in draw.seeds]
    unfinished = [seed for seed in drawn if seed not in have_results]
    finished = [draw for draw in draws if have_results.issuperset(draw.seeds)]
    if not finished:
        return Replication(drawn, unfinished)
    # A cancelled seed changes nothing, but one that ran counts even if the rest of its draw did not.
    attempted = {attempt.seed for attempt in basis.attempts}
    pooled = any(rule.check.over == "mean" for rule in criteria.rules)
    together = [seed for seed in drawn if seed in attempted]
    obstacle = _obstacle(together, basis, criteria, seeds_to_draw(declared))
    too_few = len(together) < seeds_to_draw(declared)
    for draw in finished if pooled else ():  # or else one could draw until the mean clears its bound
        obstacle = obstacle or _obstacle(draw.seeds, basis, criteria, 0)
    return Replication(drawn, unfinished, "" if obstacle else finished[-1].at, obstacle, too_few)
