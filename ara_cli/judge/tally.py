"""The two status tables: from results to a verdict for each seed, and from those to a status."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from ara_cli.judge.checks import Reading
from ara_cli.judge.grid import worst_reading
from ara_cli.judge.looks import Look
from ara_cli.judge.pooling import Pool
from ara_cli.judge.rules import Rule, Sheet
from ara_cli.model.criteria import Criteria
from ara_cli.model.trial import Trial
from ara_cli.model.words import Role, Status, Verdict

WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
_ON_FAILURE: dict[Role, Verdict] = {
    "sanity": "invalid",
    "outcome": "failed",
    "mechanism": "misdirected",
    "control": "inconclusive",
}

PooledSeeds = Literal["declared", "all", "further"]


class Finding(NamedTuple):
    verdict: Verdict
    rule: Rule | None = None  # that decided it; None for a pass, and where a result is missing
    pool: Pool | None = None  # if the rule was judged over several seeds
    pooled_on: PooledSeeds = "declared"


PASS = Finding("pass")


class Seed(NamedTuple):
    finding: Finding
    own: Finding  # before the pooled checks have their say
    readings: dict[Rule, Reading]  # the worst for each rule
    is_attempted: bool

    @property
    def is_complete(self) -> bool:
        """It has a result in every arm."""
        return all(reading.state != "missing" for reading in self.readings.values())


class Pooled(NamedTuple):
    finding: Finding  # for every seed
    of_further_seeds: Finding  # for those beyond the declared ones
    shown: Pool  # over all counted seeds
    holds: bool


class Tally(NamedTuple):
    rules: Sequence[Rule]
    sheets: list[Sheet]  # under today's criteria, then under any that are held
    declared: list[int]
    seeds: dict[int, Seed]
    pools: dict[Rule, Pooled]
    identical: bool  # the seeds do not differ, so they count as one
    has_trials: bool

    @property
    def sheet(self) -> Sheet:
        return self.sheets[0]

    def sheet_of(self, rule: Rule) -> Sheet:
        return next(sheet for sheet in self.sheets if sheet.criteria is rule.criteria)

    def count(self, verdict: Verdict) -> int:
        return sum(seed.finding.verdict == verdict for seed in self.seeds.values())

    def reaches(self, rate: float) -> bool:
        if not self.seeds or not all(pooled.holds for pooled in self.pools.values()):
            return False
        return self.count("pass") / len(self.seeds) >= rate

    def status(self, min_pass_rate: float) -> Status:
        """The table of a claim's status."""
        if not self.rules or not self.has_trials:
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
        if self.count("misdirected"):
            return "misdirected"
        return "inconclusive"


def worst(findings: Iterable[Finding]) -> Finding:
    """Of two with one verdict, a check that failed comes first: more seeds could only decide the other."""

    def rank(finding: Finding) -> tuple[int, bool]:
        is_undecided = finding.pool is not None and finding.pool.state == "undecided"
        return WORST_FIRST.index(finding.verdict), is_undecided

    return min(findings, key=rank, default=PASS)


def seed_verdict(readings: dict[Rule, Reading]) -> Finding:
    """The table of a seed's verdict. It covers all its arms, and a missing trial leaves it without one."""
    findings = []
    for rule, reading in readings.items():
        if reading.state == "missing":
            return Finding("invalid")
        if not reading.is_valid:
            findings.append(Finding("invalid", rule))
        elif reading.state == "fail" and (reading.problem or not rule.check.is_pooled):
            findings.append(Finding(_ON_FAILURE[rule.check.role], rule))
    return worst(findings)


def _finding_of(rule: Rule, pool: Pool, seeds: PooledSeeds) -> Finding:
    if pool.state == "pass":
        return PASS
    if pool.state == "fail":
        return Finding(_ON_FAILURE[rule.check.role], rule, pool, seeds)
    return Finding("inconclusive", rule, pool, seeds)


