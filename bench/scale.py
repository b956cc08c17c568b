"""Each command on a project, and on one ten times its size."""

import itertools
import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ara_cli.hashing import hash_file
from ara_cli.ledger import write as ledger
from ara_cli.project.index import Project
from bench import projects
from bench.projects import write
from bench.timing import Command, header, medians, row, run

COLD = "rm -rf .ara; ara status"


def claims(folder: Path, count: int) -> list[str]:
    projects.ara_specs(folder, count)
    reports = [f"ara report --format {kind} -o ../report.{kind}" for kind in ("html", "md", "json")]
    looks = ["ara gate", COLD, "ara status", "ara show c1", "ara run c1", "ara run --stale", "ara register"]
    return ["ara run --all", *looks, *reports, "ara export ../artifact", "ara downgrade c2"]


def _copies(folder: Path, runs: list[list[int]]) -> None:
    """More runs of c0 on these seeds, copied from its real one: to make each would take most of the time."""
    survey = Project(str(folder))
    evidence = survey.evidence(survey.find("c0"))
    real, noise = evidence.runs[0], random.Random(0)
    for seeds in runs:
        arms = [replace(asked, seeds=seeds) for asked in real.start.arms]
        made = ledger.start_run(
            str(folder), "c0", evidence, replace(real.start, id=ledger.new_id(), arms=arms)
        )
        for trial, seed in itertools.product(real.trials, seeds):
            files = shutil.copytree(folder / trial.folder, folder / "files")
            level = 0.95 if trial.arm.label.get("method", "m0") == "m0" else 0.8
            result = write(files / "summary.json", json.dumps({"accuracy": level + noise.gauss(0, 0.005)}))
            hashes = trial.record.files | {"summary.json": hash_file(str(result))}
            made.add_trial(replace(trial.record, seed=seed, files=hashes), str(files))
        made.end({})
    projects.commit(folder)


def runs(folder: Path, count: int) -> list[str]:
    run("ara run c0", projects.ara_specs(folder, 1))
    _copies(folder, [[seed] for seed in range(1, count)])
    return ["ara gate", COLD, "ara status", "ara show c0", "ara diff c0", "ara logs c0", "ara run c0"]


def trials(folder: Path, count: int) -> list[str]:
    """Five methods on ten datasets."""
    write(folder / "train.py", "import sys\nprint({'accuracy': 0.95 if sys.argv[1] == 'm0' else 0.8})\n")
    methods = [f"m{number}" for number in range(5)]
    matrix = {"method": methods, "dataset": [f"d{number}" for number in range(10)]}
    probe = {"command": "{python} train.py {method} {dataset}", "result": "stdout", "matrix": matrix}
    check = {"metric": "accuracy", "versus": {"method": methods[1:]}, "above": 0, "over": "mean"}
    seeds = list(range(count // 50))
    spec = {"id": "c0", "statement": "It wins.", "probe": probe | {"seeds": seeds}, "checks": [check]}
    write(folder / "claims/c0.yaml", spec)
    run("ara run c0 --seeds 0", folder)
    _copies(folder, [seeds[1:]])
    table = "ara table c0 accuracy --rows dataset --cols method"
    plot = "ara plot c0 accuracy --x dataset --by method -o ../figure.pdf"
    papers = [table, "ara stats c0", "ara results", plot, "ara report --format html -o ../report.html"]
    return [COLD, "ara status", "ara show c0", "ara gate", *papers, "ara run --stale --dry-run"]


def result_megabytes(folder: Path, count: int) -> list[str]:
    with open(write(folder / "result.json", ""), "w") as file:  # a child's peak memory starts from ours
        file.write('{"accuracy": 0.95, "rows": [{"loss": 1}')
        for step in range(count * 15_000):
            file.write(", " + json.dumps({"step": step, "loss": 1 / (step + 3), "split": "train"}))
        file.write("]}")
    checks = [{"metric": "accuracy", "min": 0.9}, {"metric": "max(rows[*].loss)", "max": 1}]
    write(folder / "claims/c0.yaml", {"id": "c0", "statement": "It holds.", "checks": checks})
    return [
        "ara adopt c0 result.json",
        "ara gate",
        COLD,
        "ara status",
        "ara show c0",
        "ara new n --from result.json",
    ]


def input_megabytes(folder: Path, count: int) -> list[str]:
    projects.ara_specs(folder, 1, inputs=["big.bin"], seeds="1-5")
    with open(folder / "big.bin", "wb") as file:
        file.writelines([os.urandom(1_000_000)] * count)
    return ["ara run c0", "ara gate", COLD, "ara status", "ara show c0"]


def imported_files(folder: Path, count: int) -> list[str]:
    projects.ara_specs(folder, 1, seeds="1-5")
    body = "".join(f"def step{n}(x):\n    return [y * {n} for y in x if y]\n" for n in range(50))
    for number in range(count):
        write(folder / f"lib/m{number}.py", f"import json, os\nfrom lib import m{number // 2}\n{body}")
    script = folder / "scripts/c0.py"
    write(script, "".join(f"import lib.m{number}\n" for number in range(count)) + script.read_text())
    return ["ara run c0", "ara gate", COLD, "ara status", "ara show c0"]


SHAPES: dict[Callable[[Path, int], list[str]], int] = {
    claims: 1000,
    runs: 100,
    trials: 1000,
    result_megabytes: 5,
    input_megabytes: 200,
    imported_files: 50,
}

if __name__ == "__main__":
    header("Project", "Command", "Small", "Ten times the size", "Growth", "Memory")
    for make, size in SHAPES.items():
        if make.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                small, large = Path(scratch, "small/lab"), Path(scratch, "large/lab")
                make(small, size)
                for line in make(large, 10 * size):
                    costs = medians({"small": Command(line, small), "large": Command(line, large)}, 1, False)
                    (before, _), (after, memory) = costs.values()
                    name = "`status`, no cache" if line == COLD else f"`{line[4:].partition(' -o')[0]}`"
                    shape = f"{size:,} → {10 * size:,} {make.__name__.replace('_', ' ')}"
                    row(
                        shape,
                        name,
                        f"{before:.2f} s",
                        f"{after:.2f} s",
                        f"{after / before:.1f}x",
                        f"{memory:.0f} MB",
                    )
