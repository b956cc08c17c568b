"""Writes the numbers of one metric with the same digits."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

_MOST_DECIMALS = 6
_PLAIN_RANGE = (1e-4, 1e9)


class Digits(NamedTuple):
    decimals: int
    scientific: bool = False

    def text(self, value: float) -> str:
        if self.scientific and value and math.isfinite(value):
            mantissa, exponent = f"{value:.{self.decimals}e}".split("e")
            return f"{mantissa}e{int(exponent)}"
        return f"{value:z.{self.decimals}f}"


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def suited_to(means: Sequence[float], sds: Sequence[float], ceiling: float) -> Digits:
    """Three figures, or as many as show a usual deviation. Nothing is rounded onto zero or the ceiling."""
    sizes = [abs(mean) for mean in means if mean and math.isfinite(mean)]
    spreads = [sd for sd in sds if sd and math.isfinite(sd)]
    if not sizes:
        sizes = spreads
    if not spreads and all(size == int(size) and size < _PLAIN_RANGE[1] for size in sizes):
        return Digits(0)
    if max(sizes) < _PLAIN_RANGE[0] or max(sizes) >= _PLAIN_RANGE[1]:
        return Digits(2, scientific=True)
    decimals = max(0, 2 - _magnitude(max(sizes)))
    if spreads:
        decimals = max(decimals, min(-_magnitude(median_low(spreads)), decimals + 2))
    while decimals < _MOST_DECIMALS and any(_is_hidden(mean, decimals, ceiling) for mean in means):
        decimals += 1
    return Digits(decimals)


def _is_hidden(value: float, decimals: int, ceiling: float) -> bool:
    rounded = round(value, decimals)
    return rounded in (0, ceiling) and abs(value - rounded) > 10.0**-_MOST_DECIMALS
