"""The two status tables: from results to a verdict for each seed, and from those to a status."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from ara_cli.judge.checks import Pool, Reading, pool
from ara_cli.model.evidence import Attempt
from ara_cli.model.words import Role, Status, Verdict
from ara_cli.spec.claim import Check

WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
_ON_FAILURE: dict[Role, Verdict] = {
    "sanity": "invalid",
    "outcome": "failed",
    "mechanism": "misdirected",
    "control": "inconclusive",
}


class Rule(NamedTuple):
    check: Check
    seeds: Sequence[int]  # exactly those that decide it, if it is pooled


class Finding(NamedTuple):
    verdict: Verdict
    rule: int | None = None  # the index of the rule that decided it


PASS = Finding("pass")


@dataclass(frozen=True)
class Seed:
    finding: Finding
    own: Finding  # before the pooled checks have their say
    attempt: Attempt | None  # the one that it takes; None if it never ran
    readings: list[Reading]  # of that attempt, one for each rule; empty if it left no result
    pool: Pool | None = None  # behind its finding, if a pooled check made it


@dataclass(frozen=True)
class Tally:
    rules: Sequence[Rule]
    seeds: dict[int, Seed]
    pools: dict[int, Pool]

    def count(self, verdict: Verdict) -> int:
        return sum(seed.finding.verdict == verdict for seed in self.seeds.values())

    def reaches(self, rate: float) -> bool:
        return bool(self.seeds) and self.count("pass") / len(self.seeds) >= rate

    def status(self, min_pass_rate: float) -> Status:
        if not self.rules or not any(seed.attempt for seed in self.seeds.values()):
            return "open"
        if self.reaches(min_pass_rate):
            return "pilot_pass"
        passed, invalid = self.count("pass"), self.count("invalid")
        if passed and passed + invalid < len(self.seeds):
            return "mixed"
        if invalid:
            return "inconclusive"
        if self.count("failed"):
            return "failed"
        return "misdirected" if self.count("misdirected") else "inconclusive"


def rules_of(checks: Iterable[Check], seeds: Sequence[int]) -> list[Rule]:
    return [Rule(check, seeds) for check in checks]


def worst(findings: Iterable[Finding]) -> Finding:
    return min(findings, key=lambda finding: WORST_FIRST.index(finding.verdict), default=PASS)


def _judge_attempt(rules: Sequence[Rule], attempt: Attempt) -> Seed:
    readings = [attempt.read(rule.check) for rule in rules]
    findings = []
    for index, (rule, reading) in enumerate(zip(rules, readings, strict=True)):
        if reading.problem:
            findings.append(Finding("invalid", index))
        elif reading.state == "fail" and rule.check.over == "each":
            findings.append(Finding(_ON_FAILURE[rule.check.role], index))
    own = worst(findings)
    return Seed(own, own, attempt, readings)


def _pooled_finding(rules: Sequence[Rule], index: int, outcome: Pool) -> Finding:
    if outcome.state == "pass":
        return PASS
    return Finding(_ON_FAILURE[rules[index].check.role] if outcome.state == "fail" else "inconclusive", index)


def tally(rules: Sequence[Rule], attempts: Sequence[Attempt], declared: Iterable[int] = ()) -> Tally:
    results: defaultdict[int, list[Seed]] = defaultdict(list)
    last: dict[int, Attempt | None] = dict.fromkeys(declared)
    for attempt in attempts:
        last[attempt.seed] = attempt
        if attempt.result is not None:
            results[attempt.seed].append(_judge_attempt(rules, attempt))

    def valid_values(seed: int, index: int) -> list[float]:
        valid = all(result.own.verdict != "invalid" for result in results[seed])
        return [result.readings[index].value for result in results[seed]] if valid else []

    adopted = bool(attempts) and not attempts[0].digest  # they stand in for the declared seeds
    pools = {
        index: pool(rule.check, [valid_values(seed, index) for seed in (last if adopted else rule.seeds)])
        for index, rule in enumerate(rules)
        if rule.check.over == "mean"
    }
    pooled = worst(_pooled_finding(rules, index, outcome) for index, outcome in pools.items())
    # Other seeds cannot help a pooled check, but they fail if they fail it when pooled by themselves.
    others: dict[int, tuple[Finding, Pool]] = {}
    for index in pools if not adopted else ():
        outside = [seed for seed in last.keys() - set(rules[index].seeds) if valid_values(seed, index)]
        outcome = pool(rules[index].check, [valid_values(seed, index) for seed in outside])
        if outcome.state == "fail":
            others |= dict.fromkeys(outside, (_pooled_finding(rules, index, outcome), outcome))
    seeds = {}
    for number in sorted(last):
        if results[number]:
            taken = min(reversed(results[number]), key=lambda result: WORST_FIRST.index(result.own.verdict))
            by_itself, own_pool = others.get(number, (PASS, None))
            finding = worst([taken.own, pooled, by_itself])
            decided_by = (
                own_pool if finding is by_itself else pools.get(-1 if finding.rule is None else finding.rule)
            )
            seeds[number] = Seed(finding, taken.own, taken.attempt, taken.readings, decided_by)
        else:
            seeds[number] = Seed(Finding("invalid"), Finding("invalid"), last[number], [])
    return Tally(rules, seeds, pools)
