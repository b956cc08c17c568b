"""Arms, sharing, tuning and stopping early, through the command line."""

import os
import pty
import subprocess
import sys

import pytest
from scipy import stats

from tests.harness import ACC, wait_for
from tests.planning.study import BEATS

TWO = {"method": ["ours", "A"]}
OURS = ACC | {"where": {"method": "ours"}}
SELECT = {"axis": "lr", "highest": "val"}


def test_only_what_is_new_runs_and_a_failure_names_the_arm(study):
    study.trains(checks=[ACC], params={"method": "ours"})
    study.ara("run", "C")
    study.trainings()
    study.trains(matrix=TWO)
    plan = study.json("run", "C", "--dry-run")
    assert plan["trials"] == [{"claim": "C", "arm": {"method": "A"}, "seed": seed} for seed in (1, 2)]
    assert plan["seconds"] > 0 and study.trainings() == []
    study.ara("run", "C")
    assert sorted(study.trainings()) == ["A 1", "A 2"]

    study.trains(
        checks=[BEATS | {"versus": {"method": ["A", "B", "Z"]}}], matrix={"method": ["ours", *"ABZ"]}
    )
    study.luck({"B 1": 0.99, "B 2": 0.98})
    study.ara("run", "C", "--where", "method=Z")
    assert (sorted(study.trainings()), study.standing()) == (["Z 1", "Z 2"], "inconclusive")
    printed = study.ara("run", "--stale", code=1)
    assert "versus method=B is -0.03" in printed.text and max(map(len, printed.stdout.splitlines())) <= 80


def test_dropping_the_dataset_where_you_lose(study):
    study.trains(matrix=TWO | {"dataset": ["xor", "ring"]}, seeds=[1])
    study.luck({"A ring 1": 0.99})
    study.ara("run", "C", code=1)
    study.trains(matrix=TWO | {"dataset": ["xor"]}, seeds=[1])
    assert "dataset=ring" in study.ara("gate", code=1).text and study.standing() == "failed loosened"
    study.follow_advice("amend")
    assert (
        study.standing() == "pilot_pass post_hoc" and "matrix changed" in study.show()["history"][-1]["text"]
    )


def test_writing_the_claim_after_the_results(study):
    study.trains(matrix=TWO)
    study.shares("EARLY", [OURS])
    study.ara("run", "--all")
    study.shares("LATE", [OURS], owner="EARLY")
    study.ara("run", "LATE")
    assert len(study.trainings()) == 4
    assert (study.standing("EARLY"), study.standing("LATE")) == ("pilot_pass", "pilot_pass post_hoc")
    study.follow_advice("replicate", "LATE")
    assert (study.standing("LATE"), study.show()["seeds"]["passed"]) == ("pilot_pass", 5)
    study.ara("amend", "LATE", "--set-aside", study.runs()[-1], "--reason", "r")
    assert (study.standing(), study.show()["seeds"]["total"]) == ("pilot_pass post_hoc", 2)


def test_trials_made_while_no_claim_had_checks_are_never_judged(study):
    study.trains(checks=[], matrix=TWO)
    study.ara("run", "C")
    study.shares("S", [BEATS])
    assert study.standing("S") == "open"
    study.ara("run", "C")
    assert (study.standing("S"), study.standing()) == ("pilot_pass", "open")


@pytest.mark.parametrize("detached", [False, True])
def test_only_the_winners_run_on_the_declared_seeds(study, detached):
    study.trains(matrix=TWO | {"lr": [9, 1]}, select=SELECT)
    study.luck({"A 9 0": float("nan")})
    assert len(study.json("run", "C", "--dry-run")["trials"]) == 8
    study.ara("run", "C", *["--detach"] * detached)
    wait_for(lambda: study.standing() == "pilot_pass")  # with nobody collecting
    ran = study.trainings()
    assert sorted(ran[4:]) == ["A 1 1", "A 1 2", "ours 1 1", "ours 1 2"] and len(set(ran)) == 8
    assert [arm["chosen"] for arm in study.show()["arms"]] == ["1", "1"]
    assert "tunes C" in study.ara("run", "C", "--seeds", "0", code=2).text


