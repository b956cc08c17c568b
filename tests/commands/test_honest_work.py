"""Honest work is never a chore: each of these takes at most two commands, which ara suggests itself."""

import shutil

from tests.harness import ACC, PROBE, VARIES, wait_for


def test_mend_a_bug_and_rerun(project):
    project.claim()
    project.scores(0.5)
    project.ara("run", "C", code=1)
    project.edit("probe.py")
    project.scores(0.95)
    project.follow_advice("run --stale")
    project.ara("gate", "--strict")


def test_mend_a_mistyped_bound_then_clear_it_by_replication(project):
    control = {"metric": "base", "max": 0.5, "role": "control"}
    project.claim(checks=[{**ACC, "min": 9}, control, VARIES])
    project.ara("run", "C", code=1)
    project.claim(checks=[ACC, control, VARIES])
    project.follow_advice("amend")
    assert project.standing() == "pilot_pass post_hoc"
    project.ara("gate")
    project.ara("gate", "--strict", code=1)
    project.follow_advice("replicate")
    assert project.standing() == "verified"
    project.edit("probe.py")
    project.ara("run", "--stale")
    assert project.standing() == "pilot_pass"


def test_mend_two_mistyped_metrics_while_reordering_them(project):
    control = {"metric": "base", "max": 0.5, "role": "control"}
    project.claim(checks=[{**ACC, "metric": "ac"}, {**control, "metric": "bsae"}])
    project.ara("run", "C", code=3)
    project.claim(checks=[control, ACC])
    assert project.standing() == "pilot_pass"


def test_lower_the_pass_rate_when_there_were_only_crashes(project):
    project.claim()
    project.scores("crash")
    project.ara("run", "C", code=3)
    project.edit("probe.py")
    project.scores(0.95)
    project.claim(min_pass_rate=0.5)
    project.ara("run", "C")


def test_change_a_bound_that_nothing_failed(project):
    project.claim(checks=[{**ACC, "min": 0.99}])
    project.ara("register")
    project.claim()
    project.ara("register")
    project.ara("run", "C")
    for bound, standing in ((0.96, "failed"), (0.5, "pilot_pass")):
        project.claim(checks=[{**ACC, "name": "renamed", "min": bound}])
        assert project.standing() == standing


def test_keep_a_negative_result_with_ci_green(project):
    project.claim()
    project.scores(0.5)
    assert "write `expect: failed`" in project.ara("run", "C", code=1).text
    project.claim(expect="failed")
    project.ara("gate", "--strict")


def test_undo_an_edit(project):
    project.claim()
    project.ara("run", "C")
    project.edit("probe.py")
    project.scores(0.5)
    project.ara("run", "C", code=1)
    project.write("probe.py", PROBE)
    project.ara("gate", "--strict")


def test_edit_a_module_that_fifty_claims_import(project):
    project.write("probe.py", "import shared\n" + PROBE)
    project.write("shared.py", "x=1\n")
    for number in range(50):
        project.claim(f"C{number}", seeds=[1])
    project.ara("run", "--all")
    project.write("shared.py", "x = 1  # reformatted\n")
    project.ara("gate", "--strict")
    project.write("shared.py", "x = 2\n")
    assert 'ara freeze --stale --reason "WHY"' in project.ara("gate", code=1).text
    project.ara("freeze", "--stale", "--reason", "refactored")
    project.edit("shared.py")
    assert "50 frozen" in project.ara("gate").text
    assert "nothing to run" in project.ara("run", "--stale").text
    project.ara("gate", "--strict", code=1)
    project.edit("probe.py")
    assert project.standing("C7") == "pilot_pass stale"


def test_rerun_a_seed_that_was_preempted(project):
    project.claim()
    project.write(
        "probe.py", PROBE.replace('raise RuntimeError("the probe broke")', "os.kill(os.getpid(), 9)")
    )
    project.scores(0.95, s2="crash")
    project.ara("run", "C", code=3)
    project.scores(0.95)
    assert "1 seed" in project.follow_advice("run --stale").stderr
    project.ara("gate", "--strict")


def test_set_aside_a_run_from_a_faulty_gpu(project):
    project.claim()
    project.scores(float("nan"))
    project.ara("run", "C", code=3)
    project.scores(0.95)
    project.follow_advice("--set-aside")
    project.follow_advice("run")
    assert project.standing() == "pilot_pass post_hoc"
    assert len(project.evidence("C/*/seed-*/summary.json")) == 4


def test_cherry_pick_one_run(project):
    project.claim()
    project.commit()
    project.git("checkout", "-qb", "side")
    for _ in range(2):
        project.ara("run", "C")
        second = project.commit()
    project.git("checkout", "-q", "main")
    project.git("cherry-pick", second)
    assert project.standing() == "inconclusive tampered"
    project.follow_advice("--set-aside")
    project.ara("gate")


def test_start_a_rerun_and_cancel_it(project):
    project.claim()
    project.ara("run", "C")
    project.scores("hang")
    assert "ara cancel" in project.ara("run", "C", "--seeds", "1,9", "--detach").text
    wait_for(lambda: "starts" in project.ara("logs", "C").stdout)
    project.commit()
    project.clone().ara("gate", "--strict")
    project.ara("cancel", "C")
    project.ara("gate", "--strict")


def test_gate_in_a_clone_that_lacks_the_dataset(project):
    project.write("data/train.txt", "rows")
    project.write(".gitignore", "data/\n")
    project.claim(probe={"command": "{python} probe.py data/train.txt", "data": ["data"]})
    project.ara("run", "C")
    project.commit()
    clone = project.clone()
    clone.ara("gate", "--strict")
    assert "not compared" in clone.ara("show", "C").text.lower()


def test_rerun_on_mended_data_and_gate_elsewhere(project):
    project.write("data/train.txt", "corrupt")
    project.claim(probe={"data": ["data"]})
    project.scores(0.5)
    project.ara("run", "C", code=1)
    project.write("data/train.txt", "mended")
    assert project.show()["changed"] == ["data data changed"]
    project.scores(0.95)
    project.follow_advice("run --stale")
    shutil.rmtree(project.root / "data")
    project.ara("gate", "--strict")


def test_a_rerun_half_done_leaves_the_old_evidence_standing(project):
    project.claim()
    project.ara("run", "C")
    project.edit("probe.py")
    project.ara("run", "C", "--seeds", "1")
    assert project.standing() == "pilot_pass stale"
    assert [seed["seed"] for seed in project.json("run", "--stale")["runs"][0]["seeds"]] == [2]
    assert project.standing() == "pilot_pass"


def test_point_at_the_file_that_the_script_really_writes(project):
    project.write("probe.py", PROBE.replace("summary.json", "metrics.json"))
    project.claim()
    assert "set probe.result to {out}/metrics.json" in project.ara("run", "C", code=3).text
    project.claim(probe={"result": "{out}/metrics.json"})
    project.ara("run", "C")


def test_mend_a_bug_and_rename_the_result_but_not_switch_to_a_better_file(project):
    project.write(
        "probe.py", PROBE + 'json.dump({"acc": 1}, open(os.environ["ARA_OUT"] + "/train.json", "w"))\n'
    )
    project.claim(seeds=[1])
    project.scores(0.5)
    project.ara("run", "C", code=1)
    project.claim(seeds=[1], probe={"result": "{out}/train.json"})
    assert project.standing() == "failed loosened"
    project.write("probe.py", PROBE.replace("summary.json", "test.json"))
    project.claim(seeds=[1], probe={"result": "{out}/test.json"})
    project.scores(0.95)
    project.ara("run", "C")
