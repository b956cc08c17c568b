"""The check language, against one result."""

import pytest

from ara_cli.judge.checks import read
from ara_cli.model.criteria import Check
from ara_cli.readers.metrics import paths
from ara_cli.readers.parse import parse_result
from ara_cli.readers.stored import in_memory
from ara_cli.views.wording import against

RESULT = parse_result(
    """{"a": 0.3, "b": 0.2, "twice": 0, "twice": 1,
    "nan": NaN, "inf": Infinity, "null": null, "yes": true, "one": 1, "text": "0.9",
    "val/acc": 0.9, "准确率": 0.9, "train.loss": 0.1, "both.x": 1, "both": {"x": 2}, "same.x": 1,
    "same": {"x": 1},
    "gates": {"met": {"a": true, "b": true}, "some": [true, false], "empty": {}, "mixed": [true, 1]},
    "quantiles": {"0.5": 3, "gone": null}, "xs": [1, NaN, 2], "ys": [1, 2], "theta": [0.5, -0.75], "none": [],
    "rows": [{"depth": 3, "nll": 1, "x": 1}, {"depth": 4, "nll": 2}, {"depth": 5, "nll": NaN}],
    "twins": [{"k": 1, "v": 1}, {"k": 1, "v": 2}],
    "grid": [{"n": "a`b", "in": [{"m": 1, "v": 7}, {"m": 2, "v": 8}]}]
    }""".encode()
)


@pytest.mark.parametrize(
    ("check", "state", "words"),
    [
        ({"metric": "a", "min": 0.3, "max": 0.3}, "pass", ""),
        ({"metric": "a", "min": 0.31}, "fail", ""),
        ({"metric": "a", "max": 0.29}, "fail", ""),
        ({"metric": "a", "minus": "b", "min": 0.1}, "pass", ""),
        ({"metric": "a", "minus": "b", "min": 0.1000001}, "fail", ""),
        ({"metric": "a", "equals": 0.4, "tolerance": 0.1}, "pass", ""),
        ({"metric": "theta", "equals": [0.5, -0.7], "tolerance": 0.05}, "pass", ""),
        ({"metric": "theta", "equals": [-0.75, 0.5], "tolerance": 0.05}, "fail", ""),
        ({"metric": "theta", "equals": [0.5]}, "fail", ""),
        ({"metric": "yes", "equals": True}, "pass", ""),
        ({"metric": "text", "equals": "0.8"}, "fail", ""),
        ({"metric": "val/acc", "min": 0.9}, "pass", ""),
        ({"metric": "准确率", "min": 0.9}, "pass", ""),
        ({"metric": "train.loss", "max": 0.1}, "pass", ""),
        ({"metric": "same.x", "equals": 1}, "pass", ""),
        ({"metric": "@.both.x", "equals": 2}, "pass", ""),
        ({"metric": 'quantiles."0.5"', "equals": 3}, "pass", ""),
        ({"metric": "max(ys)", "equals": 2}, "pass", ""),
        ({"metric": "rows[?depth==`3`].nll", "equals": 1}, "pass", ""),
        ({"metric": "nan", "min": 0}, "unusable", "'nan' is NaN"),
        ({"metric": "inf", "min": 0}, "unusable", "'inf' is Infinity"),
        ({"metric": "null", "max": 0}, "unusable", "'null' is null"),
        ({"metric": "quantiles.gone", "max": 0}, "unusable", "is null"),
        ({"metric": "a", "minus": "inf", "max": 0}, "unusable", "'inf'"),
        ({"metric": "xs", "equals": [1, 1, 2]}, "unusable", "NaN"),
        ({"metric": "max(xs)", "max": 5}, "unusable", "not finite"),
        ({"metric": "min_by(rows, &nll).depth", "min": 0}, "unusable", "not finite"),
        ({"metric": "length(rows[?nll > `9`])", "max": 0}, "unusable", "not finite"),
        ({"metric": "length(rows[?x > `9`])", "max": 0}, "no_match", "missing"),
        ({"metric": "min(rows[*].x)", "min": 0}, "no_match", "2 of 3 rows"),
        ({"metric": "sum(none)", "max": 0}, "no_match", "0 values"),
        ({"metric": "yes", "min": 0.5}, "no_match", "true, not a number"),
        ({"metric": "one", "equals": True}, "no_match", "not true or false"),
        ({"metric": "text", "min": 0.5}, "no_match", "not a number"),
        ({"metric": "rows[?depth==`9`].nll", "min": 0}, "no_match", "matches 0 values"),
        ({"metric": "twins[?k==`1`].v", "min": 0}, "no_match", "matches 2 values"),
        ({"metric": "twice", "min": 0}, "no_match", "ambiguous"),
        ({"metric": "both.x", "min": 0}, "no_match", "ambiguous"),
        ({"metric": "val/ac", "min": 0}, "no_match", "no 'val/ac'"),
        ({"metric": "a", "above": 0.3}, "fail", ""),
        ({"metric": "a", "above": 0.29, "below": 0.31}, "pass", ""),
        ({"metric": "a", "minus": "b", "below": 0.1}, "fail", ""),
        ({"metric": "nan", "max": 1, "nonfinite": "fail"}, "fail", "'nan' is NaN"),
        ({"metric": "max(xs)", "max": 5, "nonfinite": "fail"}, "fail", "not finite"),
        ({"metric": "null", "max": 1, "nonfinite": "fail"}, "unusable", "is null"),
        ({"metric": "gates.met", "equals": True}, "pass", ""),
        ({"metric": "gates.some", "equals": True}, "fail", ""),
        ({"metric": "gates.empty", "equals": True}, "no_match", "0 values"),
        ({"metric": "gates.mixed", "equals": True}, "no_match", "not true or false"),
        ({"metric": "nonsense(a)", "min": 0}, "no_match", "cannot be computed"),
    ],
    ids=str,
)
def test_reading(check, state, words):
    reading = read(Check(**check), in_memory(RESULT))
    assert reading.state == state
    assert words in reading.problem


def test_every_listed_path_leads_to_its_value():
    listed = [
        (path, value) for path, value in paths(RESULT) if type(value) in (int, float) and abs(value) < 99
    ]
    assert len(listed) > 20
    for path, value in listed:
        if path != "both.x":
            assert read(Check(metric=path, equals=value), in_memory(RESULT)).state == "pass", path


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.89999, "0.89999"), (0.900004, "0.900004"), (0.99996, "0.99996"), (0.95123, "0.9512")],
)
def test_rounding_never_puts_a_value_on_its_bound(value, shown):
    assert against(value, 0.9) == shown
