"""How often the whole judge passes a claim whose true effect sits on its bound. Seeded."""

import os
import random
from statistics import fmean

import pytest

from tests.judge.history import History

CLAIMS = 10_000 if os.environ.get("ARA_STRESS") else 1_000
# The promise is 5%. A simulation of this size may exceed it by three standard errors.
MOST = 0.05 + 3 * (0.05 * 0.95 / CLAIMS) ** 0.5
GAIN = {"metric": "acc", "above": 0, "over": "mean"}


def share_of(status, fill, **spec):
    noise, history, found = random.Random(0), History(**spec), 0
    for _ in range(CLAIMS):
        history.evidence.runs.clear()
        fill(history, noise)
        found += history.judge().verdict == status
    print(f"{status}: {found / CLAIMS:.2%} of {CLAIMS:,}")
    return found / CLAIMS


def run_until_decided(history, noise, effect=0):
    """As `ara run` does: the seeds that the judge declares, until it declares no more."""
    ran = 0
    while (declared := len(history.judge().current.table.declared)) > ran:
        history.run({seed: noise.gauss(effect, 1) for seed in range(ran, declared)})
        ran = declared
    return ran


@pytest.mark.parametrize("over", ["mean", "median"])
def test_stopping_early(over):
    spec = {"checks": [GAIN | {"over": over}], "seeds": range(20), "stop_early": True}
    assert 0.005 < share_of("pilot_pass", run_until_decided, **spec) <= 0.05


def test_stopping_early_needs_few_seeds_for_a_clear_effect():
    noise, history, used = random.Random(0), History(checks=[GAIN], seeds=range(20), stop_early=True), []
    for _ in range(CLAIMS):
        history.evidence.runs.clear()
        used.append(run_until_decided(history, noise, effect=2))
    print(f"seeds used: {fmean(used):.2f}")
    assert 3 < fmean(used) <= 6.5


def test_tuning_among_equal_candidates():
    def fill(history, noise):
        """Validation and test move together within a seed, which is what would flatter a winner."""
        history.run(lambda lr: {seed: dict.fromkeys(("acc", "val"), noise.gauss(0, 1)) for seed in range(6)})

    spec = {"matrix": {"lr": [1, 2, 3, 4]}, "select": {"axis": "lr", "highest": "val"}, "seeds": range(1, 6)}
    assert 0.02 < share_of("pilot_pass", fill, checks=[GAIN], **spec) <= MOST


def several(effects):
    def fill(history, noise):
        def scores(method, dataset):
            return {seed: noise.gauss(effects[dataset] if method == "ours" else 0, 1) for seed in range(5)}

        history.run(scores)

    matrix = {"method": ["ours", "A"], "dataset": [0, 1, 2]}
    return fill, {"checks": [GAIN | {"versus": {"method": "A"}}], "matrix": matrix, "seeds": range(5)}


def test_several_comparisons_of_which_one_sits_on_its_bound():
    fill, spec = several([0, 9, 9])
    assert 0.02 < share_of("pilot_pass", fill, **spec) <= MOST


def test_several_comparisons_on_their_bounds_are_seldom_called_failed():
    fill, spec = several([0, 0, 0])
    assert 0.02 < share_of("failed", fill, **spec) <= MOST
