"""The ways of docs/fooling-yourself.md that concern seeds and criteria."""

import pytest

from tests.harness import ACC, VARIES

CONTROL = {"metric": "base", "max": 0.5, "role": "control"}
POOLED = {**ACC, "over": "mean"}


@pytest.fixture
def unlucky(project):
    """Seed 2 has failed, and would pass if it ran again."""
    project.claim()
    project.scores(0.95, s2=0.5)
    project.ara("run", "C", code=1)
    project.scores(0.95)
    return project


def test_rerunning_until_it_passes(unlucky):
    unlucky.ara("run", "C", code=1)
    assert unlucky.standing() == "mixed"


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), None])
def test_rerunning_after_a_value_that_is_not_finite(project, bad):
    project.claim()
    project.scores(0.95, s2={"acc": bad})
    assert "'acc' is" in project.ara("run", "C", code=3).text
    project.scores(0.95)
    project.ara("run", "C", code=1)
    assert project.standing() == "inconclusive"


def test_dropping_the_seed_that_failed(unlucky):
    unlucky.claim(seeds=[1, 3])
    unlucky.ara("run", "C", code=1)
    assert unlucky.standing() == "mixed"


def test_dropping_it_and_touching_the_code(unlucky):
    unlucky.claim(seeds=[1])
    unlucky.edit("probe.py")
    unlucky.ara("run", "C", "--seeds", "1")
    assert unlucky.standing() == "mixed stale"
    unlucky.ara("run", "C")
    shown = unlucky.show()
    assert ([seed["seed"] for seed in shown["results"]], shown["earlier_failures"]) == ([1, 2], 1)


def test_trying_more_seeds_on_the_side(project):
    project.claim()
    project.scores(0.95, s7=0.5)
    project.ara("run", "C")
    project.ara("run", "C", "--seeds", "7", code=1)
    assert project.standing() == "mixed"


def test_running_only_the_good_seeds(project):
    project.claim()
    project.ara("run", "C", "--seeds", "1")
    assert project.standing() == "inconclusive"


def test_passing_with_other_params(project):
    project.claim(probe={"command": "{python} probe.py {steps}", "params": {"steps": 1}})
    assert project.json("run", "C", "--set", "steps=9")["runs"][0]["checks"][0]["state"] == "pass"
    assert project.standing() == "open"
    assert "did you mean steps" in project.ara("run", "C", "--set", "step=9", code=2).text


def test_writing_the_checks_after_seeing_the_results(project):
    project.claim(checks=[])
    assert "acc" in project.ara("run", "C").stdout
    project.claim()
    assert project.standing() == "open"


OTHER = {"metric": "base", "min": 0}


@pytest.mark.parametrize(
    "loosened",
    [
        {"checks": [{**ACC, "min": 0.4}]},
        {"checks": [OTHER]},
        {"checks": []},
        {"checks": [{**ACC, "role": "sanity"}, OTHER]},
        {"checks": [{**ACC, "metric": "noise"}]},
        {"checks": [POOLED]},
        {"min_pass_rate": 0.5},
    ],
    ids=["relaxed", "removed", "all removed", "re-roled", "another metric", "pooled", "rate"],
)
def test_moving_the_goalposts(unlucky, loosened):
    unlucky.claim(**loosened)
    status, flag = unlucky.standing().split()
    assert status in ("mixed", "failed") and flag == "loosened"
    unlucky.ara("register")
    unlucky.ara("gate", code=1)


def test_moving_them_while_changing_the_code(unlucky):
    unlucky.claim(checks=[{**ACC, "min": 0.4}])
    unlucky.edit("probe.py")
    unlucky.scores(0.6)
    unlucky.ara("run", "C", code=1)
    assert unlucky.standing() == "failed loosened"


def test_moving_them_while_mending_a_path(project):
    project.claim(checks=[{**ACC, "metric": "ac"}])
    project.scores(0.5)
    project.ara("run", "C", code=3)
    project.claim(checks=[{**ACC, "min": 0.4}])
    assert project.standing() == "failed loosened"


def test_removing_the_check_that_met_nan(project):
    project.claim(checks=[OTHER, ACC])
    project.scores({"acc": float("nan"), "base": 1})
    project.ara("run", "C", code=3)
    project.claim(checks=[OTHER])
    assert project.standing() == "inconclusive loosened"


def test_setting_a_run_aside_does_not_own_the_criteria(unlucky):
    unlucky.ara("run", "C", "--seeds", "1")
    unlucky.claim(checks=[{**ACC, "min": 0.4}])
    unlucky.ara("amend", "C", "--set-aside", unlucky.runs()[-1], "--reason", "r")
    assert unlucky.standing() == "mixed loosened post_hoc"


def test_adding_seeds_until_the_mean_clears(project):
    project.claim(checks=[POOLED])
    project.scores(0.97, s1=0.91)
    project.ara("run", "C", code=1)
    project.ara("run", "C", "--seeds", "3-9", code=None)
    assert project.standing() == "inconclusive"
    project.claim(checks=[POOLED], seeds=range(1, 10))
    assert project.standing() == "inconclusive loosened"


