"""Which trials count, and which criteria apply: the rules alone."""

import pytest

from ara_cli.model.records import Amendment, Freeze, Registration, SetAside
from ara_cli.views.numbers import arm_samples
from tests.judge.history import ACC, CRASH, History

GOOD, BAD = {1: 0.95, 2: 0.96}, {1: 0.5, 2: 0.6}
DRAWN = {11: 0.95, 12: 0.96, 13: 0.97}
POOLED = {**ACC, "over": "mean"}
CONTROL = {**ACC, "role": "control", "min": 0}
NAN = float("nan")


def after(*runs, **spec):
    history = History(**spec)
    for scores in runs:
        history.run(scores)
    return history


@pytest.mark.parametrize(
    ("runs", "standing"),
    [
        ([], "open"),
        ([GOOD], "pilot_pass"),
        ([{1: 0.95}], "inconclusive"),
        ([BAD, GOOD], "failed"),
        ([GOOD, {2: 0.5}], "mixed"),
        ([GOOD, {7: 0.5}], "mixed"),
        ([{1: 0.95, 2: CRASH}, {2: 0.96}], "pilot_pass"),
        ([GOOD, {2: CRASH}], "pilot_pass"),
        ([{1: 0.95, 2: NAN}, GOOD], "inconclusive"),
    ],
)
def test_a_seed_takes_its_worst_result_and_a_rerun_resolves_only_a_crash(runs, standing):
    assert after(*runs).standing() == standing


@pytest.mark.parametrize(
    ("rerun", "standing"),
    [
        ({}, "pilot_pass stale"),
        ({1: 0.95}, "pilot_pass stale"),
        ({1: CRASH, 2: CRASH}, "pilot_pass stale"),
        ({1: 0.5}, "inconclusive"),
        (GOOD, "pilot_pass"),
    ],
)
def test_todays_trials_displace_older_ones_once_complete_or_once_one_does_not_pass(rerun, standing):
    history = after(GOOD)
    history.edit()
    history.run(rerun)
    assert history.standing() == standing
    history.edit("first")
    assert history.standing() == "pilot_pass"


@pytest.mark.parametrize(("third", "declared"), [(0.5, [1, 2, 3]), (CRASH, [1, 2, 3]), (0.97, [1, 2])])
def test_a_seed_that_did_not_pass_stays_declared_after_an_edit(third, declared):
    history = after(GOOD, {3: third})
    history.edit()
    assert history.judge().current.table.declared == declared


def test_exploring_and_set_aside_runs_do_not_count():
    history = after(GOOD)
    history.run(BAD, "explore")
    assert history.standing() == "pilot_pass"
    bad = history.run(BAD)
    history.decide(SetAside(target=bad))
    assert history.standing() == "pilot_pass post_hoc"


@pytest.mark.parametrize(
    "change",
    [
        {"checks": [{**ACC, "min": 0.4}]},
        {"checks": [{**ACC, "min": 0.4, "nonfinite": "fail"}]},
        {"checks": [{"metric": "acc", "max": 1}]},
        {"min_pass_rate": 0.4},
    ],
    ids=str,
)
def test_relaxing_is_loosened_only_after_a_failure_and_until_it_is_amended(change):
    honest, fooled = after(GOOD), after({1: 0.95, 2: 0.6}, {3: 0.7, 4: 0.93})
    for history in (honest, fooled):
        history.state(**change)
    assert (honest.standing(), fooled.standing()) == ("pilot_pass", "mixed loosened")
    fooled.decide(Registration(criteria=fooled.criteria))
    assert fooled.standing() == "mixed loosened"
    fooled.decide(Amendment(criteria=fooled.criteria))
    assert fooled.standing() == "pilot_pass post_hoc"


def test_a_strict_bound_made_inclusive_after_a_tie_is_loosened():
    history = after({1: 0.9, 2: 0.95}, checks=[{"metric": "acc", "above": 0.9}])
    history.state(checks=[ACC])
    assert history.standing() == "mixed loosened"


