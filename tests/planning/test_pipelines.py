"""Steps, and rechecks, through the command line."""

import shutil

from tests.harness import ACC
from tests.planning.study import TRAIN

NEEDS = {"ckpt": {"from": "TRAIN", "file": "model.pt"}}
CONTROL = ACC | {"min": 0, "role": "control"}


def pipeline(study, size=10, step_seeds=(1, 2), checks=(ACC,)):
    """The step has no checks, and leaves no result."""
    study.write("evaluate.py", TRAIN)
    study.trains("TRAIN", [], step_seeds, params={"size": size})
    study.trains(checks=checks, script="evaluate.py", params={"task": "eval"}, needs=NEEDS)


def test_steps_run_first_and_a_stale_step_makes_its_readers_stale(study):
    pipeline(study)
    assert [trial["claim"] for trial in study.json("run", "C", "--dry-run")["trials"]] == ["TRAIN"] * 2 + [
        "C"
    ] * 2
    study.ara("run", "C")
    assert [name.split()[0] for name in study.trainings()] == ["10", "10", "eval", "eval"]
    study.edit("evaluate.py")
    study.ara("run", "--stale")
    assert sorted(study.trainings()) == ["eval 1", "eval 2"]
    study.edit("train.py")
    assert study.show()["changed"] == ["train.py changed in step ckpt"]
    study.ara("run", "--stale")
    assert len(study.trainings()) == 4
    study.ara("gate", "--strict")


def test_retraining_until_the_evaluation_passes(study):
    pipeline(study, size=6_000_000)
    study.luck({"6000000 2": 0.5})
    study.ara("run", "C", code=1)
    study.luck()
    study.ara("run", "TRAIN")
    assert [seed["value"] for seed in study.json("run", "C", code=1)["claims"][0]["checks"][0]["values"]][
        1
    ] == 0.5

    shutil.rmtree((study.root / "evidence/.large").resolve())
    study.trainings()
    study.ara("run", "C", code=1)
    assert (len(study.trainings()), study.standing()) == (4, "mixed")
    study.edit("train.py")
    study.ara("run", "--stale")


def test_a_step_that_crashes_holds_back_only_its_own_reader(study):
    pipeline(study)
    study.luck({"10 2": "crash"})
    assert "it broke" in study.ara("run", "C", code=3).text
    assert (study.trainings()[2:], study.standing()) == (["eval 1"], "inconclusive")
    study.trains(checks=[ACC], script="evaluate.py", needs={"ckpt": {"from": "TRAIN", "file": "modl.pt"}})
    assert "did you mean model.pt" in study.ara("run", "C", code=2).text


def test_a_draw_is_on_record_before_its_steps_run(study):
    pipeline(study, checks=[ACC, CONTROL])
    study.ara("run", "C")
    study.trainings()
    study.luck({"*": "crash"})
    study.ara("replicate", "C", code=3)
    drawn = sorted(study.trainings())
    study.luck()
    study.ara("replicate", "C")
    assert (sorted(study.trainings()[:3]), study.standing()) == (drawn, "verified")


def test_a_step_with_one_seed_serves_every_seed_and_says_so(study):
    pipeline(study, step_seeds=[7])
    assert "serves every seed" in study.ara("run", "C").text
    assert sorted(study.trainings()) == ["10 7", "eval 1", "eval 2"]


def test_a_recheck_runs_one_seed_of_each_arm_and_may_not_be_tried_twice(study):
    study.trains(matrix={"method": ["ours", "A"]}, seeds=(1, 2, 3), params={"lr": 1})
    study.ara("run", "C")
    assert "not stale" in study.ara("recheck", "C", code=2).text
    study.trainings()
    study.edit("train.py", "print('done')\n")
    study.follow_advice("recheck")
    assert (len(study.trainings()), study.standing()) == (2, "pilot_pass carried")
    study.ara("gate")
    study.ara("gate", "--strict", code=1)
    assert "nothing to run" in study.ara("run", "--stale").text
    study.follow_advice("ara run")
    assert (len(study.trainings()), study.standing()) == (4, "pilot_pass")

    study.edit("train.py", "print('again')\n")
    study.luck({f"1 A {seed}": 0.7 for seed in (1, 2, 3)})
    assert "of method=A gave another acc" in study.ara("recheck", "--stale", code=1).text
    assert "rechecked on this code already" in study.ara("recheck", "C", code=2).text
    study.trainings()
    study.ara("run", "--stale")
    assert [name.split()[1] for name in study.trainings()] == ["A", "A"]

    study.trains(matrix={"method": ["ours", "A"]}, seeds=(1, 2, 3), params={"lr": 2})
    assert "other params or data" in study.ara("recheck", "C", code=2).text


def test_a_recheck_needs_seeds_that_differ(study):
    study.trains(checks=[ACC])
    study.luck({"*": 0.95})
    study.ara("run", "C")
    study.edit("train.py")
    assert "no seeds that differ" in study.ara("recheck", "C", code=2).text


def test_a_cancelled_recheck_keeps_its_seed(project):
    project.claim(checks=[ACC, {"metric": "noise", "min": 0}], seeds=range(8))
    project.ara("run", "C")
    project.edit("probe.py")
    project.scores("hang")
    (first,) = project.json("recheck", "C", "--detach")["runs"][0]["seeds"]
    project.ara("cancel", "C")
    project.scores(0.95)
    (second,) = project.json("recheck", "C")["runs"][0]["seeds"]
    assert (second["seed"], project.standing()) == (first["seed"], "pilot_pass carried")


def test_drawn_seeds_run_again_on_other_data_verify_nothing(study):
    study.write("rows.csv", "1")
    study.trains(checks=[ACC, CONTROL], data=["rows.csv"])
    study.ara("run", "C")
    drawn = [seed["seed"] for seed in study.json("replicate", "C")["runs"][0]["seeds"]]
    assert study.standing() == "verified"
    study.write("rows.csv", "2")
    study.ara("run", "C", "--seeds", ",".join(map(str, [1, 2, *drawn])))
    assert study.standing() == "pilot_pass"
