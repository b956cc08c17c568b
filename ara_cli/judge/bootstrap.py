"""The interquartile mean over datasets, with a stratified bootstrap interval (Agarwal et al., 2021)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 5_000
_VALUES_AT_ONCE = 1_000_000


def _interquartile_means(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    count = rows.shape[1]
    means: NDArray[np.float64] = np.sort(rows)[:, count // 4 : count - count // 4].mean(axis=1)
    return means


def interquartile_mean(by_dataset: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """With the ends of its 95% percentile interval. Seeds are resampled within each dataset."""
    scores = np.array(by_dataset, dtype=float)
    datasets, seeds = scores.shape
    dice = np.random.default_rng(0)  # so that the same evidence gives the same figures
    at_once = max(1, _VALUES_AT_ONCE // scores.size)
    starts = np.arange(datasets).repeat(seeds) * seeds
    resampled = []
    for done in range(0, RESAMPLES, at_once):
        drawn = dice.integers(seeds, size=(min(at_once, RESAMPLES - done), scores.size))
        resampled.append(_interquartile_means(scores.ravel()[starts + drawn]))
    lower, upper = np.percentile(np.concatenate(resampled), [2.5, 97.5])
    return float(_interquartile_means(scores.reshape(1, -1))[0]), float(lower), float(upper)
