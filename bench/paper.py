"""The work of a paper: how many trainings each tool runs, and how long short ones take."""

import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from bench import projects
from bench.projects import DVC, PEERS, write
from bench.timing import Command, compare, row, run

METHODS, DATASETS, SEEDS = ["ours", "a", "b"], ["xor", "ring", "wave"], [1, 2, 3, 4, 5]

COUNTED = """\
import json, random, sys
method, dataset, seed, path = sys.argv[1:]
print(method, file=open("../trainings", "a"))
level = 0.9 if method == 'ours' else 0.8
json.dump({"acc": random.Random(method + dataset + seed).gauss(level, 0.01)}, open(path, "w"))
"""
# A gain of two standard deviations. Each claim has noise of its own.
CLEAR_EFFECT = """\
import random, sys
print(1, file=open("../trainings", "a"))
print({"gain": random.Random(sys.argv[1]).gauss(2, 1)})
"""
TORCH = """\
import json, sys
import torch

def train(method, dataset, seed):
    torch.manual_seed(int(seed))
    x = torch.randn(512, 2)
    y = {"xor": x.prod(1) > 0, "ring": x.norm(dim=1) > 1.2, "wave": (3 * x[:, 0]).sin() > x[:, 1]}[dataset]
    width = {"ours": 32, "a": 1, "b": 2}[method]
    model = torch.nn.Sequential(torch.nn.Linear(2, width), torch.nn.Tanh(), torch.nn.Linear(width, 2))
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(100):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(x[:256]), y[:256].long()).backward()
        optimiser.step()
    return {"acc": (model(x[256:]).argmax(1) == y[256:]).float().mean().item()}

if __name__ == "__main__":
    json.dump(train(*sys.argv[1:4]), open(sys.argv[4], "w"))
"""
HYDRA = """\
import json, hydra

@hydra.main(version_base=None)
def main(config):
    from train import train
    json.dump(train(config.method, config.dataset, config.seed), open("result.json", "w"))

if __name__ == "__main__":
    main()
"""
BEATS = {"metric": "acc", "where": {"method": "ours"}, "above": 0, "over": "mean"}


def _claim(folder: Path, methods: list[str], **probe: object) -> None:
    how = probe or {"command": "{python} train.py {method} {dataset} {seed} {out}/summary.json"}
    spec = {
        "id": "beats",
        "statement": "Ours beats the baselines.",
        "probe": {**how, "matrix": {"method": methods, "dataset": DATASETS}, "seeds": SEEDS},
        "checks": [BEATS | {"versus": {"method": methods[1:]}}],
    }
    write(folder / "claims/beats.yaml", spec)


def _stages(folder: Path, methods: list[str]) -> None:
    result = "${item.method}-${item.dataset}-${item.seed}.json"
    stage = {
        "matrix": {"method": methods, "dataset": DATASETS, "seed": SEEDS},
        "cmd": f"python train.py ${{item.method}} ${{item.dataset}} ${{item.seed}} {result}",
        "deps": ["train.py"],
        "metrics": [{result: {"cache": False}}],
    }
    write(folder / "dvc.yaml", {"stages": {"train": stage}})


def _trainings(folder: Path) -> int:
    return len((folder.parent / "trainings").read_text().splitlines())


def _days() -> Iterator[tuple[str, list[str], str]]:
    """Each day's script and methods, and what a user of ara types."""
    script, methods = COUNTED, [*METHODS, "c"]
    yield script, METHODS, "ara run --stale"
    yield script, methods, "ara run --stale"
    for old, new in (
        ("level =", "# the levels\nlevel ="),
        ("'ours'", '"ours"'),
        ("\njson.dump", "\n\njson.dump"),
    ):
        script = script.replace(old, new)
        yield script, methods, "ara run --stale"
    for old, new in (("level", "centre"), ("\njson.dump", "\nprint('saving')\njson.dump")):
        script = script.replace(old, new)
        yield script, methods, "ara recheck --stale"


def papers_week(folder: Path) -> None:
    ara, dvc = folder / "ara/lab", folder / "dvc/lab"
    dvc.mkdir(parents=True)
    projects.start_dvc(dvc)
    for script, methods, command in _days():
        for lab in (ara, dvc):
            write(lab / "train.py", script)
        _claim(ara, methods)
        _stages(dvc, methods)
        run(f"{command}; ara gate", ara)
        run(f"{DVC} repro", dvc)
    ours, theirs = _trainings(ara), _trainings(dvc)
    row("trainings in a paper's week", ours, "DVC's matrix stages", theirs, f"{theirs / ours:.2f}x")


def seeds_to_decide(folder: Path) -> None:
    lab, claims, budget = folder / "lab", 50, 20
    write(lab / "train.py", CLEAR_EFFECT)
    for number in range(claims):
        probe = {
            "command": f"{{python}} train.py {number}-{{seed}}",
            "result": "stdout",
            "seeds": f"1-{budget}",
        }
        check = {"metric": "gain", "above": 0, "over": "mean"}
        spec = {
            "id": f"c{number}",
            "statement": "It helps.",
            "stop_early": True,
            "probe": probe,
            "checks": [check],
        }
        write(lab / f"claims/c{number}.yaml", spec)
    run("ara run --all", lab)
    used = _trainings(lab) / claims
    row(
        f"seeds to decide a clear effect, mean of {claims} claims",
        used,
        "a fixed budget",
        budget,
        f"{budget / used:.2f}x",
    )


def short_torch_trials(folder: Path) -> None:
    script, function, dvc, hydra = (folder / name for name in ("script", "function", "dvc", "hydra"))
    for lab in (script, function, dvc, hydra):
        write(lab / "train.py", TORCH)
    _claim(script, METHODS)
    _claim(function, METHODS, function="train:train")
    _stages(dvc, METHODS)
    projects.start_dvc(dvc)
    write(hydra / "sweep.py", HYDRA)
    sweep = f"+method={','.join(METHODS)} +dataset={','.join(DATASETS)} +seed={','.join(map(str, SEEDS))}"
    joblib = "hydra/launcher=joblib hydra.job.chdir=true"
    # One thread a trial, as under ara; it is also the quicker setting for these. Hydra borrows our torch.
    one_thread, our_torch = "OMP_NUM_THREADS=1", f"PYTHONPATH={sysconfig.get_path('purelib')}"

    def with_ara(lab: Path) -> Command:
        return Command("ara run beats", lab, lambda: shutil.rmtree(lab / "evidence", ignore_errors=True))

    multirun = (
        "Hydra's multirun, with joblib",
        Command(f"{one_thread} {our_torch} {PEERS}/python sweep.py -m {joblib} {sweep}", hydra),
    )
    repro = ("`dvc repro -f`", Command(f"{one_thread} {DVC} repro -f", dvc))
    compare("45 short torch trials, as a script", with_ara(script), 1, dvc=repro, hydra=multirun)
    compare("45 short torch trials, as a function", with_ara(function), 3, hydra=multirun)
