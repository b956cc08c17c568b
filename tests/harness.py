"""Drives the real CLI in a scratch project."""

import json
import os
import shlex
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import yaml

from tests import forks

REPO = Path(__file__).parent.parent
ARA = [sys.executable, "-m", "ara_cli"]
FORKS = not os.environ.get("ARA_NO_FORKS")  # set it to give every command a new interpreter

# Reports what SCORES holds for its seed ("*" for any). "crash" and "hang" do as they say. It stands for
# luck, which can change without the code changing, so it is in a folder that is never a source.
SCORES = ".cache/scores.json"
PROBE = """\
import json, os, sys, time
scores = json.load(open(".cache/scores.json"))
seed = os.environ["ARA_SEED"]
score = scores.get(seed, scores.get("*"))
print("seed", seed, "starts")
if score == "crash":
    raise RuntimeError("the probe broke")
if score == "hang":
    time.sleep(120)
result = score if isinstance(score, dict) else {"acc": score, "base": 0.1, "noise": int(seed)}
json.dump(result, open(os.environ["ARA_OUT"] + "/summary.json", "w"))
"""
ACC = {"metric": "acc", "min": 0.9}
VARIES = {"metric": "noise", "min": 0, "role": "sanity"}  # or equal scores make the seeds count as one


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("GITHUB_", "GIT_"))
        }
        self.env = inherited | {
            "PYTHONPATH": str(REPO),
            "COLUMNS": "80",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_COUNT": "2",
            "GIT_CONFIG_KEY_0": "user.name",
            "GIT_CONFIG_VALUE_0": "tester",
            "GIT_CONFIG_KEY_1": "user.email",
            "GIT_CONFIG_VALUE_1": "tester@example.invalid",
        }

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def edit(self, name, addition=None):
        """By default, an edit that changes the file's meaning; but a spec only gets a comment."""
        text = self.read(name)
        real = {"py": "\npass\n", "yaml": f"edited{len(text)}: 1\n"}.get(name.rpartition(".")[2])
        self.write(name, text + (addition or (not name.startswith("claims/") and real) or "# edited\n"))

    def claim(self, id="C", checks=(ACC,), seeds=(1, 2), probe=None, **fields):
        """Writes a spec. The default probe is PROBE; `probe` adds to it, and False leaves it out."""
        spec = {"id": id, "statement": "It works.", "checks": list(checks), **fields}
        if probe is not False:
            default = {} if "function" in (probe or {}) else {"command": "{python} probe.py"}
            spec["probe"] = {**default, "seeds": list(seeds), **(probe or {})}
            for name, content in (("probe.py", PROBE), (SCORES, {"*": 0.95})):
                if not (self.root / name).exists():
                    self.write(name, content)
        return self.write(f"claims/{id}.yaml", yaml.safe_dump(spec, sort_keys=False, allow_unicode=True))

    def scores(self, default, **by_seed):
        """scores(0.95, s2="crash")"""
        self.write(SCORES, {"*": default} | {seed[1:]: score for seed, score in by_seed.items()})

    def start(self, *args, env=None, **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = streams | {"cwd": self.root, "text": True} | options
        return subprocess.Popen([*ARA, *map(str, args)], env=self.env | (env or {}), **options)

    def _call(self, args, options):
        is_ordinary = self.env["PYTHONPATH"] == str(REPO) and options.keys() <= {"env"}
        if FORKS and is_ordinary and not forks.start_up_part(options.get("env") or {}):
            return forks.run([*map(str, args)], self.root, self.env | (options.get("env") or {}), 600)
        process = self.start(*args, **options)
        out, err = process.communicate(timeout=600)
        return process.returncode, out, err

    def ara(self, *args, code=0, **options):
        """`code=None` accepts any exit code. The result's `text` is both streams, unwrapped."""
        exit_code, out, err = self._call(args, options)
        assert "ara_cli/" not in err or "Traceback" not in err, err
        assert code is None or exit_code == code, f"exit {exit_code}\n{out}\n{err}"
        result = subprocess.CompletedProcess(args, exit_code, out, err)
        result.text = " ".join(f"{out} {err}".split())
        return result

    def json(self, *args, **options):
        return strict_json(self.ara(*args, "--json", **options).stdout)

    def show(self, id="C"):
        return self.json("show", id)

    def standing(self, id="C"):
        """The status, then the flags: "pilot_pass stale"."""
        (claim,) = self.json("status", id)["claims"]
        return " ".join([claim["status"], *claim["flags"]])

    def follow_advice(self, containing, id="C", code=0):
        """Types the command that ara itself suggests."""
        commands = [step["command"] for step in self.show(id)["next"] if containing in step["command"]]
        assert commands, self.show(id)["next"]
        return self.ara(*shlex.split(commands[0])[1:], code=code)

    def runs(self, id="C"):
        return [event["id"] for event in self.show(id)["history"] if event["standing"]]

    def evidence(self, pattern):
        found = (self.root / "evidence").glob(pattern)
        return sorted(path for path in found if not {".work", ".large"} & set(path.parts))

    def git(self, *args):
        done = subprocess.run(
            ["git", *map(str, args)], cwd=self.root, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "work")
        return self.git("rev-parse", "HEAD")

    def clone(self, *options):
        other = Project(self.root.with_name(self.root.name + "-clone"))
        self.git("clone", "-q", *options, self.root, other.root)
        return other
