"""Comparisons, tuning and sharing: the rules alone."""

import pytest

from ara_cli.judge.rules import rules_of
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import Registration
from ara_cli.views.reasons import deciding_rule
from tests.judge.history import ACC, CRASH, History, criteria_of

MATRIX = {"method": ["ours", "A", "B"], "dataset": ["xor", "ring"]}
BEATS = {"metric": "acc", "where": {"method": "ours"}, "versus": {"method": ["A", "B"]}, "above": 0}
NAN = float("nan")


def scores(loses_on=None):
    def of_arm(method, dataset, **_):
        level = 0.99 if (method, dataset) == loses_on else {"ours": 0.95}.get(method, 0.8)
        return {seed: level + seed / 1000 for seed in (1, 2)}

    return of_arm


def compared(loses_on=None, **spec):
    history = History(**{"checks": [BEATS], "matrix": MATRIX} | spec)
    history.run(scores(loses_on))
    return history


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (
            {"where": {"dataset": "xor", "method": ["A", "B"]}},
            ["method=A, dataset=xor", "method=B, dataset=xor"],
        ),
        ({"where": {"method": "ours"}, "across": "dataset"}, ["method=ours across dataset"]),
        (
            {"versus": {"method": ["A", "B"]}, "across": "dataset"},
            [f"method=ours versus method={rival} across dataset" for rival in "AB"],
        ),
        (
            {"where": {"dataset": "xor"}, "along": "method"},
            ["method=A, dataset=xor versus method=ours", "method=B, dataset=xor versus method=A"],
        ),
        ({"where": {"dataset": "ring"}, "along": "method"}, ["method=B, dataset=ring versus method=ours"]),
    ],
)
def test_a_check_holds_for_every_combination_of_the_axes_left(check, expected):
    exclude = [{"method": "A", "dataset": "ring"}]
    criteria = criteria_of([ACC | check], matrix=MATRIX, exclude=exclude)
    assert [str(rule.comparison) for rule in rules_of(criteria)] == expected


@pytest.mark.parametrize(
    ("check", "value"),
    [
        ({"versus": {"method": "A"}, "where": {"dataset": "xor"}}, 0.1),
        ({"versus": {"method": "A"}, "across": "dataset"}, 0.15),
        ({"versus": {"method": "A"}, "across": "dataset", "as": "ratio"}, 2),
        ({"across": ["method", "dataset"]}, 0.225),
    ],
)
def test_margins_are_exact(check, value):
    table = {("ours", "xor"): 0.3, ("A", "xor"): 0.2, ("ours", "ring"): 0.3, ("A", "ring"): 0.1}
    matrix = MATRIX | {"method": ["ours", "A"]}
    history = History(checks=[{"metric": "acc", "equals": value} | check], matrix=matrix, seeds=[1])
    history.run(lambda method, dataset: {1: table[method, dataset]})
    assert history.standing() == "pilot_pass"


def test_one_lost_comparison_fails_the_claim_and_a_tie_beats_nothing():
    assert (compared().standing(), compared(("B", "ring")).standing()) == ("pilot_pass", "failed")
    history = History(checks=[BEATS], matrix=MATRIX)
    history.run({1: 0.9, 2: 0.91})
    assert history.standing() == "failed"


def test_a_missing_trial_leaves_its_seed_without_a_verdict():
    history = History(checks=[BEATS], matrix=MATRIX)
    for method in ("ours", "A"):
        history.run(scores(), method=method)
    history.run({1: 0.5, 2: CRASH}, method="B")
    assert [seed.finding.verdict for seed in history.judge().table.seeds.values()] == ["pass", "invalid"]


def test_rerunning_a_baseline_until_it_does_badly_changes_nothing():
    history = compared(("B", "ring"))
    history.run({1: 0.1, 2: 0.1}, method="B")
    assert history.standing() == "failed"


@pytest.mark.parametrize(
    "change",
    [
        {"matrix": MATRIX | {"dataset": ["xor"]}},
        {"matrix": {"method": MATRIX["method"]}, "params": {"dataset": "xor"}},
        {"exclude": [{"dataset": "ring", "method": "B"}]},
        {"checks": [BEATS | {"versus": {"method": "A"}}]},
        {"checks": [BEATS | {"where": {"method": "ours", "dataset": "xor"}}]},
        {"checks": [BEATS | {"across": "dataset"}]},
    ],
    ids=str,
)
def test_dropping_what_you_lost_to_is_loosened_and_dropping_what_you_beat_is_not(change):
    honest, fooled = compared(), compared(("B", "ring"))
    for history in (honest, fooled):
        history.state(**change)
    assert (honest.standing(), fooled.standing()) == ("pilot_pass", "failed loosened")


