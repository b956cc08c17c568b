"""ara beside DVC, falsify, Hydra and plain shell loops, on the same work."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import projects
from bench.paper import papers_week, seeds_to_decide, short_torch_trials
from bench.projects import DVC, PEERS, write
from bench.timing import Command, compare, header, run

FALSIFY = f"{PEERS}/falsify-engine"
EMPTY_TYPER_APP = """\
import typer
app = typer.Typer()
@app.command()
def status(name: str = ""): pass
@app.command()
def other(): pass
app()
"""


def _three(folder: Path, count: int) -> tuple[Path, Path, Path]:
    makers = (projects.ara, projects.dvc, projects.falsify)
    ara, dvc, falsify = (make(folder / make.__name__, count) for make in makers)
    return ara, dvc, falsify


def large(folder: Path) -> None:
    ara, dvc, falsify = _three(folder, 1000)
    dvc_status = ("`dvc status`", Command(f"{DVC} status", dvc))
    guard = ("`falsify-engine guard`", Command(f"{FALSIFY} guard", falsify))
    compare("`status`, 1,000 claims", Command("ara status", ara), 5, dvc=dvc_status, falsify=guard)
    run("git clone -q . ../clone", ara)
    gate = Command("ara gate", folder / "clone")
    compare("`gate` in a fresh clone, 1,000 claims", gate, 5, dvc=dvc_status, falsify=guard)


def small(folder: Path) -> None:
    ara, dvc, falsify = _three(folder, 10)
    write(folder / "empty.py", EMPTY_TYPER_APP)
    compare(
        "`status`, 10 claims",
        Command("ara status", ara),
        21,
        dvc=("`dvc status`", Command(f"{DVC} status", dvc)),
        falsify=("`falsify-engine guard`", Command(f"{FALSIFY} guard", falsify)),
        floor=("an empty typer app", Command("python ../empty.py status", ara)),
    )
    compare(
        "one trivial run, recorded and judged",
        Command("ara run c0", ara),
        11,
        dvc=("`dvc repro -f`", Command(f"{DVC} repro -f c0", dvc)),
        falsify=("falsify `run`, `verdict`", Command(f"{FALSIFY} run c0; {FALSIFY} verdict c0", falsify)),
    )


def many_runs(folder: Path) -> None:
    ara, dvc, falsify = _three(folder, 100)
    loop = f"for n in $(seq 0 99); do {FALSIFY} run c$n; {FALSIFY} verdict c$n; done"
    compare(
        "`run --all`, 100 trivial claims",
        Command("ara run --all", ara),
        3,
        dvc=("`dvc repro -f`", Command(f"{DVC} repro -f", dvc)),
        falsify=("falsify `run`, `verdict`", Command(loop, falsify)),
    )


def mirror(folder: Path) -> None:
    lab = folder / "lab"
    lab.mkdir()
    run("ara init --example", lab)

    def afresh() -> None:
        shutil.rmtree(lab / "evidence", ignore_errors=True)

    torch = ('`python -c "import torch"`', Command("python -c 'import torch'", lab))
    compare("the mirror claim, 5 seeds", Command("ara run S1-KERNEL-MIRROR-C01", lab, afresh), 5, floor=torch)


def over_ssh(folder: Path) -> None:
    from tests.servers import sshd

    lab = projects.ara_specs(folder / "lab", 1, seeds="1-20")
    with sshd() as server:
        config = str(server.config)
        host = {
            "ssh": "box",
            "ssh_options": ["-F", config],
            "python": sys.executable,
            "workdir": f"{folder}/there",
        }
        write(lab / "ara.yaml", {"hosts": {"box": host}})
        loop = f"""scp -qF {config} scripts/c0.py box:{folder}/c0.py
            for s in $(seq 20); do
              ssh -F {config} box {sys.executable} {folder}/c0.py {folder}/$s.json
              scp -qF {config} box:{folder}/$s.json .
            done"""
        ours = Command("ara run c0 --host box", lab)
        compare("20 short seeds over ssh", ours, 3, loop=("an ssh and scp loop", Command(loop, lab)))


PARTS: list[Callable[[Path], None]] = [
    large,
    small,
    many_runs,
    short_torch_trials,
    mirror,
    over_ssh,
    papers_week,
    seeds_to_decide,
]

if __name__ == "__main__":
    header("Work", "ara", "Peer", "Peer's figure", "Peer ÷ ara")
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
