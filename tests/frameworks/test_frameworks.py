"""Ordinary scripts for real frameworks raise no false alarm, and go stale when their config changes."""

import os
import shutil
from pathlib import Path

import pytest

from tests.sources.labs import amend_probe, assert_all_pass, command_claim, stale, standings

BIN = Path(os.environ["ARA_FRAMEWORKS"]) / "bin"
SCRIPTS = Path(__file__).parent / "scripts"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_MODE": "offline",
    "UV_OFFLINE": "1",
    "UV_PYTHON_DOWNLOADS": "never",
}
SEEDS = (1, 2)


@pytest.fixture
def lab(project, tmp_path):
    project.env |= NO_TELEMETRY | {"PATH": f"{BIN}:{project.env['PATH']}", "HOME": str(tmp_path / "home")}
    (tmp_path / "home").mkdir()
    shutil.copytree(SCRIPTS, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    project.write("settings.yaml", "lr: 0.1\n")
    project.write(".gitignore", "outputs/\nlightning_logs/\nmlruns/\nmlflow.db\nwandb/\n.venv/\n*.pt\n")
    return project


def stays_fresh_until_edited(lab, config="settings.yaml", edit=("0.1", "0.2"), options=(), has_run=False):
    if not has_run:
        lab.commit()
        lab.ara("run", "--all", *options)
    assert_all_pass(lab)
    lab.ara("run", "--all", *options)
    assert_all_pass(lab)
    lab.commit()
    clone = lab.clone()
    clone.ara("gate", "--strict")
    for each in (lab, clone):
        assert edit[0] in each.read(config)
        each.write(config, each.read(config).replace(*edit))
        assert stale(each) == sorted(standings(each))
        assert each.show(stale(each)[0])["changed"] == [f"{config} changed"]


def test_hydra(lab):
    lab.write("conf/config.yaml", "defaults:\n  - model: small\n  - _self_\nseed: 0\n")
    lab.write("conf/model/small.yaml", "name: small\nquality: 0.95\n")
    lab.write("conf/model/unused.yaml", "name: unused\n")
    command_claim(lab, "C", "python with_hydra.py seed={seed}", SEEDS)
    lab.commit()
    lab.ara("run", "C")
    lab.edit("conf/model/unused.yaml", "quality: 0\n")
    stays_fresh_until_edited(lab, "conf/model/small.yaml", ("0.95", "0.5"), has_run=True)


def test_lightning_with_its_own_logs_as_results(lab):
    logs = "{out}/lightning_logs/version_0"
    for logger, result in (("csv", f"{logs}/metrics.csv"), ("events", f"{logs}/events.out.tfevents.*")):
        command_claim(
            lab, logger, f"python with_lightning.py {{seed}} {{out}} {logger}", SEEDS, result=result
        )
    stays_fresh_until_edited(lab)


def test_lightning_with_its_default_folder(lab):
    """Seeds that start together may both take version_0. That is a crash, after which they take turns."""
    command_claim(lab, "C", "python with_lightning.py {seed} - default", SEEDS)
    lab.commit()
    first = lab.ara("run", "C", code=None)
    if first.returncode:
        assert "take turns" in first.text
        lab.ara("run", "C")
    stays_fresh_until_edited(lab, has_run=True)


def check_eval_acc(lab):
    lab.write("claims/C.yaml", lab.read("claims/C.yaml").replace('"acc"', '"eval_acc"'))


def test_trainer_with_its_state_as_the_result(lab):
    command_claim(lab, "C", "python with_trainer.py {seed} {out}", SEEDS, result="{out}/trainer_state.json")
    lab.write("claims/C.yaml", lab.read("claims/C.yaml").replace('"acc"', '"log_history[-1].eval_acc"'))
    stays_fresh_until_edited(lab)


def test_trainer_in_one_folder_needs_the_line_that_ara_prints(lab):
    command_claim(
        lab, "C", "python with_trainer.py {seed} trained", SEEDS, result="trained/eval_results.json"
    )
    check_eval_acc(lab)
    lab.commit()
    assert "outputs: [trained/all_results.json]" in lab.ara("run", "C", code=3).text
    amend_probe(lab, "C", outputs=["trained/all_results.json"])
    stays_fresh_until_edited(lab, has_run=True)


@pytest.mark.parametrize("store", ["sqlite:///mlflow.db", "mlruns"])
def test_mlflow(lab, store):
    command_claim(
        lab, "C", f"python with_mlflow.py {{seed}} {store}", SEEDS, env={"MLFLOW_ALLOW_FILE_STORE": "true"}
    )
    stays_fresh_until_edited(lab, options=("--jobs", 1))  # MLflow cannot create one store twice at once


def test_wandb_offline(lab):
    lab.write("settings.yaml", "lr:\n  value: 0.1\n")
    command_claim(lab, "C", "python with_wandb.py {seed}", SEEDS)
    stays_fresh_until_edited(lab)


def notebook():
    sources = [
        "import json, os, yaml\n%time settings = yaml.safe_load(open('sett' + 'ings.yaml'))",
        "acc = 1 - settings['lr'] / 10 - int(os.environ['ARA_SEED']) / 1000\n"
        "with open(os.environ['ARA_OUT'] + '/summary.json', 'w') as file: json.dump({'acc': acc}, file)\nacc",
    ]
    empty = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    cells = [empty | {"id": f"c{number}", "source": source} for number, source in enumerate(sources)]
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


@pytest.mark.parametrize(
    "command", ["jupyter nbconvert --execute --inplace study.ipynb", "papermill study.ipynb executed.ipynb"]
)
def test_a_notebook(lab, command):
    lab.write("study.ipynb", notebook())
    command_claim(lab, "C", command, SEEDS, result="{out}/summary.json")
    stays_fresh_until_edited(lab)
    lab.write("study.ipynb", lab.read("study.ipynb").replace("/ 10 ", "/ 5 "))
    assert "study.ipynb changed" in lab.show()["changed"]


def test_a_data_loader_with_workers(lab):
    for number in range(40):
        lab.write(f"rows/{number}.txt", "0.95")
    for start in ("fork", "spawn"):
        command_claim(lab, start, f"python with_workers.py {{seed}} {start}", SEEDS)
    stays_fresh_until_edited(lab, "rows/17.txt", ("0.95", "0.5"))


def test_uv_run(lab):
    lab.write("pyproject.toml", '[project]\nname = "trial"\nversion = "0"\nrequires-python = ">=3.9"\n')
    lab.write("settings.json", '{"lr": 0.1}')
    lab.write(
        "train.py",
        "import json\nprint(json.dumps({'acc': 1 - json.load(open('sett' + 'ings.json'))['lr'] / 10}))",
    )
    command_claim(lab, "C", "uv run train.py", SEEDS)
    stays_fresh_until_edited(lab, "settings.json")


def test_torchrun(lab):
    for rank in (0, 1):
        lab.write(f"rank{rank}.yaml", "share: 0.48\n")
    launcher = "torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    command_claim(lab, "C", f"{launcher} with_torchrun.py {{seed}}", SEEDS, env={"GLOO_SOCKET_IFNAME": "lo"})
    stays_fresh_until_edited(lab, "rank1.yaml", ("0.48", "0.1"))
