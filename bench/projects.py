"""The same trivial claims, a script each, laid out for ara and for its peers."""

import hashlib
import json
import os
import shlex
from pathlib import Path

import yaml

from bench.timing import run

PEERS = Path(os.environ.get("ARA_PEERS", Path(__file__).parent / ".peers")).absolute() / "bin"
DVC = f"{PEERS}/dvc"

SCRIPT = """\
import json, sys
text = json.dumps({{"accuracy": 0.95, "claim": {number}}})
print(text, file=open(sys.argv[1], "w") if sys.argv[1:] else sys.stdout)
"""
METRIC = """\
import json, pathlib
def accuracy(run):
    return json.loads((pathlib.Path(run) / "stdout.txt").read_text())["accuracy"], 1
"""
# A process for each of its three steps would make the set-up of 1,000 claims take minutes.
FALSIFY_ALL = """\
import os, sys, falsify
for name in sorted(os.listdir(".falsify")):
    for step in ("lock", "run", "verdict"):
        sys.argv = ["falsify", step, name]
        assert not falsify.main()
"""


def write(path: Path, content: object) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
    return path


def commit(folder: Path) -> None:
    run(
        "git init -q; git add -A; git -c user.name=bench -c user.email=b@example.invalid commit -qm all",
        folder,
    )


def _scripts(folder: Path, count: int) -> list[str]:
    for number in range(count):
        write(folder / f"scripts/c{number}.py", SCRIPT.format(number=number))
    return [f"c{number}" for number in range(count)]


def claim(folder: Path, name: str, **probe: object) -> None:
    spec = {
        "id": name,
        "statement": f"Model {name} is accurate.",
        "probe": {"command": f"{{python}} scripts/{name}.py {{out}}/summary.json", **probe},
        "checks": [{"metric": "accuracy", "min": 0.9}],
    }
    write(folder / f"claims/{name}.yaml", spec)


def ara_specs(folder: Path, count: int, **probe: object) -> Path:
    for name in _scripts(folder, count):
        claim(folder, name, **probe)
    return folder


def ara(folder: Path, count: int) -> Path:
    run("ara run --all", ara_specs(folder, count))
    commit(folder)
    return folder


def _locked(folder: Path, name: str) -> dict[str, object]:
    content = (folder / name).read_bytes()
    return {"path": name, "hash": "md5", "md5": hashlib.md5(content).hexdigest(), "size": len(content)}


def start_dvc(folder: Path) -> None:
    quiet = f"{DVC} config core.analytics false; {DVC} config core.check_update false"
    run(f"git init -q; {DVC} init -q; {quiet}", folder)


def dvc(folder: Path, count: int) -> Path:
    """Its lock file is written directly, as `dvc repro` is slow at this size, and then checked by DVC."""
    stages, locks = {}, {}
    for number, name in enumerate(_scripts(folder, count)):
        script, result = f"scripts/{name}.py", f"results/{name}.json"
        write(folder / result, json.dumps({"accuracy": 0.95, "claim": number}) + "\n")
        command = f"python {script} {result}"
        stages[name] = {"cmd": command, "deps": [script], "metrics": [{result: {"cache": False}}]}
        locks[name] = {"cmd": command, "deps": [_locked(folder, script)], "outs": [_locked(folder, result)]}
    write(folder / "dvc.yaml", {"stages": stages})
    write(folder / "dvc.lock", {"schema": "2.0", "stages": locks})
    start_dvc(folder)
    run(f"{DVC} status -q", folder)
    commit(folder)
    return folder


def falsify(folder: Path, count: int) -> Path:
    write(folder / "metric.py", METRIC)
    for name in _scripts(folder, count):
        criteria = [{"metric": "accuracy", "direction": "above", "threshold": 0.9}]
        spec = {
            "claim": f"Model {name} is accurate.",
            "falsification": {
                "failure_criteria": criteria,
                "minimum_sample_size": 1,
                "stopping_rule": "once",
            },
            "experiment": {"command": f"python scripts/{name}.py", "metric_fn": "metric:accuracy"},
        }
        write(folder / f".falsify/{name}/spec.yaml", spec)
    run(f"{PEERS}/python -c {shlex.quote(FALSIFY_ALL)}", folder)
    commit(folder)
    return folder