def test_weakening_a_named_baseline_is_loosened():
    def matrix(epochs):
        return {"variant": {"full": {}, "base": {"epochs": epochs}}}

    check = {"metric": "acc", "versus": {"variant": "base"}, "above": 0}
    history = History(checks=[check], matrix=matrix(20), params={"epochs": 10})
    history.run(lambda epochs: {1: epochs / 100, 2: epochs / 99})
    history.state(matrix=matrix(1))
    history.run(lambda epochs: {1: epochs / 100, 2: epochs / 99}, variant="base")
    assert history.standing() == "failed loosened"


def test_a_mend_through_another_param_is_no_loosening():
    history = compared(("B", "ring"), params={"epochs": 1})
    history.state(params={"epochs": 2})
    assert history.standing() == "failed stale"
    history.run(scores())
    assert history.standing() == "pilot_pass"


def test_turning_a_param_into_an_axis_keeps_its_trials_and_their_failures():
    history = History(params={"method": "ours"})
    history.run({1: 0.95, 2: 0.5})
    history.state(matrix={"method": ["ours", "A"]}, params={})
    history.run({1: 0.95, 2: 0.96}, method="A")
    assert history.standing() == "mixed"


def test_an_edit_that_touches_one_arm_leaves_the_others_current():
    history = History(checks=[BEATS], matrix=MATRIX)
    history.edit("first", file="B")
    history.run(scores())
    history.edit("second", file="B")
    assert history.standing() == "pilot_pass stale"
    assert {trial.arm.label["method"] for trial in history.judge().current.trials} == {"ours", "A"}
    history.run(scores(), method="B")
    assert history.standing() == "pilot_pass"


def tuned(validation, rates=(1, 2, 3)):
    history = History(matrix={"lr": list(rates)}, select={"axis": "lr", "highest": "val"})
    history.run(lambda lr: {0: validation[lr]}, "tune")
    return history


def winner(history):
    (choice,) = history.judge().table.sheet.grid.choices.values()
    return choice.winner and choice.winner.params["lr"]


def test_nan_loses_a_missing_candidate_blocks_and_tuning_again_is_no_new_roll():
    history = tuned({1: {"val": NAN}, 2: {"val": 0.5}, 3: CRASH})
    assert winner(history) is None
    history.run({0: {"val": 0.4}}, "tune", lr="3")
    history.run({0: {"val": 0.9}}, "tune", lr="3")
    assert winner(history) == 2


def test_only_the_winner_is_judged_and_dropping_it_is_loosened():
    history = tuned({lr: {"val": lr, "acc": 0} for lr in (1, 2, 3)})
    history.run(lambda lr: {1: 0.5 if lr == 3 else 0.95, 2: 0.6 if lr == 3 else 0.96})
    assert (history.standing(), list(history.judge().table.seeds)) == ("failed", [1, 2])
    history.state(matrix={"lr": [1, 2]})
    assert history.standing() == "failed loosened"


def test_a_claim_on_shared_trials_is_post_hoc_unless_it_was_recorded_first():
    check = ACC | {"where": {"method": "ours"}}
    history, early = History(checks=[BEATS], matrix=MATRIX), Evidence()
    early.decisions.append(Registration(at="0", criteria=criteria_of([check], matrix=MATRIX)))
    history.run(scores())
    assert history.standing_of_sharer([check], early) == "pilot_pass"
    assert history.standing_of_sharer([check], Evidence()) == "pilot_pass post_hoc"
    assert history.standing_of_sharer([check, BEATS], early) == "pilot_pass post_hoc"
    history.run({1: 0.5}, method="ours", dataset="xor")
    assert history.standing_of_sharer([check], early) == "mixed"


def test_a_baseline_inside_the_script_may_become_an_arm():
    inner = {"metric": "base_acc", "max": 0.65, "role": "control"}
    history = History(checks=[ACC, inner])
    history.run({seed: {"acc": 0.95 + seed / 1000, "base_acc": 0.5} for seed in (1, 2, 9)})
    history.edit()
    as_an_arm = inner | {"metric": "acc", "where": {"method": "A"}}
    more = {"metric": "loss", "min": 0, "role": "sanity"}
    history.state(
        checks=[ACC | {"where": {"method": "ours"}}, as_an_arm, more], matrix={"method": ["ours", "A"]}
    )
    history.run(
        lambda method: {seed: {"acc": {"ours": 0.95, "A": 0.5}[method], "loss": seed} for seed in (1, 2)}
    )
    assert (history.standing(), history.judge().basis.earlier_failures) == ("pilot_pass", 0)


def test_a_failed_control_is_named_before_an_undecided_outcome():
    control = {"metric": "acc", "max": 0.1, "over": "mean", "role": "control"}
    history = History(checks=[ACC | {"over": "mean"}, control], seeds=(1, 2, 3))
    history.run({1: 0.85, 2: 0.9, 3: 0.96})
    assert (history.standing(), deciding_rule(history.judge()).check.role) == ("inconclusive", "control")
