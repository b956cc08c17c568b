"""A scratch project with a host, and a probe whose seeds end when the test lets them."""

import json
import os
import sys
import textwrap
from pathlib import Path

import yaml

from ara_cli.ledger.layout import batch_folders
from tests.harness import Project, is_alive, wait_for

PRELUDE = """\
import json, os, signal, subprocess, sys, time
seed, out = int(os.environ["ARA_SEED"]), os.environ["ARA_OUT"]
state = os.environ["STATE"]
with open(state + "/starts", "a") as starts:
    starts.write(f"{seed} {os.getpid()}\\n")
def hold():
    print("waiting", seed)
    for _ in range(6000):
        if {"go", f"go-{seed}"} & set(os.listdir(state)):
            return print("released", seed)
        time.sleep(0.03)
    sys.exit("never released")
def report(**more):
    with open(out + "/summary.json", "w") as file:
        json.dump({"acc": 0.95, "noise": seed, **more}, file)
"""
HELD = "hold(); report()"
COUNTED = """\
import os
with open(os.environ["STATE"] + "/starts", "a") as file:
    print(0, os.readlink("/proc/self"), file=file)
"""


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


class Lab(Project):
    def __init__(self, folder):
        super().__init__(folder / "lab")
        self.state = folder / "state"
        self.state.mkdir()
        (self.state / "starts").touch()
        self.workdir = folder / "work 工作 $(x)"
        self.host = {}
        self.where = []
        self.env["SLURM_CONF"] = os.devnull
        self.env["PYTHONDONTWRITEBYTECODE"] = ""  # or every Slurm job would compile the worker

    def use(self, host=None, **fields):
        """Makes `run` go to this host, or changes fields of the one in use."""
        usual = {"python": sys.executable, "workdir": str(self.workdir)}
        self.host = (self.host if host is None else usual | host) | fields
        self.write("ara.yaml", yaml.safe_dump({"hosts": {"far": self.host}}))
        self.where = ["--host", "far"]

    def script(self, body="report()", seeds=(1, 2), id="C", **probe):
        self.write("probe.py", PRELUDE + textwrap.dedent(body) + "\n")
        env = {"STATE": str(self.state), **probe.pop("env", {})}
        self.claim(id, seeds=seeds, probe={**probe, "env": env})

    def stand_in(self, name, script):
        """Returns the shell text that puts it on the PATH."""
        path = self.state / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return f'export PATH="{path.parent}:$PATH"'

    def run(self, *args, **options):
        return self.ara("run", "C", *self.where, *args, **options)

    def begin(self, *args, **options):
        return self.start("run", "C", *self.where, *args, **options)

    def release(self, *seeds):
        for name in [f"go-{seed}" for seed in seeds] or ["go"]:
            (self.state / name).touch()

    def _starts(self):
        return [tuple(map(int, line.split())) for line in (self.state / "starts").read_text().splitlines()]

    def started(self):
        """A seed that started twice is listed twice."""
        return sorted(seed for seed, _ in self._starts())

    def pid(self, seed):
        """Waits for the seed to start."""
        return wait_for(lambda: dict(self._starts()).get(seed), f"seed {seed} to start")

    def wait_until_gone(self, *pids):
        wait_for(lambda: not any(map(is_alive, pids)), "processes to end")

    def wait_until_filed(self, *seeds):
        wait_for(lambda: set(seeds) <= set(self.records()), f"seeds {seeds} to be filed")

    def latest(self, id="C"):
        return max(
            self.evidence(f"{id}/*/run.json"), key=lambda path: json.loads(path.read_text())["at"]
        ).parent

    def _by_seed(self, name, id):
        files = self.latest(id).glob(f"seed-*[0-9]/{name}") if self.evidence(f"{id}/*/run.json") else ()
        return {int(file.parent.name[5:]): json.loads(file.read_text()) for file in files}

    def records(self, id="C"):
        return self._by_seed("record.json", id)

    def results(self, id="C"):
        return self._by_seed("summary.json", id)

    def states(self, id="C"):
        """Of each seed of the latest run, which must have ended."""
        unfinished = json.loads((self.latest(id) / "end.json").read_text())["unfinished"]
        filed = {seed: record["state"] for seed, record in self.records(id).items()}
        return {int(name.removeprefix("seed-")): state for name, state in unfinished.items()} | filed

    def trials(self, id="C", name="summary.json"):
        """That file of every trial of every run, whatever its arm."""
        return [json.loads(path.read_text()) for path in self.evidence(f"{id}/*/*seed-*/{name}")]

    def function(self, source, seeds=(1, 2, 3), **probe):
        """Each import of its module shows in `started()`."""
        self.write("train.py", COUNTED + textwrap.dedent(source))
        env = {"STATE": str(self.state), **probe.pop("env", {})}
        self.claim(seeds=seeds, probe={"function": "train:main", "env": env, **probe})

    def on_start_up(self, name, source):
        """The environment in which every Python of ara's first runs `source`."""
        (self.state / name).mkdir()
        (self.state / name / "sitecustomize.py").write_text(textwrap.dedent(source))
        return {"PYTHONPATH": f"{self.state / name}:{self.env['PYTHONPATH']}"}

    def cause(self, seed=1):
        return self.records()[seed]["cause"]

    def committed(self):
        return b"\n".join(path.read_bytes() for path in self.evidence("**/*") if path.is_file())

    def work_left(self):
        return [os.path.basename(folder) for folder in batch_folders(str(self.root))]
