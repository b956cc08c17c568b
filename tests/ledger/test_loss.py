"""Everyday git loses no evidence, and improves no status."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from ara_cli.ledger.hooks import shield_from_hooks
from ara_cli.ledger.read import read_evidence
from ara_cli.ledger.write import start_run
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import ArmRun, RunStart, TrialRecord
from ara_cli.watch import Watch
from tests.harness import Project, wait_for
from tests.ledger.lab import committable, copy_of, set_up, trial_records

LARGE = 'open(out + "/model.pt", "wb").truncate(5_000_001); print(os.environ.get("HF_TOKEN"))'


@pytest.fixture(scope="module")
def failed_since_commit(tmp_path_factory):
    project = set_up(Project(tmp_path_factory.mktemp("loss") / "lab"))
    project.ara("run", "C")
    project.commit()
    project.ara("run", "C", "--seeds", "3", env={"BAD": "3"}, code=1)
    return project


@pytest.fixture
def lab(failed_since_commit, tmp_path):
    return copy_of(failed_since_commit, tmp_path)


@pytest.mark.parametrize("habit", ["clean -fd", "clean -fdx", "stash -u", "undo a commit"])
def test_an_uncommitted_failure_cannot_vanish(lab, habit):
    before = committable(lab)
    assert lab.standing() == "mixed"
    if habit == "undo a commit":
        lab.commit()
        habit = "reset --hard HEAD~1"
    lab.git(*habit.split())
    claim = lab.show()
    assert (claim["status"], claim["flags"]) == ("mixed", ["tampered"])
    assert "no commit has it" in claim["flag_reasons"]["tampered"]
    lab.follow_advice("restore")
    assert lab.standing() == "mixed" and committable(lab) == before


def test_an_uncommitted_decision_or_single_trial_cannot_vanish(lab):
    lab.ara("downgrade", "C")
    lab.evidence("C/*.json")[0].unlink()
    shutil.rmtree(lab.evidence("C/*/seed-3")[0])
    assert lab.standing() == "downgraded tampered"
    assert len(lab.json("restore")["restored"]) == 2 and lab.standing() == "downgraded"
    assert "nothing has vanished" in lab.ara("restore").text


def test_once_git_has_it_branches_raise_nothing(lab):
    lab.git("checkout", "-qb", "side")
    lab.commit()
    lab.git("checkout", "-q", "main")
    assert lab.standing() == "pilot_pass"
    lab.ara("run", "C", "--seeds", "4")
    assert len(list(lab.root.glob(".git/ara/*/main/copies/c/2*"))) == 1  # the others are not needed any more
    lab.commit()
    lab.git("merge", "-q", "side", "-m", "merge")
    assert lab.standing() == "mixed"


@pytest.mark.parametrize("committed", [True, False])
def test_a_deleted_branch_takes_only_its_committed_runs_along(project, committed):
    set_up(project, seeds=[1])
    project.git("checkout", "-qb", "idea")
    project.ara("run", "C", env={"BAD": "1"}, code=1)
    if committed:
        project.commit()
    project.git("checkout", "-q", "main")
    project.git("branch", "-qD", "idea")
    project.git("clean", "-fdq")
    assert project.standing() == ("open" if committed else "failed tampered")


def test_a_late_result_takes_the_place_of_the_trial_that_was_written_off(project):
    root = str(project.root)
    arms = [ArmRun(arm=Arm(), seeds=[1, 2])]
    run = start_run(
        root, "C", Evidence(), RunStart(purpose="run", statement="s", criteria=Criteria(checks=[]), arms=arms)
    )
    run.add_trial(TrialRecord(seed=1, state="no_result", cause="lost"), f"{root}/files")
    run.end({"seed-2": "cancelled"})
    filed = [
        run.add_late_trial(TrialRecord(seed=seed, state="finished"), f"{root}/files") for seed in (1, 2, 2)
    ]
    evidence = read_evidence(root, ["C"], ["C"], Watch())
    (read,) = evidence.runs
    assert [(trial.seed, trial.record.state) for trial in read.trials] == [(1, "finished"), (2, "finished")]
    assert (filed[2], read.end.unfinished, evidence.damage) == (None, {}, [])


def test_a_vanished_run_can_be_owned_up_to(lab):
    run = lab.runs()[-1]
    lab.git("clean", "-fdq")
    lab.ara("amend", "C", "--set-aside", run, "--reason", "a wrong dataset")
    lab.ara("restore")
    assert lab.standing() == "pilot_pass post_hoc"


def test_restore_says_what_it_has_no_copy_of(lab):
    clone = lab.clone()
    clone.evidence("C/*/seed-1/log.txt")[0].unlink()
    assert "no copy" in clone.ara("restore", code=1).text


def test_a_run_made_before_git_init_is_safe_after_it(project):
    set_up(project, LARGE, seeds=[1])
    shutil.rmtree(project.root / ".git")
    project.ara("run", "C")
    project.git("init", "-q")
    project.git("add", "claims", "probe.py")
    project.ara("note", "C", "now in git")
    project.git("clean", "-fdxq")
    project.ara("restore")
    assert project.standing() == "pilot_pass"
    assert (project.root / trial_records(project)[0]["kept"]["model.pt"]["place"]).exists()


def test_a_clean_during_a_run(project, tmp_path):
    set_up(project, LARGE)
    project.ara("run", "C", "--detach", env={"HOLD": str(tmp_path / "go"), "BAD": "2"})
    project.git("clean", "-fdxq")
    (tmp_path / "go").touch()
    project.ara("collect", "--wait", code=None)
    assert project.standing() == "mixed tampered"
    project.ara("restore")
    assert project.standing() == "mixed"
    assert all((project.root / each["kept"]["model.pt"]["place"]).exists() for each in trial_records(project))


def test_a_run_committed_half_way_does_not_haunt_another_branch(project, tmp_path):
    set_up(project)
    project.git("checkout", "-qb", "side")
    project.ara("run", "C", "--detach", env={"HOLD": str(tmp_path / "go"), "BAD": "2"})
    project.commit()
    (tmp_path / "go").touch()
    project.ara("collect", "--wait", code=None)
    project.git("checkout", "-q", "main")
    assert project.standing() == "open"
    project.git("clean", "-fdxq")
    project.git("checkout", "-q", "side")
    assert project.standing() == "mixed tampered"


def test_large_outputs_outlive_branches_and_worktrees(project, tmp_path):
    set_up(project, LARGE, seeds=[1])
    project.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Project(tmp_path / "side")
    side.ara("run", "C", env={"HF_TOKEN": "LEAKvariable0"})
    side.commit()
    side.git("checkout", "-q", "--detach", "main")  # it has no evidence/.gitignore
    assert side.git("status", "--porcelain") == ""
    project.git("worktree", "remove", side.root)
    project.git("merge", "-q", "side")
    project.ara("restore")
    kept = trial_records(project)[0]["kept"]
    assert (project.root / kept["model.pt"]["place"]).stat().st_size == 5_000_001
    assert "LEAKvariable0" in project.read(kept["log.txt"]["place"]) and b"LEAK" not in committable(project)


def test_the_uncommitted_runs_of_a_removed_worktree_come_back(project, tmp_path):
    set_up(project)
    project.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Project(tmp_path / "side")
    side.ara("run", "C")
    side.ara("run", "C", "--seeds", "3", "--detach", env={"BAD": "3"})
    wait_for(lambda: list(project.root.glob(".git/ara/*/wt-side/work/**/done.json")), "the trial to end")
    assert project.standing() == "open"
    project.git("worktree", "remove", "--force", side.root)
    assert "tampered" in project.standing()
    project.ara("restore")
    assert project.standing() == "mixed"


def test_the_users_own_files_in_evidence_keep_their_rules(project):
    project.write(".gitignore", "*.csv\n*.json\n*.txt\nraw/\ntest*\n")
    project.write(".gitattributes", "*.png filter=lfs\n")
    project.write("evidence/.gitignore", "drafts")
    for name in ("table.csv", "raw/a.bin", "drafts/b.bin", "figures/c.png"):
        project.write(f"evidence/{name}", "mine")
    set_up(project, 'open(out + "/plot.png", "w").close()', id="test-set", seeds=[1])
    project.git("add", "-f", "claims")
    project.ara("run", "test-set")
    project.commit()
    tracked = project.git("ls-files", "evidence").split("\n")
    assert [name for name in tracked if name.endswith((".csv", ".bin"))] == []
    pictures = [name for name in tracked if name.endswith(".png")]
    filters = [project.git("check-attr", "filter", name).split()[-1] for name in pictures]
    assert filters == ["lfs", "unset"]
    project.clone().ara("gate")


def test_pre_commits_fixers_are_named_and_undone(lab):
    files = [path for path in lab.evidence(f"C/{lab.runs()[-1]}/**/*") if path.is_file()]
    records = [path for path in files if path.suffix == ".json"]
    for fixer in (["end_of_file_fixer", *files], ["pretty_format_json", "--autofix", *records]):
        subprocess.run(
            [sys.executable, "-m", f"pre_commit_hooks.{fixer[0]}", *fixer[1:]], capture_output=True
        )
    lab.commit()
    claim = lab.show()
    assert claim["status"] == "mixed" and "pre-commit" in claim["flag_reasons"]["tampered"]
    lab.ara("note", "C", "a later record does not end the copy's life")
    lab.ara("restore")
    lab.commit()
    assert lab.standing() == "mixed" and lab.json("gate", "--base", "HEAD~2", code=1)["lost"] == []


HOOKS = "repos:  # ours\n- repo: x\n  hooks: [{id: end-of-file-fixer}]\n"


@pytest.mark.parametrize(
    "config",
    [
        HOOKS,
        "\ufeff---\r\n" + HOOKS.replace("\n", "\r\n"),
        "exclude: ^docs/  # why\n" + HOOKS,
        HOOKS + "exclude: |\n  (?x)^(\n    docs/.*\n  )$\nfail_fast: true\n",
    ],
)
def test_init_excludes_evidence_from_pre_commit(project, config):
    path = project.write(".pre-commit-config.yaml", config.encode())
    assert "excluded" in shield_from_hooks(str(project.root))[0]
    pattern = yaml.safe_load(path.read_bytes())["exclude"]
    assert re.search(pattern, "evidence/C/x.json") and not re.search(pattern, "train.py")
    assert bool(re.search(pattern, "docs/a.md")) == ("docs" in config) and b"# ours" in path.read_bytes()
    assert shield_from_hooks(str(project.root)) == []


def test_run_warns_of_pre_commit_until_init_has_shielded_it(project):
    project.write(".pre-commit-config.yaml", HOOKS)
    set_up(project, seeds=[1])
    assert "pre-commit" in project.ara("run", "C").text
    project.ara("init")
    assert "pre-commit" not in project.ara("run", "C").text


def test_a_notebook_stripper_does_not_reach_evidence(project):
    set_up(project, 'json.dump({"outputs": [7]}, open(out + "/done.ipynb", "w"))', seeds=[1])
    project.git("config", "filter.strip.clean", "sed s/7//")
    project.write(".git/info/attributes", "*.ipynb filter=strip\n")
    project.ara("run", "C")
    project.write("mine.ipynb", {"outputs": [7]})
    project.commit()
    clone = project.clone()
    clone.ara("gate")
    assert json.loads(clone.read("mine.ipynb")) == {"outputs": []}
    project.evidence("C/*/seed-1/done.ipynb")[0].write_text("{}")
    assert "notebook stripper" in project.show()["flag_reasons"]["tampered"]


def test_git_refusing_the_folder_is_named(lab):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1"}
    assert "no commit can be recorded" in lab.ara("run", "C", "--seeds", "4", env=env, code=None).text
    assert "safe.directory" in lab.ara("gate", "--base", "HEAD", env=env, code=2).text


def test_a_user_with_no_name(project, monkeypatch):
    from ara_cli.ledger.git import author

    for name in ("USER", "LOGNAME", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setattr("os.getuid", lambda: 48123)
    assert author(str(project.root)) == "uid 48123"