def test_dropping_the_confidence_bound_after_an_undecided_pool_is_loosened():
    history = after({1: 0.85, 2: 0.99}, checks=[POOLED])
    history.state(checks=[{**POOLED, "confidence": "none"}])
    assert history.standing() == "inconclusive loosened"


FIVE = dict(enumerate([0.92, 0.921, 0.922, 0.923, 0.924], 1))


@pytest.mark.parametrize(
    ("more", "standing"),
    [
        ([0.93, 0.94, 0.92, 0.91, 0.95], "pilot_pass"),
        ([0.99, 0.6, 0.99, 0.7, 0.95], "inconclusive"),  # they decide nothing alone, but sink the mean
        ([0.5, 0.51, 0.52, 0.53, 0.54], "mixed"),
    ],
)
def test_a_pooled_check_must_hold_on_all_counted_seeds_too(more, standing):
    history = after(FIVE, dict(enumerate(more, 6)), checks=[POOLED], seeds=FIVE, min_pass_rate=0.5)
    assert history.standing() == standing


@pytest.mark.parametrize(
    ("check", "scores", "standing"),
    [
        (POOLED, [0.9001] * 5, "inconclusive"),
        ({**POOLED, "confidence": "none"}, [0.95] * 5, "inconclusive"),
        (POOLED, [0.95, 0.95, 0.95, 0.95, 0.96], "pilot_pass"),
        ({**POOLED, "confidence": "none"}, [0.85, 0.95], "pilot_pass"),
        ({**POOLED, "confidence": "none"}, [0.85, 0.94], "failed"),
        ({**ACC, "over": "median"}, [0.95, 0.96, 0.97, 0.98], "inconclusive"),
        ({**ACC, "over": "median"}, [0.95, 0.96, 0.97, 0.98, 0.91], "pilot_pass"),
        ({**ACC, "over": "median"}, [0.95, 0.96, 0.97, 0.98, 0.1], "inconclusive"),
        ({**ACC, "over": "median", "confidence": "none"}, [0.95, 0.96, 0.1], "pilot_pass"),
        ({"metric": "acc", "over": "std", "max": 0.02}, [0.5, 0.51, 0.52], "pilot_pass"),
        ({"metric": "acc", "over": "std", "max": 0.02}, [0.5, 0.55, 0.6], "failed"),
        (POOLED, [0.95, 0.96, NAN], "inconclusive"),
        ({**POOLED, "nonfinite": "fail"}, [0.95, 0.96, NAN], "failed"),
        ({**ACC, "nonfinite": "fail"}, [NAN, float("inf")], "failed"),
    ],
    ids=str,
)
def test_ways_to_pool(check, scores, standing):
    assert after(dict(enumerate(scores)), checks=[check], seeds=range(len(scores))).standing() == standing


def test_seeds_that_do_not_differ_replicate_once_a_check_shows_that_they_do():
    def at_the_ceiling(seeds):
        return {seed: {"acc": 1, "sentiment_loss": seed / 100} for seed in seeds}

    history = after(at_the_ceiling(GOOD), checks=[ACC, CONTROL])
    history.run(at_the_ceiling(DRAWN), "replicate")
    assert history.standing() == "pilot_pass"
    history.state(checks=[ACC, CONTROL, {"metric": "sentiment_loss", "min": 0, "role": "sanity"}])
    assert history.standing() == "verified"


def test_a_draw_belongs_to_the_version_that_it_ran_on():
    history = after(GOOD, checks=[ACC, CONTROL])
    history.run(DRAWN, "replicate")
    assert history.standing() == "verified"
    history.edit()
    history.run(GOOD | DRAWN)
    assert history.standing() == "pilot_pass"


def test_a_freeze_lasts_until_the_entry_changes():
    history = after(GOOD)
    history.edit()
    judgement = history.judge()
    digests = [trial.version.digest for trial in judgement.basis.trials]
    history.decide(Freeze(evidence=digests, held=list(judgement.case.today.values())))
    assert history.standing() == "pilot_pass frozen"
    history.edit("again")
    assert history.standing() == "pilot_pass stale"


