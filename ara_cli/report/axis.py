"""Places numbers along an axis, from 0 to 1."""

import math
from collections.abc import Sequence
from typing import NamedTuple

_LOG_ABOVE = 200  # the ratio of the largest value to the smallest
_ROOM_FOR_ZERO = 0.1


class Axis(NamedTuple):
    low: float
    high: float
    floor: float  # on a log axis its smallest positive value, and otherwise 0

    def places(self, values: Sequence[float]) -> list[float]:
        """Zero has no place on a log axis, so it is set apart at the start."""
        if self.floor:
            start = math.log(self.floor)
            room = 0 if self.low else _ROOM_FOR_ZERO
            scale = (1 - room) / (math.log(self.high) - start)
            return [room + (math.log(value) - start) * scale if value > 0 else 0 for value in values]
        low, span = self.low / 2, self.high / 2 - self.low / 2  # halved, as the whole span may overflow
        if not span:
            return [0.5] * len(values)
        return [(value / 2 - low) / span for value in values]


def axis(values: Sequence[float], may_be_log: bool = True) -> Axis:
    low, high = min(values), max(values)
    floor = low or min(filter(None, values), default=0)
    if may_be_log and floor > 0 and high > floor * _LOG_ABOVE:
        return Axis(low, high, floor)
    return Axis(low, high, 0)
