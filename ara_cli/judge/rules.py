"""The rules in force for a claim, and what each of them reads off the trials of one version."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ara_cli.judge.checks import Reading
from ara_cli.judge.grid import Grid
from ara_cli.judge.looks import Look, looks
from ara_cli.judge.pooling import Pool, pool
from ara_cli.judge.stats import ALPHA
from ara_cli.model.arm import Cell
from ara_cli.model.comparison import Comparison, comparisons_of
from ara_cli.model.criteria import Check, Criteria
from ara_cli.model.trial import Trial


@dataclass(eq=False)
class Rule:
    comparison: Comparison
    criteria: Criteria  # those that it is part of, which give it its arms, result and seeds

    @property
    def check(self) -> Check:
        return self.comparison.check


def rules_of(criteria: Criteria) -> list[Rule]:
    return [Rule(each, criteria) for check in criteria.checks for each in comparisons_of(check, criteria)]


def cells_read(rules: Iterable[Rule]) -> list[Cell]:
    return list(dict.fromkeys(cell for rule in rules for cell in rule.comparison.all_cells))


class Sheet:
    """The trials of one version, under rules that are all from one set of criteria."""

    def __init__(self, criteria: Criteria, rules: Sequence[Rule], trials: Sequence[Trial]) -> None:
        self.criteria, self.rules = criteria, rules
        self.grid = Grid(criteria, trials)
        self.cells = cells_read(rules)
        self.is_adopted = bool(trials) and trials[0].is_adopted
        self.attempted = {seed for cell in self.cells for seed in self.grid.attempts(cell)}
        self._comparisons = max(1, sum(rule.check.has_confidence for rule in rules))
        self._readings: dict[tuple[Rule, int], list[Reading]] = {}

    def readings(self, rule: Rule, seed: int) -> list[Reading]:
        if (rule, seed) not in self._readings:
            self._readings[rule, seed] = self.grid.readings(rule.comparison, seed)
        return self._readings[rule, seed]

    def _is_valid(self, seed: int) -> bool:
        for rule in self.rules:
            readings = self.readings(rule, seed)
            if not readings or not all(reading.is_valid for reading in readings):
                return False
            fails = any(reading.state == "fail" for reading in readings)
            if fails and rule.check.role == "sanity" and not rule.check.is_pooled:
                return False
        return True

    @cached_property
    def valid(self) -> set[int]:
        """The seeds that are fit to judge, in every arm that is read."""
        return {seed for seed in self.attempted if self._is_valid(seed)}

    def seeds_are_identical(self, seeds: Iterable[int]) -> bool:
        """Seeds count as one if every checked value is the same on all of them, in every arm."""
        seeds = self.valid.intersection(seeds)
        if len(seeds) < 2:
            return False
        for rule in self.rules:
            for cell in rule.comparison.all_cells:
                readings = self.grid.own_readings(rule.check, cell)
                first = readings[min(seeds)][0]
                if any(reading != first for seed in seeds for reading in readings[seed]):
                    return False
        return True

    def pool(self, rule: Rule, seeds: Sequence[int], alpha: float = ALPHA) -> Pool:
        if not self.valid.issuperset(seeds):
            return Pool("undecided")
        readings = [self.readings(rule, seed) for seed in seeds]
        if any(reading.problem for each in readings for reading in each):  # under `nonfinite: fail`
            return Pool("fail")
        values = [[reading.value for reading in each] for each in readings]
        return pool(rule.check, values, alpha, self._comparisons)

    def _is_decided(self, look: Look) -> bool:
        if self.seeds_are_identical(look.seeds):
            return False
        for check in (check for check in self.criteria.checks if check.has_confidence):
            rules = (rule for rule in self.rules if rule.check is check)
            states = {self.pool(rule, look.seeds, look.alpha).state for rule in rules}
            if "undecided" in states and "fail" not in states:
                return False
        return True

    def _stand_ins(self) -> list[int]:
        """Adopted results stand in for declared seeds, one each. Any that are left over stay unfilled."""
        count = len(self.criteria.seeds)
        unused = [seed for seed in range(1, count + len(self.attempted) + 1) if seed not in self.attempted]
        if self.attempted.issubset(self.criteria.seeds):
            unused = [seed for seed in self.criteria.seeds if seed not in self.attempted]
        return sorted([*self.attempted, *unused[: max(0, count - len(self.attempted))]])

    @cached_property
    def declared(self) -> Look:
        """The declared seeds. Under `stop_early`, those up to the first look that decides, or that waits."""
        if self.is_adopted or not self.criteria.seeds:
            return Look(self._stand_ins())
        *early, last = looks(self.criteria)
        for look in early:
            if not self.valid.issuperset(look.seeds) or self._is_decided(look):
                return look
        return last