@pytest.mark.parametrize(
    ("before", "rerun", "standing"),
    [
        (GOOD, 0.95, "pilot_pass carried"),
        ({1: 0.95, 2: 0.5}, 0.95, "mixed carried"),
        (GOOD, 0.951, "pilot_pass stale"),
        (GOOD, CRASH, "pilot_pass stale"),
        (GOOD, 0.5, "inconclusive"),
    ],
)
def test_a_recheck_carries_failures_too_and_only_if_it_repeats(before, rerun, standing):
    history = after(before)
    history.edit()
    history.run({1: rerun}, "recheck", carries_from="first")
    assert history.standing() == standing


def test_a_metric_that_differed_in_a_recheck_does_not_carry():
    history = after({seed: {"acc": acc, "speed": 5} for seed, acc in GOOD.items()})
    history.edit()
    history.run({1: {"acc": 0.95, "speed": 4}}, "recheck", carries_from="first")
    assert history.standing() == "pilot_pass carried"
    history.state(checks=[ACC, {"metric": "speed", "min": 1}])
    assert history.standing() == "pilot_pass stale"
    history.state(checks=[ACC])
    assert arm_samples(history.judge(), "speed")[0].values == {1: 4}
    history.run({2: {"acc": 0.96, "speed": 3}})
    assert arm_samples(history.judge(), "speed")[0].values == {1: 4, 2: 3}


@pytest.mark.parametrize("seed", [1, min(DRAWN)], ids=["declared", "drawn"])
def test_a_replication_is_carried_whichever_seed_is_rechecked(seed):
    history = after(GOOD, checks=[ACC, CONTROL])
    history.run(DRAWN, "replicate")
    for before, now in (("first", "second"), ("second", "third")):
        history.edit(now)
        history.run({seed: (GOOD | DRAWN)[seed]}, "recheck", carries_from=before)
        assert history.standing() == "verified carried"


def test_rechecks_chain_and_a_whole_run_clears_the_flag():
    history = after(GOOD)
    for before, now, seed in (("first", "second", 1), ("second", "third", 2)):
        history.edit(now)
        history.run({seed: GOOD[seed]}, "recheck", carries_from=before)
        assert history.standing() == "pilot_pass carried"
    history.run({1: CRASH})
    assert history.standing() == "pilot_pass carried"
    history.run(GOOD)
    assert history.standing() == "pilot_pass"


@pytest.mark.parametrize("check", [ACC, POOLED], ids=["each", "pooled"])
def test_only_a_later_adopted_result_that_does_not_pass_contests(check):
    history = History(checks=[check])
    history.run({8: 0.5}, "adopt")
    history.run(GOOD)
    history.run({9: 0.97}, "adopt")
    assert history.standing() == "pilot_pass"
    review = history.run({7: 0.5}, "adopt")
    assert history.standing() == "pilot_pass contested"
    history.decide(SetAside(target=review))
    assert history.standing() == "pilot_pass post_hoc"


def test_other_words_are_reworded_until_they_are_registered():
    history = after(GOOD)
    history.statement = "It\n  works."
    assert history.standing() == "pilot_pass"
    history.statement = "It works everywhere."
    assert history.standing() == "pilot_pass reworded"
    history.decide(Registration(criteria=history.criteria, statement=history.statement))
    assert history.standing() == "pilot_pass"


@pytest.mark.parametrize(
    ("mended", "standing"), [(GOOD, "pilot_pass"), ({1: 0.91, 2: 0.99}, "inconclusive loosened")]
)
def test_more_seeds_after_a_mended_failure_are_loosened_only_if_they_were_needed(mended, standing):
    history = after(BAD, checks=[POOLED])
    history.edit()
    history.run(mended)
    history.state(seeds=[*GOOD, *DRAWN])
    history.run(DRAWN)
    assert history.standing() == standing


def test_an_adoption_that_was_cut_short_does_not_count():
    history = History(seeds=[1])
    history.run({1: 0.95, 2: 0.5}, "adopt")
    assert history.standing() == "mixed adopted"
    history.evidence.runs[0].trials.pop()
    assert history.standing() == "open"
