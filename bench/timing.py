"""Times commands as a user meets them."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
ENV = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "DVC_NO_ANALYTICS": "1", "CI": "true"}
ENV.pop("GITHUB_ACTIONS", None)


class Command(NamedTuple):
    line: str
    folder: Path
    before: Callable[[], object] = lambda: None  # not timed


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(line: str, folder: Path) -> Cost:
    """A command that fails has not done the work, so it stops the benchmark."""
    began = time.perf_counter()
    with open(folder.parent / "output", "w+b") as output:
        process = subprocess.Popen(["bash", "-ec", line], cwd=folder, env=ENV, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = status
        if status:
            output.seek(0)
            sys.exit(f"{line} failed in {folder}:\n{output.read()[-2000:].decode(errors='replace')}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def medians(commands: dict[str, Command], rounds: int, warm_up: bool = True) -> dict[str, Cost]:
    """The commands take turns, so a slow spell of the machine falls on all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds + warm_up):
        for name, command in commands.items():
            command.before()
            costs[name].append(run(command.line, command.folder))
    return {
        name: Cost(statistics.median(c.seconds for c in found[warm_up:]), max(c.megabytes for c in found))
        for name, found in costs.items()
    }


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def compare(work: str, ours: Command, rounds: int, **peers: tuple[str, Command]) -> None:
    costs = medians({"ara": ours} | {name: command for name, (_, command) in peers.items()}, rounds)
    mine = costs["ara"].seconds
    for name, (label, _) in peers.items():
        theirs = costs[name].seconds
        row(work, f"{mine:.3f} s", label, f"{theirs:.3f} s", f"{theirs / mine:.2f}x")
