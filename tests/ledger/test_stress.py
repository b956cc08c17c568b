"""Runs, mixed at random with what people do to a checkout. ARA_STRESS=1 gives the full counts."""

import itertools
import os
import random
import shutil
import time

import pytest

from tests.harness import Project, wait_for
from tests.ledger.lab import set_up, trial_records

FULL = bool(os.environ.get("ARA_STRESS"))
ROUNDS = 3 if FULL else 1  # each has every habit once


class Researcher:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.folder = folder
        self.lab = set_up(Project(folder / "lab"))
        self.lab.git("branch", "before-any-evidence")
        (folder / "finished").mkdir()
        self.seeds = itertools.count(3)
        self.names = itertools.count()
        self.failures_seen = set()
        self.lab.ara("run", "C")

    def start_run(self, where, *args):
        """Each has one seed that passes and one that fails."""
        good, bad = next(self.seeds), next(self.seeds)
        env = {"BAD": str(bad), "LEFT": str(self.folder / "finished")}
        return where.start("run", "C", "--seeds", f"{good},{bad}", *args, env=env)

    def run(self, where=None, *args):
        _, errors = self.start_run(where or self.lab, *args).communicate()
        assert "Traceback" not in errors, errors

    def look(self):
        claim = self.lab.show()
        failures = {each["seed"] for each in claim["results"] if each["verdict"] == "failed"}
        assert failures >= self.failures_seen, claim
        assert claim["status"] == "mixed" or not failures, claim
        self.failures_seen = failures
        return claim

    def mend(self):
        self.lab.ara("restore")
        self.lab.ara("collect", "--wait", code=None)
        assert self.look()["flags"] == []

    def clean(self):
        self.run(self.lab, "--detach")
        self.look()
        self.lab.git("clean", "-q", self.random.choice(["-fd", "-fdx"]))

    def stash(self):
        self.run()
        self.look()
        self.lab.git("stash", "-q", self.random.choice(["-u", "--all"]))
        assert "tampered" in self.look()["flags"]
        # `--all` took the cache too, and git will not overwrite the new one
        shutil.rmtree(self.lab.root / ".ara")
        self.lab.git("stash", self.random.choice(["pop", "drop"]))

    def checkout(self):
        self.run(self.lab, "--detach")
        self.lab.commit()
        self.lab.git("checkout", "-q", "before-any-evidence")
        assert self.lab.standing() == "open"
        self.lab.git("clean", "-fdxq")
        self.lab.git("checkout", "-q", "main")

    def rebase(self):
        self.lab.commit()
        branch = f"topic-{next(self.names)}"
        self.lab.git("checkout", "-qb", branch)
        self.run()
        self.lab.commit()
        self.lab.git("checkout", "-q", "main")
        self.run()
        assert self.look()["flags"] == []
        self.lab.commit()
        self.lab.git("rebase", "-q", branch)

    def worktree(self):
        self.lab.commit()
        name = f"tree-{next(self.names)}"
        self.lab.git("worktree", "add", "-q", "-b", name, self.folder / name)
        other = Project(self.folder / name)
        self.run(other)
        if self.random.random() < 0.5:
            other.commit()
        self.lab.git("worktree", "remove", "--force", other.root)
        self.lab.git("merge", "-q", name)

    def kill(self):
        """While it starts a run, and then while it files one."""
        before = set(self.lab.evidence("C/*"))
        starter = self.start_run(self.lab, "--detach")
        wait_for(lambda: set(self.lab.evidence("C/*")) - before, "the run to be recorded")
        time.sleep(self.random.uniform(0, 0.1))
        starter.kill()
        starter.communicate()
        collector = self.lab.start("collect", "--wait")
        time.sleep(self.random.uniform(0.2, 1))
        collector.kill()
        collector.communicate()


@pytest.mark.parametrize("seed", range(8 if FULL else 1))
def test_no_finished_trial_is_lost_and_no_status_improves(tmp_path, seed):
    researcher = Researcher(tmp_path, seed)
    habits = ["clean", "stash", "checkout", "rebase", "worktree", "kill"] * ROUNDS
    researcher.random.shuffle(habits)
    for habit in habits:
        getattr(researcher, habit)()
        researcher.look()
        researcher.mend()

    lab = researcher.lab
    lab.commit()
    clone = lab.clone()
    finished = {int(name) for name in os.listdir(tmp_path / "finished")}
    filed = [record["seed"] for record in trial_records(clone) if record["state"] == "finished"]
    assert sorted(filed) == sorted(finished | {1, 2})
    assert researcher.failures_seen == {seed for seed in finished if seed % 2 == 0}
    assert clone.standing() == "mixed"
    assert lab.json("gate", "--base", "before-any-evidence", code=1)["lost"] == []
