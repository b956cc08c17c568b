import random

import pytest
from scipy import stats

from ara_cli.judge.checks import pool
from ara_cli.judge.stats import pass_rate_bound, t_quantile
from ara_cli.spec.claim import Check


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 29, 100, 999, 9999])
def test_t_quantile_agrees_with_scipy(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.95, freedom), rel=1e-8)


@pytest.mark.parametrize("total", [1, 2, 5, 10, 200, 10_000])
def test_pass_rate_bound_agrees_with_scipy(total):
    for passed in {0, 1, total // 2, total - 1, total}:
        expected = stats.binomtest(passed, total, alternative="greater").proportion_ci(0.95).low
        assert pass_rate_bound(passed, total) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("side", ["min", "max"])
@pytest.mark.parametrize("seeds", [2, 5, 20])
def test_a_true_mean_on_the_bound_passes_one_time_in_twenty(side, seeds):
    check, noise, trials = Check(metric="x", over="mean", **{side: 0.9}), random.Random(0), 10_000
    states = [pool(check, [[noise.gauss(0.9, 0.02)] for _ in range(seeds)]).state for _ in range(trials)]
    four_standard_errors = 4 * (0.05 * 0.95 / trials) ** 0.5
    assert states.count("pass") / trials == pytest.approx(0.05, abs=four_standard_errors)
    assert states.count("fail") / trials == pytest.approx(0.05, abs=four_standard_errors)


def test_a_seed_that_ran_twice_is_pooled_with_its_worst_value():
    check = Check(metric="x", over="mean", min=0.9)
    assert pool(check, [[0.95], [0.96], [0.95]]).state == "pass"
    assert pool(check, [[0.95], [0.96], [0.5, 0.95]]).state == "undecided"
