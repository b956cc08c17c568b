"""A pooled check against the values of its seeds."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ara_cli.judge import stats
from ara_cli.judge.checks import interval, is_too_high, is_too_low
from ara_cli.model.criteria import Check


class Pool(NamedTuple):
    state: Literal["fail", "undecided", "pass"]
    value: float | None = None  # the statistic; None if the seeds do not give one
    lower: float | None = None  # one-sided confidence bounds, where the check has them
    upper: float | None = None
    level: float | None = None  # the two-sided confidence of the interval between them


def _statistic(check: Check, values: Sequence[float]) -> float:
    if check.over == "median":
        return stats.median(values)
    if check.over == "std":
        return stats.mean_and_sd(values)[1]
    return stats.exact_mean(values)


def _bounds(check: Check, values: Sequence[float], alpha: float) -> tuple[float, float, float] | None:
    """The lower and the upper, and the level of their interval. None with too few seeds."""
    if check.over == "mean":
        lower, upper = stats.mean_bounds(values, alpha)
        return (lower, upper, 1 - 2 * alpha) if math.isfinite(lower + upper) else None
    rank = stats.median_rank(len(values), alpha)
    if not rank:
        return None
    ordered = sorted(values)
    return ordered[rank - 1], ordered[-rank], 1 - 2 * stats.chance_median_is_below(rank, len(values))


def _plain_pool(check: Check, values: Sequence[float]) -> Pool:
    value = _statistic(check, values)
    if not math.isfinite(value):
        return Pool("undecided")
    misses = is_too_low(check, value) or is_too_high(check, value)
    return Pool("fail" if misses else "pass", value)


def _confident_pool(check: Check, values: Sequence[float], alpha: float, comparisons: int) -> Pool:
    bounds = _bounds(check, values, alpha)
    if bounds is None:
        return Pool("undecided")
    lower, upper, level = bounds
    undecided = Pool("undecided", _statistic(check, values), lower, upper, level)
    # A pass needs every comparison to hold, so it needs no correction.
    if not is_too_low(check, lower) and not is_too_high(check, upper):
        return undecided._replace(state="pass")
    # Any one of them could be called failed by chance, so they share the error rate (Bonferroni).
    wider = _bounds(check, values, alpha / comparisons)
    if wider and (is_too_low(check, wider[1]) or is_too_high(check, wider[0])):
        return undecided._replace(state="fail")
    return undecided


def _worst_cases(check: Check, values_by_seed: Sequence[Sequence[float]]) -> list[list[float]]:
    """A seed that ran more than once counts with its worst value, for each side that has a bound."""
    lowest = [min(values) for values in values_by_seed]
    highest = [max(values) for values in values_by_seed]
    low, high = interval(check)
    if lowest == highest:
        return [lowest]
    if check.over == "std":
        middle = stats.median(lowest + highest)
        farthest = [max(values, key=lambda value: abs(value - middle)) for values in values_by_seed]
        return [lowest, highest, farthest]
    if high == math.inf:
        return [lowest]
    if low == -math.inf:
        return [highest]
    return [lowest, highest]


def pool(
    check: Check, values_by_seed: Sequence[Sequence[float]], alpha: float = stats.ALPHA, comparisons: int = 1
) -> Pool:
    """It is undecided while any of its seeds has no value."""
    fewest = 2 if check.has_confidence or check.over == "std" else 1
    if len(values_by_seed) < fewest or not all(values_by_seed):
        return Pool("undecided")
    pools = []
    for values in _worst_cases(check, values_by_seed):
        if check.has_confidence:
            pools.append(_confident_pool(check, values, alpha, comparisons))
        else:
            pools.append(_plain_pool(check, values))
    return min(pools, key=lambda each: ("fail", "undecided", "pass").index(each.state))
