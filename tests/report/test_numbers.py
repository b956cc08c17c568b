"""The rules behind tables, figures and curves, as pure functions."""

import math
import random

import pytest

from ara_cli.errors import AraError
from ara_cli.model.criteria import Check, Criteria
from ara_cli.report import figure, leads, logs, seeds, words
from ara_cli.report.digits import Digits, suited_to
from ara_cli.report.numbers import Measured, Series

CRITERIA = Criteria(checks=[], seeds=[1, 2, 3, 4, 5])


def series(name, *values):
    return Series({"method": name}, dict(enumerate(values)))


def test_a_lead_must_hold_against_every_rival():
    ours, close, far = series("ours", 1, 5, 9), series("close", 1.5, 4, 8.9), series("far", 0, 4.1, 7.9)
    assert leads.leader([far, ours], "highest", CRITERIA) is ours
    assert leads.leader([far, ours], "lowest", CRITERIA) is far
    assert leads.leader([far, ours, close], "highest", CRITERIA) is None
    assert leads.leader([far, ours, Series({}, gap="not finite")], "highest", CRITERIA) is None
    assert leads.leader([series("a", 2, 2, 2), series("b", 1, 1, 1)], "highest", CRITERIA) is None
    assert leads.leader([series("a", 2), series("b", 1)], "highest", CRITERIA) is None


def test_a_lead_at_an_early_look_needs_more():
    rivals = [series("a", 1.0, 1.3, 1.6), series("b", 0, 0, 0)]
    budget = Criteria(checks=[], seeds=list(range(20)), stop_early=True)
    assert leads.leader(rivals, "highest", CRITERIA) and not leads.leader(rivals, "highest", budget)


@pytest.mark.parametrize("rivals", [2, 4])
def test_equal_methods_are_seldom_bold(rivals):
    luck, tries = random.Random(0), 2000
    bold = 0
    for _ in range(tries):
        equal = [series(str(name), *(luck.gauss(0, 1) for _ in range(5))) for name in range(rivals)]
        bold += leads.leader(equal, "highest", CRITERIA) is not None
    assert bold / tries < 0.05 + 3 * math.sqrt(0.05 * 0.95 / tries)


@pytest.mark.parametrize(
    ("metric", "bound", "best"),
    [
        ("score", {"above": 0}, "highest"),
        ("score", {"max": 1}, "lowest"),
        ("score", {"min": 0, "max": 1}, None),
        ("val_loss", {"min": 0, "max": 1}, "lowest"),
        ("test_acc", {"below": 0}, None),  # an ablation, which claims to do worse
    ],
)
def test_which_way_is_best(metric, bound, best):
    criteria = Criteria(checks=[Check(metric=metric, versus={"variant": ["full"]}, **bound)])
    assert leads.direction(Measured({}, criteria, list), metric) == best


@pytest.mark.parametrize(
    ("means", "sds", "first"),
    [
        ([0.9, 0.71], [0.03, 0.03], "0.900"),
        ([0.9996, 0.5], [0.01], "0.9996"),
        ([0.91234, 0.9], [0.0002], "0.9123"),
        ([1234.5, 20], [40], "1234"),
        ([12, 10], [0, 0], "12"),
        ([-2.5e-7, 1e-7], [1e-8], "-2.50e-7"),
        ([], [], None),
    ],
)
def test_digits_suit_the_numbers(means, sds, first):
    digits = suited_to(means, sds, 1)
    assert (digits.text(means[0]) if means else None) == first


def test_no_negative_zero():
    assert Digits(1).text(-0.01) == "0.0"


def test_seeds_in_words():
    claim = {"flags": [], "seeds": {"identical": False}, "results": [{"seed": 987654, "drawn": True}]}
    assert seeds.described([3, 1, 2, 7], claim) == "seeds 1-3, 7"
    assert seeds.described([1, 2, 987654], claim) == "seeds 1-2 and 1 drawn"
    assert seeds.described([1, 2], claim | {"flags": ["adopted"]}) == "2 adopted results"


def test_words_keep_the_quotes_of_a_path():
    asked = words.parse("value", """'my claim' rows[?name=='a b'] | [0].acc --where="m=a b" --digits 1""")
    assert (asked.numbers.claim, asked.numbers.metrics) == ("my claim", ["rows[?name=='a b'] | [0].acc"])
    assert (asked.numbers.where, asked.numbers.digits) == (["m=a b"], 1)
    for wrong in ("C acc --digits many", "C acc --digits 400", "C acc --help", "C acc --where", ""):
        with pytest.raises(AraError):
            words.parse("value", wrong)


def test_an_axis_of_numbers_is_to_scale():
    at, numeric = figure.places(["0.001", "0.01", "0.1"])
    assert numeric and at["0.1"] - at["0.01"] == pytest.approx(at["0.01"] - at["0.001"])
    assert figure.places(["0", "1", "5"]) == ({"0": 0, "1": 1, "5": 5}, True)
    assert figure.places(["a", "2"]) == ({"a": 0, "2": 1}, False)


def curves(rows):
    return {tuple(key): tuple(curve) for key, curve in logs.curves(rows)}


def test_each_field_is_drawn_against_a_step_that_it_has():
    rows = [{"step": 1, "loss": 3}, {"step": 2, "loss": 2}, {"epoch": 1, "val": {"acc": 0.5}}]
    assert curves(rows) == {("loss", "", "step"): ([1, 2], [3, 2]), ("val.acc", "", "epoch"): ([1], [0.5])}


@pytest.mark.parametrize("names", [("small", "large"), (1, 2), (True, False)])
def test_rows_of_two_models_are_not_joined(names):
    rows = [
        {"step": step, "model": name, "loss": step + 10 * index}
        for step in (1, 2)
        for index, name in enumerate(names)
    ]
    assert curves(rows) == {
        ("loss", f"model={names[0]}", "step"): ([1, 2], [1, 2]),
        ("loss", f"model={names[1]}", "step"): ([1, 2], [11, 12]),
    }


def test_a_field_with_few_values_is_still_a_curve():
    rows = [{"step": step, "lr": 0.1 if step < 3 else 0.01, "at": f"12:0{step}"} for step in range(5)]
    assert curves(rows) == {("lr", "", "step"): ([0, 1, 2, 3, 4], [0.1, 0.1, 0.1, 0.01, 0.01])}


def test_steps_that_start_again_each_epoch_are_drawn_in_order():
    rows = [{"epoch": index // 2, "step": index % 2, "loss": 9 - index} for index in range(4)]
    assert curves(rows) == {("loss", "", "row"): ([1, 2, 3, 4], [9, 8, 7, 6])}