def pooled_verdict(rule: Rule, sheet: Sheet, declared: Look, counted: Iterable[int]) -> Pooled:
    """A pooled check must hold on the declared seeds, and on all counted seeds together."""
    on_declared = sheet.pool(rule, declared.seeds, declared.alpha)
    finding = _finding_of(rule, on_declared, "declared")
    further = sorted(sheet.valid.intersection(counted).difference(declared.seeds))
    if not further:
        return Pooled(finding, PASS, on_declared, finding == PASS)
    on_all = sheet.pool(rule, [*declared.seeds, *further])
    holds = on_declared.state == on_all.state == "pass"
    # Further seeds cannot help. If they fail by themselves, the seeds disagree, and that is what to say.
    alone = sheet.pool(rule, further)
    if alone.state == "fail" and (rule.check.has_confidence or not holds):
        return Pooled(finding, _finding_of(rule, alone, "further"), on_all, holds)
    return Pooled(worst([finding, _finding_of(rule, on_all, "all")]), PASS, on_all, holds)


def _no_pooled_verdict(rule: Rule) -> Pooled:
    """Five copies of one number say nothing of a mean."""
    undecided = Pool("undecided")
    return Pooled(_finding_of(rule, undecided, "all"), PASS, undecided, False)


def _sheets(criteria: Criteria, rules: Sequence[Rule], trials: Sequence[Trial]) -> list[Sheet]:
    grouped: dict[int, tuple[Criteria, list[Rule]]] = {id(criteria): (criteria, [])}
    for rule in rules:
        grouped.setdefault(id(rule.criteria), (rule.criteria, []))[1].append(rule)
    return [Sheet(each, its_rules, trials) for each, its_rules in grouped.values()]


def _tally(sheets: list[Sheet], declared: list[int], numbers: list[int], look: Look | None) -> Tally:
    """`look` takes the place of each sheet's own declared seeds."""
    identical = all(sheet.seeds_are_identical(numbers) for sheet in sheets if sheet.rules)
    pools = {}
    further: dict[int, list[Finding]] = {number: [] for number in numbers}
    for sheet in sheets:
        pooled_over = look or sheet.declared
        for rule in (rule for rule in sheet.rules if rule.check.is_pooled):
            pools[rule] = pooled_verdict(rule, sheet, pooled_over, numbers)
            if identical and pools[rule].shown.value is not None:
                pools[rule] = _no_pooled_verdict(rule)
            for number in further.keys() - set(pooled_over.seeds):
                further[number].append(pools[rule].of_further_seeds)
    of_all = worst(pooled.finding for pooled in pools.values())

    seeds = {}
    for number in numbers:
        readings = {}
        for sheet in sheets:
            for rule in sheet.rules:
                readings[rule] = worst_reading(sheet.readings(rule, number))
        own = seed_verdict(readings)
        is_attempted = any(number in sheet.attempted for sheet in sheets)
        seeds[number] = Seed(worst([own, of_all, *further[number]]), own, readings, is_attempted)
    rules = [rule for sheet in sheets for rule in sheet.rules]
    has_trials = any(any(sheet.grid.by_arm.values()) for sheet in sheets)
    return Tally(rules, sheets, declared, seeds, pools, identical and bool(rules), has_trials)


def tally(
    criteria: Criteria, rules: Sequence[Rule], trials: Sequence[Trial], still_declared: Iterable[int] = ()
) -> Tally:
    """Every declared seed counts, and so does every other that was attempted."""
    sheets = _sheets(criteria, rules, trials)
    tuning = criteria.select.seeds if criteria.select else []
    declared = sorted({*sheets[0].declared.seeds, *still_declared}.difference(tuning))
    numbers = sorted(set(declared).union(*(sheet.attempted for sheet in sheets)))
    return _tally(sheets, declared, numbers, None)


def by_themselves(whole: Tally, seeds: Sequence[int]) -> Tally:
    """What some of its seeds would earn, were they the declared ones and the only ones."""
    return _tally(whole.sheets, list(seeds), sorted(seeds), Look(list(seeds)))