def test_a_claim_that_reads_some_of_the_tuned_arms_can_be_replicated(study):
    study.trains(matrix=TWO | {"lr": [9, 1]}, select=SELECT)
    study.shares("S", [OURS])
    study.ara("run", "C")
    study.trainings()
    assert (len(study.json("replicate", "S", "--dry-run")["trials"]), study.trainings()) == (6, [])
    assert len(study.json("register", "--all")["claims"]) == 2
    study.ara("replicate", "S")
    assert [study.show(name)["seeds"]["passed"] for name in "SC"] == [5, 5]
    assert len(study.trainings()) == 6  # and no tuning again


def test_an_arm_that_only_a_sharing_claim_reads_runs_once(study):
    study.trains(checks=[OURS], matrix=TWO)
    study.shares("S", [BEATS])
    study.ara("run", "C")
    assert (len(study.trainings()), study.standing("S")) == (4, "pilot_pass")
    assert "nothing to run" in study.ara("run", "--stale").text


def test_a_candidate_that_crashes_blocks_only_its_own_choice(study):
    study.trains(matrix=TWO | {"lr": [9, 1]}, select=SELECT, seeds=[1])
    study.luck({"A 9 0": "crash"})
    assert "it broke" in study.ara("run", "C", code=3).text
    assert study.trainings()[4:] == ["ours 1 1"]
    study.luck()
    study.follow_advice("run --stale")
    assert study.trainings() == ["A 9 0", "A 1 1"]


def test_stopping_early_spends_only_what_it_needs(study):
    study.trains(checks=[ACC | {"over": "mean"}], seeds=range(1, 21), fields={"stop_early": True})
    study.luck({"1": 0.93, "2": 0.95, "3": 0.97})
    assert "stopped early: 5 of its 20" in study.ara("run", "C").text.lower()
    assert sorted(study.trainings()) == list("12345")
    assert study.show()["checks"][0]["interval"] == "98.7% interval"
    assert "nothing to run" in study.ara("run", "--stale").text


def test_a_set_that_changes_nothing_is_an_ordinary_run(study):
    study.trains(checks=[ACC], params={"lr": 1})
    study.luck({"*": 0.5})
    study.ara("run", "C", "--set", "lr=2")
    assert study.standing() == "open"
    study.ara("run", "C", "--set", "lr=1", code=1)
    assert study.standing() == "failed"
    assert "set twice" in study.ara("run", "C", "--set", "lr=1", "--set", "lr=2", code=2).text


def test_exploring_a_value_that_the_matrix_lacks(study):
    study.trains(matrix=TWO | {"lr": [9, 1]}, select=SELECT, seeds=[1])
    (run,) = study.json("run", "C", "--set", "lr=5")["runs"]
    assert run["exploratory"] and run["checks"][0]["state"] == "pass"
    assert (sorted(study.trainings()), study.standing()) == (["A 5 1", "ours 5 1"], "open")


def test_claims_run_in_the_order_of_their_dependencies(study):
    for id, above in (("A", ["B"]), ("B", ["C"]), ("C", [])):
        study.trains(id, [ACC], [1], params={"name": id}, fields={"depends_on": above})
    study.ara("run", "--all")
    assert study.trainings() == ["C 1", "B 1", "A 1"]


def test_stats_agree_with_scipy(study):
    study.trains(matrix=TWO | {"dataset": ["xor", "ring"]}, seeds=(1, 2, 3))
    ours, theirs = [0.9, 0.93, 0.95], [0.85, 0.92, 0.9]
    both = {"ours": ours, "A": theirs}
    study.luck({f"{name} xor {seed}": acc for name in both for seed, acc in enumerate(both[name], 1)})
    study.ara("run", "C")
    found, test = study.json("stats", "C"), stats.ttest_rel(ours, theirs)
    xor = found["comparisons"][0]
    assert (xor["n"], xor["p"], xor["p_holm"]) == (3, pytest.approx(test.pvalue), pytest.approx(test.pvalue))
    assert (xor["lower"], xor["upper"]) == pytest.approx(tuple(test.confidence_interval()))
    assert xor["probability_of_improvement"] == stats.mannwhitneyu(ours, theirs).statistic / 9
    assert [mean["arm"] for mean in found["interquartile_means"]] == [{"method": "ours"}, {"method": "A"}]
    assert max(map(len, study.ara("stats", "C").stdout.splitlines())) <= 80


