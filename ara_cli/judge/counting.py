"""What counts: which attempts a claim's status rests on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ara_cli.judge.tally import Rule, Tally, rules_of, tally
from ara_cli.model.evidence import Attempt, Damage, Evidence, Marks, Run, Today, agree
from ara_cli.model.records import RunStart


@dataclass(frozen=True)
class Basis:
    kind: Literal["current", "stale", "adopted"]
    attempts: list[Attempt]
    declared: list[int]
    earlier_failures: int = 0


def set_aside_ids(evidence: Evidence) -> set[str]:
    """A record that was set aside as lost counts again if it comes back whole."""
    damaged = {damage.id for damage in evidence.damage}
    return {d.target for d in evidence.decided("set_aside") if not d.damaged or d.target in damaged}


def written_off(evidence: Evidence) -> set[str]:
    return {decision.target for decision in evidence.decided("set_aside") if decision.damaged}


def open_damage(evidence: Evidence) -> list[Damage]:
    owned = written_off(evidence)
    return [damage for damage in evidence.damage if damage.id not in owned]


def counted_runs(evidence: Evidence) -> list[Run]:
    aside = set_aside_ids(evidence)
    return [run for run in evidence.runs if run.start.purpose != "explore" and run.start.id not in aside]


def counted_attempts(runs: Sequence[Run]) -> list[Attempt]:
    """Oldest first. Adopted results are numbered from 1, each once however often it was adopted."""
    attempts = []
    adopted: set[str] = set()
    for run in runs:
        for attempt in run.attempts:
            if run.start.purpose != "adopt":
                if attempt.was_attempted:
                    attempts.append(attempt)
            elif attempt.record.identity not in adopted:
                adopted.add(attempt.record.identity)
                attempts.append(replace(attempt, seed=len(adopted)))
    return attempts


def known_marks(attempts: Sequence[Attempt], today: Today) -> Marks:
    """Data that this machine cannot see is taken to be as the latest run found it."""
    marks: Marks = {}
    for attempt in attempts:
        marks.update(attempt.marks)
    return marks | today.marks


def declared_for(attempts: Sequence[Attempt], seeds: Sequence[int]) -> list[int]:
    adopted = bool(attempts) and not attempts[0].digest
    return list(range(1, len(seeds) + 1) if adopted else seeds)


def run_tally(start: RunStart, attempts: Sequence[Attempt]) -> Tally:
    """Under the criteria of that run's day. Seeds that were drawn or explored are pooled by themselves."""
    seeds = start.criteria.seeds if start.purpose == "run" else start.seeds
    return tally(rules_of(start.criteria.checks, seeds), attempts)


def _did_not_pass(attempts: Sequence[Attempt], rules: Sequence[Rule]) -> set[tuple[str, int]]:
    """Each (fingerprint, seed) that left no result, or missed the criteria of its day or of today."""
    groups: defaultdict[tuple[str, str], list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        start = attempt.run
        groups[
            attempt.digest, start.criteria.model_dump_json() if start.purpose == "run" else start.id
        ].append(attempt)
    passed: set[tuple[str, int]] = set()
    missed: set[tuple[str, int]] = set()
    for (digest, _), group in groups.items():
        table = run_tally(group[0].run, group)
        pooled = all(pool.lower is not None for pool in table.pools.values())  # half a pool says nothing
        for number, seed in table.seeds.items():
            if seed.readings:
                verdict = (seed.finding if pooled else seed.own).verdict
                (passed if verdict == "pass" else missed).add((digest, number))
    each = [rule.check for rule in rules if rule.check.over == "each"]
    for attempt in attempts:
        key = (attempt.digest, attempt.seed)
        if (
            key not in passed
            if attempt.result is None
            else any(attempt.read(c).state == "fail" for c in each)
        ):
            missed.add(key)
    return missed


def _basis(
    kind: Literal["current", "stale"],
    attempts: list[Attempt],
    earlier: Sequence[Attempt],
    rules: Sequence[Rule],
    seeds: Sequence[int],
) -> Basis:
    missed = _did_not_pass([attempt for attempt in earlier if attempt.digest], rules)
    return Basis(kind, attempts, sorted({*seeds, *(seed for _, seed in missed)}), len(missed))


def _decisive(attempts: Sequence[Attempt], rules: Sequence[Rule], declared: Sequence[int]) -> bool:
    seeds = tally(rules, attempts, declared).seeds
    complete = bool(attempts) and all(seeds[number].readings for number in declared)
    # A value outside a pooled bound decides no verdict alone, but older evidence must not hide it.
    return complete or any(reading.state != "pass" for seed in seeds.values() for reading in seed.readings)


def current_basis(
    attempts: Sequence[Attempt], marks: Marks, rules: Sequence[Rule], seeds: Sequence[int]
) -> Basis:
    """Every attempt with today's fingerprint, whether or not it yet displaces older evidence."""
    current: list[Attempt] = []
    others: list[Attempt] = []
    for attempt in attempts:
        (current if attempt.digest and agree(attempt.marks, marks) else others).append(attempt)
    return _basis("current", current, others, rules, seeds)


def _versions(attempts: Sequence[Attempt]) -> Iterator[list[Attempt]]:
    """The attempts of each earlier fingerprint, latest first; then adopted ones, which displace no run."""
    left = sorted(attempts, key=lambda attempt: bool(attempt.digest))
    while left:
        marks: Marks = {}
        for attempt in reversed(left):
            if agree(attempt.marks, marks):
                marks.update(attempt.marks)
        version = [attempt for attempt in left if agree(attempt.marks, marks)]
        taken = set(version)
        left = [attempt for attempt in left if attempt not in taken]
        yield version


def standing_basis(
    current: Basis, attempts: Sequence[Attempt], rules: Sequence[Rule], seeds: Sequence[int]
) -> Basis:
    """Today's attempts if they displace what came before, or else the latest evidence that did."""
    taken = set(current.attempts)
    others = [attempt for attempt in attempts if attempt not in taken]
    if not others or _decisive(current.attempts, rules, current.declared):
        return current
    versions = []
    for version in _versions(others):
        if _decisive(version, rules, declared_for(version, seeds)):
            break
        versions.append(version)
    else:
        candidates = [version for version in (current.attempts, *versions) if version]
        version = next((c for c in candidates if any(a.result is not None for a in c)), candidates[0])
    if version is current.attempts:
        return current
    if not version[0].digest:
        return Basis("adopted", version, declared_for(version, seeds), current.earlier_failures)
    taken = set(version)
    earlier = [attempt for attempt in others if attempt not in taken and attempt.run.at < version[-1].run.at]
    return _basis("stale", version, earlier, rules, seeds)
