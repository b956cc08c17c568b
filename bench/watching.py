"""What it costs to watch which files a trial uses. Prints Markdown tables."""

import os
import resource
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from ara_cli.runner.worker.hook.sitecustomize import FOLDER
from bench.projects import commit, write
from bench.timing import header, row, run

FILES, FOLDERS = 100_000, 100
ROUNDS = 9

TRAINING = """\
import torch
torch.manual_seed(0)
torch.set_num_threads(1)
points = torch.randn(4096, 32)
rows = torch.utils.data.TensorDataset(points, (points.sum(1) > 0).long())
model = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 2))
optimiser = torch.optim.Adam(model.parameters())
for epoch in range(20):
    for batch, labels in torch.utils.data.DataLoader(rows, 64, shuffle=True):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(batch), labels).backward()
        optimiser.step()
print('{"accuracy": 0.95}')
"""
READING = """\
import os
for folder, _, names in os.walk("images"):
    for name in names:
        with open(os.path.join(folder, name), "rb") as file:
            file.read()
print('{"accuracy": 0.95}')
"""


def processor_seconds(line: str, folder: Path) -> float:
    """Unlike the time on the clock, it hardly depends on what else the machine is doing."""

    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = so_far()
    run(line, folder)
    return so_far() - before


def overhead(title: str, script: str, folder: Path) -> None:
    notes = folder.parent / "notes" / "notes"
    notes.parent.mkdir(exist_ok=True)
    plain = f"{shlex.quote(sys.executable)} {script}"
    variables = {"PYTHONPATH": FOLDER, "ARA_WATCH": str(folder), "ARA_NOTES": str(notes)}
    watched = " ".join([*(f"{name}={shlex.quote(value)}" for name, value in variables.items()), plain])
    run(plain, folder)
    pairs = [(processor_seconds(plain, folder), processor_seconds(watched, folder)) for _ in range(ROUNDS)]
    without, with_hook = (statistics.median(times) for times in zip(*pairs, strict=True))
    low, middle, high = statistics.quantiles((b / a - 1 for a, b in pairs), n=4)
    row(title, f"{without:.2f} s", f"{with_hook:.2f} s", f"{middle:+.1%} ({low:+.1%} to {high:+.1%})")


def lab(folder: Path, script: str) -> Path:
    write(folder / "script.py", script)
    write(folder / ".gitignore", "images/\n")
    probe = {"command": "{python} script.py", "result": "stdout"}
    checks = [{"metric": "accuracy", "min": 0.9}]
    write(folder / "claims/c.yaml", {"id": "c", "statement": "It works.", "probe": probe, "checks": checks})
    commit(folder)
    return folder


def add_images(folder: Path) -> None:
    for group in range(FOLDERS):
        (folder / f"images/{group}").mkdir(parents=True)
        for number in range(FILES // FOLDERS):
            (folder / f"images/{group}/{number}.jpg").write_bytes(os.urandom(200))


def evidence_size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("evidence/c/**/*") if path.is_file())


def afterwards(title: str, folder: Path) -> None:
    run("ara run c; sleep 1; ara status", folder)
    lines = ("ara status", "ara gate")
    times = [statistics.median(processor_seconds(line, folder) for _ in range(5)) for line in lines]
    row(title, f"{evidence_size(folder) / 1000:.1f} kB", *(f"{seconds:.2f} s" for seconds in times))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        base = Path(scratch).resolve()
        training, reading, empty = (
            lab(base / "training", TRAINING),
            lab(base / "reading", READING),
            lab(base / "empty", READING),
        )
        add_images(reading)
        header("Script", "Alone", "Watched", "Cost: median (quartiles)")
        overhead("a small torch training", "script.py", training)
        overhead(f"reading {FILES:,} small files", "script.py", reading)
        print()
        header("The script reads", "Evidence", "`ara status`, cached", "`ara gate`")
        afterwards("no files", empty)
        afterwards(f"{FILES:,} git-ignored files", reading)


if __name__ == "__main__":
    main()
