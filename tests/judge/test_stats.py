import random

import pytest
from scipy import stats

from ara_cli.judge import inference
from ara_cli.judge.bootstrap import interquartile_mean
from ara_cli.judge.pooling import pool
from ara_cli.judge.stats import median_rank, pass_rate_bound, t_quantile
from ara_cli.model.criteria import Check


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


@pytest.mark.parametrize("count", [2, 4, 5, 8, 9, 30, 1000])
def test_the_median_is_bounded_by_the_order_statistic_that_scipy_gives(count):
    interval = stats.quantile_test(range(1, count + 1), alternative="greater").confidence_interval(0.95)
    assert median_rank(count) == (0 if count < 5 else interval.low)


@pytest.mark.parametrize("effect", [0.1, 0.5, 1, 2, 5, 30])
def test_the_seeds_for_80_percent_power_agree_with_scipy(effect):
    def power(seeds):
        critical = stats.t.ppf(0.975, seeds - 1)
        return stats.nct.sf(critical, seeds - 1, effect * seeds**0.5)

    seeds = inference.seeds_for_power(effect)
    assert power(seeds) >= 0.8 and (seeds == 2 or power(seeds - 1) < 0.8)


def test_holm_steps_down_and_never_reorders():
    assert inference.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def scores_on_three_datasets():
    noise = random.Random(0)
    return [[noise.gauss(middle, 0.05) for _ in range(10)] for middle in (0.6, 0.7, 0.9)]


def test_the_interquartile_mean_agrees_with_scipys_stratified_bootstrap():
    def trimmed(*datasets):
        return stats.trim_mean([score for dataset in datasets for score in dataset], 0.25)

    scores = scores_on_three_datasets()
    value, lower, upper = interquartile_mean(scores)
    interval = stats.bootstrap(
        scores, trimmed, method="percentile", n_resamples=2000, rng=0
    ).confidence_interval
    assert value == pytest.approx(trimmed(*scores))
    assert (lower, upper) == pytest.approx(tuple(interval), abs=0.003)


def test_the_interquartile_mean_agrees_with_rliable():
    """The figures are from rliable 1.2.0's aggregate_iqm and get_interval_estimates, on 20,000 samples."""
    value, *interval = interquartile_mean(scores_on_three_datasets())
    assert value == pytest.approx(0.7138298945612074)
    assert interval == pytest.approx([0.68841, 0.74097], abs=0.002)
