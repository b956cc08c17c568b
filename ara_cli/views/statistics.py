"""The view of `ara stats`."""

from collections.abc import Iterator
from typing import TypedDict

from ara_cli.judge import inference
from ara_cli.judge.bootstrap import interquartile_mean
from ara_cli.judge.grid import worst_reading
from ara_cli.judge.rules import Rule, Sheet
from ara_cli.judge.stats import exact_mean, mean_and_sd, mean_bounds
from ara_cli.model.arm import Cell, Label
from ara_cli.model.criteria import Check, is_number


class ComparisonStats(TypedDict):
    check: str
    arm: Label
    against: Label
    across: list[str]
    n: int
    mean: float
    lower: float | None  # of the two-sided 95% Student-t interval; None with seeds that do not differ
    upper: float | None
    null: float  # what p tests the mean against: no difference, or else the check's bound
    p: float | None
    p_holm: float | None
    probability_of_improvement: float | None
    seeds_for_power: int | None


class InterquartileMean(TypedDict):
    metric: str
    arm: Label
    across: list[str]
    value: float
    lower: float
    upper: float


class Stats(TypedDict):
    claim: str
    standing: str
    seeds: list[int]
    comparisons: list[ComparisonStats]
    interquartile_means: list[InterquartileMean]


def _is_numeric(check: Check) -> bool:
    return check.equals is None or is_number(check.equals)


def _worst(check: Check, values: list[float]) -> float:
    return min(values) if check.low is not None else max(values)


def _values_in(sheet: Sheet, check: Check, cell: Cell, seeds: list[int]) -> list[float]:
    readings = sheet.grid.own_readings(check, cell)
    return [_worst(check, [reading.value for reading in readings[seed]]) for seed in seeds]


def _side(sheet: Sheet, check: Check, cells: list[Cell], seeds: list[int]) -> list[float]:
    columns = [_values_in(sheet, check, cell, seeds) for cell in cells]
    return [exact_mean(of_seed) for of_seed in zip(*columns, strict=True)]


def _null(check: Check, mean: float) -> float:
    if check.compares:
        return 1.0 if check.ratio else 0.0
    bounds = [bound for bound in (check.low, check.high, check.equals) if bound is not None]
    return float(min(bounds, key=lambda bound: abs(bound - mean)))


def _of_rule(sheet: Sheet, rule: Rule, seeds: list[int]) -> ComparisonStats:
    check, comparison = rule.check, rule.comparison
    values = [float(_worst(check, [each.value for each in sheet.readings(rule, seed)])) for seed in seeds]
    mean, sd = mean_and_sd(values)
    stats = ComparisonStats(
        check=check.title,
        arm=comparison.label,
        against=comparison.against_label,
        across=check.across,
        n=len(values),
        mean=mean,
        lower=None,
        upper=None,
        null=_null(check, mean),
        p=None,
        p_holm=None,
        probability_of_improvement=None,
        seeds_for_power=None,
    )
    if sd:
        stats["lower"], stats["upper"] = mean_bounds(values, inference.TWO_SIDED_ALPHA)
        stats["p"] = inference.p_value(values, stats["null"])
        stats["seeds_for_power"] = inference.seeds_for_power((mean - stats["null"]) / sd)
    if comparison.against:
        ours, theirs = (_side(sheet, check, cells, seeds) for cells in (comparison.cells, comparison.against))
        higher_is_better = check.low is not None
        sides = (ours, theirs) if higher_is_better else (theirs, ours)
        stats["probability_of_improvement"] = inference.chance_of_exceeding(*sides)
    return stats


def _interquartile_means(sheet: Sheet, check: Check, seeds: list[int]) -> Iterator[InterquartileMean]:
    """For each method that a check compares, over the other axes; or over those of its `across`."""
    compared = [*check.versus, *filter(None, [check.along])]
    cells = {cell for rule in sheet.rules if rule.check is check for cell in rule.comparison.all_cells}
    groups: dict[Cell, list[Cell]] = {}
    for cell in (cell for cell in sheet.criteria.cells if cell in cells):
        kept = (pair for pair in cell if (pair[0] in compared if compared else pair[0] not in check.across))
        groups.setdefault(tuple(kept), []).append(cell)
    for label, members in groups.items():
        if len(members) > 1:
            value, lower, upper = interquartile_mean(
                [_values_in(sheet, check, cell, seeds) for cell in members]
            )
            across = [axis for axis, _ in members[0] if axis not in dict(label)]
            yield InterquartileMean(
                metric=check.measure, arm=dict(label), across=across, value=value, lower=lower, upper=upper
            )


def statistics(claim: str, standing: str, sheet: Sheet) -> Stats:
    """On the counted seeds that have a number in every arm. A seed that ran twice has its worst."""
    rules = [rule for rule in sheet.rules if _is_numeric(rule.check)]
    seeds = []
    for seed in sorted(sheet.valid):
        if not any(worst_reading(sheet.readings(rule, seed)).problem for rule in rules):
            seeds.append(seed)
    comparisons = [_of_rule(sheet, rule, seeds) for rule in rules] if seeds else []
    tested = [each for each in comparisons if each["p"] is not None]
    for each, adjusted in zip(tested, inference.holm([each["p"] or 0.0 for each in tested]), strict=True):
        each["p_holm"] = adjusted
    means: dict[str, InterquartileMean] = {}
    if len(seeds) > 1 and not sheet.seeds_are_identical(seeds):
        for check in filter(_is_numeric, sheet.criteria.checks):
            for mean in _interquartile_means(sheet, check, seeds):
                means.setdefault(repr([mean["metric"], mean["arm"], mean["across"]]), mean)
    return Stats(
        claim=claim,
        standing=standing,
        seeds=seeds,
        comparisons=comparisons,
        interquartile_means=list(means.values()),
    )