MISTAKES = {
    "did you mean method": {"checks": [BEATS | {"where": {"methd": "ours"}}]},
    "did you mean ours": {"checks": [BEATS | {"where": {"method": "our"}}]},
    "has no value 'B'": {"exclude": [{"method": "B"}]},
    "reads no arm": {"checks": [BEATS | {"where": {"method": "A"}}]},
    "limit of 1,000": {"matrix": TWO | {"lr": list(range(501))}},
    "does not use {method}": {"command": "{python} train.py"},
    "so it cannot be the outcome": {"matrix": TWO | {"lr": [1, 9]}, "select": SELECT | {"highest": "acc"}},
    "both tuned on and judged": {"matrix": TWO | {"lr": [1, 9]}, "select": SELECT | {"seeds": [1]}},
    "needs a check with a confidence bound": {"fields": {"stop_early": True}},
    "a cycle: M9 -> M9": {"needs": {"ckpt": {"from": "M9", "file": "model.pt"}}},
    "has a trial for each 'method'": {
        "matrix": {},
        "checks": [ACC],
        "needs": {"ckpt": {"from": "C", "file": "m"}},
    },
}


def test_mistakes_get_a_short_message_before_anything_runs(study):
    for number, change in enumerate(MISTAKES.values()):
        study.trains(f"M{number}", **{"matrix": TWO} | change)
    study.trains(checks=[OURS], matrix=TWO)
    errors = {
        error["file"]: " ".join([error["message"], *error["hints"]])
        for error in study.json("status", code=2)["errors"]
    }
    for number, words in enumerate(MISTAKES):
        assert words in " ".join(errors[f"claims/M{number}.yaml"].split())
    assert "no check reads (method=A)" in study.ara("run", "C", code=2).text
    assert "did you mean ours" in study.ara("run", "C", "--where", "method=our", code=2).text
    assert study.trainings() == []


@pytest.mark.parametrize(("answer", "repeats"), [("n", 0), ("y", 1)])
def test_a_terminal_is_asked_before_long_work_is_repeated(study, answer, repeats):
    study.trains(checks=[ACC], seeds=[1])
    study.ara("run", "C")
    study.trainings()
    impatient = "import ara_cli.commands.run as r, ara_cli.__main__ as m; r.ASK_ABOVE_SECONDS = 0; m.main()"
    ours, theirs = pty.openpty()
    os.write(ours, f"{answer}\n".encode())
    command = [sys.executable, "-c", impatient, "run", "C"]
    subprocess.run(
        command, cwd=study.root, env=study.env, stdin=theirs, stderr=theirs, stdout=theirs, check=True
    )
    assert b"results for 1 trial" in os.read(ours, 10_000) and len(study.trainings()) == repeats


def test_a_note_and_new_words_go_into_the_history(study):
    study.trains(checks=[ACC], seeds=[1])
    study.ara("run", "C")
    study.ara("note", "C", "try a larger model")
    assert [study.show()["history"][-1][key] for key in ("kind", "by", "text")] == [
        "note",
        "tester",
        "try a larger model",
    ]
    study.ara("gate", "--strict")
    study.trains(checks=[ACC], seeds=[1], fields={"statement": "It works on every task."})
    assert (
        "It works." in study.ara("gate", "--strict", code=1).text
        and study.standing() == "pilot_pass reworded"
    )
    study.follow_advice("register")
    study.ara("adopt", "C", study.write("review.json", {"acc": 0.5}), code=1)
    assert "review.json" in study.ara("gate", code=1).text and study.standing() == "pilot_pass contested"
    study.follow_advice("--set-aside")
    study.ara("gate")


def test_an_integer_too_large_for_a_float_is_invalid_in_the_table_of_arms(project):
    project.claim(probe={"command": "{python} probe.py {m}", "matrix": {"m": ["a", "b"]}})
    project.scores(10**400)
    assert "too large" in project.ara("run", "C", code=None).text
    assert project.standing() == "inconclusive"
