"""Stopping early: when to look at a budget of seeds, and what each look may spend of the error rate."""

from collections.abc import Iterator
from typing import NamedTuple

from ara_cli.judge.stats import ALPHA
from ara_cli.model.criteria import Criteria


class Look(NamedTuple):
    seeds: list[int]
    alpha: float = ALPHA


def _early_counts(budget: int) -> Iterator[int]:
    """3, 5, 8, 12, 20, 30, 50, 80, 120 and so on."""
    scale = 1
    while True:
        for count in (3, 5, 8, 12, 20):
            if count * scale >= budget:
                return
            yield count * scale
        scale *= 10


def looks(criteria: Criteria) -> list[Look]:
    """Half of the 5% is shared by the early looks, and half is kept for the last."""
    early = list(_early_counts(len(criteria.seeds))) if criteria.stop_early else []
    if not early:
        return [Look(criteria.seeds)]
    shared = [Look(criteria.seeds[:count], ALPHA / 2 / len(early)) for count in early]
    return [*shared, Look(criteria.seeds, ALPHA / 2)]
