"""The figures that a reviewer asks for. They change no status."""

import bisect
import math
from collections.abc import Sequence
from statistics import NormalDist

from ara_cli.judge.stats import incomplete_beta, mean_and_sd, t_quantile

TWO_SIDED_ALPHA = 0.025  # on each side
POWER = 0.8
MOST_SEEDS = 100_000
_SLICES = 400


def p_value(values: Sequence[float], null: float) -> float | None:
    """Of the two-sided one-sample t-test; on differences, that is the paired test."""
    mean, sd = mean_and_sd(values)
    if not sd:
        return None
    freedom, t = len(values) - 1, (mean - null) / sd * math.sqrt(len(values))
    return incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def chance_of_exceeding(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """That a run of ours exceeds a run of theirs, whatever their seeds. A tie counts half."""
    ordered = sorted(theirs)
    wins = sum(bisect.bisect_left(ordered, value) + bisect.bisect_right(ordered, value) for value in ours)
    return wins / (2 * len(ours) * len(theirs))


def power(effect: float, seeds: int) -> float:
    """Of the two-sided 5% t-test, for an effect in standard deviations.

    It averages the normal tails over the sample deviation, whose square is chi-squared over its freedom.
    """
    freedom, shift = seeds - 1, abs(effect) * math.sqrt(seeds)
    critical, normal = t_quantile(freedom, TWO_SIDED_ALPHA), NormalDist()
    reach = 8 / math.sqrt(2 * freedom)
    low, high = max(0.0, 1 - reach), 1 + reach
    total = weighted = 0.0
    for index in range(_SLICES):
        deviation = low + (high - low) * (index + 0.5) / _SLICES
        density = math.exp((freedom - 1) * math.log(deviation) - freedom * (deviation**2 - 1) / 2)
        total += density
        weighted += density * (
            normal.cdf(shift - critical * deviation) + normal.cdf(-shift - critical * deviation)
        )
    return weighted / total


def seeds_for_power(effect: float) -> int | None:
    """None if no likely number of seeds would do."""
    by_normal = (2.8 / effect) ** 2 if abs(effect) > 1e-9 else math.inf  # never more than the answer
    if by_normal > MOST_SEEDS:
        return None
    seeds = max(2, math.floor(by_normal))
    while power(effect, seeds) < POWER:
        seeds += 1
    return seeds
