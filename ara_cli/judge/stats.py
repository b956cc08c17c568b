"""Student-t, binomial and order-statistic bounds. `ara gate` must work without SciPy, and start quickly."""

import bisect
import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from ara_cli.model.criteria import is_number

ALPHA = 0.05


def incomplete_beta(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this point
        return 1 - incomplete_beta(b, a, 1 - x)
    fraction = 1.0
    for m in range(20 + 2 * math.isqrt(int(a + b)), -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def _solve(rising: Callable[[float], float], target: float) -> float:
    low, high = 0.0, 1.0
    for _ in range(52):
        middle = (low + high) / 2
        if rising(middle) < target:
            low = middle
        else:
            high = middle
    return (low + high) / 2


@cache
def t_quantile(freedom: int, alpha: float = ALPHA) -> float:
    """The point that Student's t exceeds with probability `alpha`."""
    x = _solve(lambda x: incomplete_beta(freedom / 2, 0.5, x), 2 * alpha)
    return math.sqrt(freedom * (1 - x) / x)


@cache
def pass_rate_bound(passed: int, total: int) -> float:
    """The one-sided 95% Clopper-Pearson lower bound."""
    return _solve(lambda p: incomplete_beta(passed, total - passed + 1, p), ALPHA) if passed else 0.0


def mean_and_sd(values: Sequence[float]) -> tuple[float, float]:
    if min(values) == max(values):  # summing would add rounding error to an exact value
        return values[0], 0.0
    mean = math.fsum(value / len(values) for value in values)
    return mean, math.hypot(*(value - mean for value in values)) / math.sqrt(len(values) - 1)


def mean_bounds(values: Sequence[float], alpha: float = ALPHA) -> tuple[float, float]:
    """The one-sided lower and upper bounds on the mean of two or more values."""
    mean, sd = mean_and_sd(values)
    margin = t_quantile(len(values) - 1, alpha) * sd / math.sqrt(len(values))
    return mean - margin, mean + margin


def chance_median_is_below(rank: int, count: int) -> float:
    """The chance that the true median lies below the value of this rank, from 1, among so many."""
    return incomplete_beta(count - rank + 1, rank, 0.5)


@cache
def median_rank(count: int, alpha: float = ALPHA) -> int:
    """The rank of the value that bounds the median from below; 0 if there are too few values."""
    return bisect.bisect(
        range(1, count // 2 + 1), alpha, key=lambda rank: chance_median_is_below(rank, count)
    )


def difference(a: float, b: float) -> float:
    """Of the numbers as written, so that 0.3 - 0.2 is 0.1."""
    return float(Decimal(repr(a)) - Decimal(repr(b)))


def quotient(a: float, b: float) -> float:
    return float(Decimal(repr(a)) / Decimal(repr(b)))


def exact_mean(values: Sequence[float]) -> float:
    """Of the numbers as written, so that the mean of 0.85 and 0.95 meets `min: 0.9`."""
    if len(values) == 1:
        return values[0]
    return float(sum(Decimal(repr(value)) for value in values) / len(values))


def median(values: Sequence[float]) -> float:
    ordered = sorted(values)
    return exact_mean(ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1])


def centre(values: list[Any]) -> tuple[Any, float | None]:
    """The mean and spread of numbers or of vectors of one length; otherwise the first value."""
    if len(values) < 2:
        return (values[0] if values else None), None
    if all(map(is_number, values)):
        return mean_and_sd(values)
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        items = [centre(list(column)) for column in zip(*values, strict=True)]
        return [mean for mean, _ in items], max((sd for _, sd in items if sd is not None), default=None)
    return values[0], None