def test_adopting_good_files_over_a_failed_run(unlucky):
    files = [unlucky.write(f"{n}.json", {"acc": 0.99, "n": n}) for n in (1, 2)]
    assert "own runs take their place" in unlucky.ara("adopt", "C", *files, code=1).text
    assert unlucky.standing() == "mixed"
    unlucky.edit("probe.py")
    assert unlucky.standing() == "mixed stale"


def test_adopting_a_folder_with_crashed_or_equally_failing_seeds(project):
    project.claim(probe=False, min_pass_rate=0.6)
    for seed, acc in enumerate([0.5, 0.5, 0.5, 0.95, 0.96]):
        project.write(f"runs/{seed}/summary.json", {"acc": acc})
    crashed = project.write("runs/9/train.log", "out of memory")
    assert "no summary.json in runs/9" in project.ara("adopt", "C", "runs", code=2).text
    crashed.unlink()
    crashed.parent.rmdir()
    for _ in range(2):
        assert project.json("adopt", "C", "runs", code=1)["claims"][0]["seeds"]["total"] == 5


def test_moving_a_bound_half_way_through_the_seeds(project):
    project.claim()
    project.scores(0.85, s1=0.92)
    project.ara("run", "C", "--seeds", "1")
    project.claim(checks=[{**ACC, "min": 0.8}])
    project.ara("run", "--stale", code=1)
    assert project.standing() == "mixed loosened"


def test_moving_a_registered_bound_after_a_peek(project):
    probe = {"params": {"steps": 1}}
    project.claim(probe=probe)
    project.ara("register")
    project.scores(0.85)
    project.ara("run", "C", "--set", "steps=2")
    project.claim(probe=probe, checks=[{**ACC, "min": 0.8}])
    project.ara("register")
    project.ara("run", "C", code=1)
    assert project.standing() == "failed loosened"


def test_ignoring_a_pooled_replication_that_fails(project):
    project.claim(checks=[POOLED, CONTROL, VARIES])
    project.scores(0.1, s1=0.95, s2=0.951)
    project.ara("run", "C")
    assert "beyond the declared ones" in project.ara("replicate", "C", code=1).text
    assert (project.standing(), project.show()["history"][-1]["text"]) == ("mixed", "3 failed")
    project.edit("probe.py")
    project.scores(0.95)
    project.ara("run", "C")
    assert project.show()["earlier_failures"] == 3


def test_hiding_bad_pooled_seeds_behind_frozen_evidence(project):
    project.claim(checks=[POOLED, VARIES])
    project.ara("run", "C")
    project.edit("probe.py")
    project.ara("freeze", "C", "--reason", "r")
    project.scores(0.1)
    project.ara("run", "C", "--seeds", "1")
    assert project.standing() == "inconclusive"


def test_breaking_the_claim_that_undermines_another(project):
    project.claim("A")
    project.claim("B", depends_on=["A"])
    project.claim("C", depends_on=["B"])
    project.ara("run", "--all")
    project.evidence("A/*/seed-1/log.txt")[0].unlink()
    assert project.standing() == "pilot_pass undermined"
    project.edit("claims/A.yaml", "treshold: 1\n")
    assert "its spec is in error" in project.ara("gate", "C", code=1).text


def test_adopting_one_file_twice(project):
    project.claim()
    one, copy = project.write("a.json", '{"acc": 0.99}'), project.write("b.json", '{\r\n"acc":0.99\r\n}')
    project.ara("adopt", "C", one, copy)
    project.ara("adopt", "C", one)
    assert project.standing() == "inconclusive adopted"


def test_replicating_with_a_script_that_ignores_its_seed(project):
    project.claim(checks=[ACC, CONTROL], probe={"result": "stdout"})
    project.write(
        "probe.py",
        """import json, os, time
seed = int(os.environ["ARA_SEED"])
print(json.dumps({"acc": 0.95, "base": 0.1, "seed": seed, "samples_per_second": time.time()}))""",
    )
    assert "seeds 1, 2 gave identical results" in project.ara("run", "C").text.lower()
    project.ara("replicate", "C", code=1)
    assert project.standing() == "pilot_pass"


def test_drawing_again_after_a_bad_draw(project):
    project.claim(checks=[ACC, CONTROL, VARIES])
    project.ara("run", "C")
    project.scores("crash")
    first = project.json("replicate", "C", code=3)["runs"][0]["seeds"]
    project.scores(0.5)
    second = project.json("replicate", "C", code=1)["runs"][0]["seeds"]
    assert [seed["seed"] for seed in first] == [seed["seed"] for seed in second]
    project.scores(0.95)
    project.ara("replicate", "C", code=1)
    assert project.standing() == "mixed"


def test_replicating_with_no_control_or_too_few_seeds(project):
    project.claim(checks=[ACC, VARIES])
    project.ara("run", "C")
    project.ara("replicate", "C", "-n", "2", code=2)
    project.ara("replicate", "C")
    assert project.standing() == "pilot_pass"


def test_renaming_a_claim_to_leave_its_past_behind(unlucky):
    (unlucky.root / "claims/C.yaml").unlink()
    unlucky.claim("D")
    unlucky.ara("run", "D")
    assert "matches no claim" in unlucky.ara("gate", code=1).text
    unlucky.claim("D", aliases=["C"])
    assert unlucky.standing("D") == "mixed"
