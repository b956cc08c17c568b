"""`adopt`: real seeds and arms, tables of runs, MLflow stores, and all that it refuses."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.harness import ACC
from tests.readers.test_mending import without

BEATS = {"metric": "acc", "where": {"method": "ours"}, "versus": {"method": "base"}, "above": 0}
RUNS = [("ours", 11, 0.9), ("base", 12, 0.5), ("base", 11, 0.8), ("ours", 12, 0.75)]


def comparison(project, id="C", matrix=None, checks=(BEATS,), **probe):
    probe = {"matrix": matrix or {"method": ["ours", "base"]}, **probe}
    spec = {"id": id, "statement": "Ours wins.", "probe": probe, "checks": list(checks)}
    project.write(f"claims/{id}.yaml", yaml.safe_dump(spec, sort_keys=False))


def by_seed(claim):
    return {each["seed"]: each["value"] for each in claim["checks"][0]["values"]}


def adopted(project, id, *arguments, code=0):
    return by_seed(project.json("adopt", id, *arguments, code=code)["claims"][0])


def table(header, row):
    return header + "\n" + "".join(row.format(*run, n=n) + "\n" for n, run in enumerate(RUNS))


TABLES = {
    "plain.csv": table("method,seed,acc", "{},{},{}"),
    "mlflow.csv": table("run_id,status,params.method,params.seed,metrics.acc", "r{n},FINISHED,{},{}.0,{}"),
    "wandb.csv": table(
        '"Name","State","method","seed","_step","acc"', '"run-{n}","finished","{}","{}","9","{}"'
    ),
    "curves.csv": table("method,seed,epoch,acc", "{0},{1},1,0.1\n{0},{1},2,{2}"),
}


@pytest.mark.parametrize("name", TABLES)
def test_columns_place_each_row_by_its_seed_and_arm(project, name):
    comparison(project)
    assert adopted(project, "C", project.write(name, TABLES[name])) == {11: 0.1, 12: 0.25}
    assert "counted once" in project.ara("adopt", "C", name).text
    assert project.standing() == "pilot_pass adopted" and len(project.runs()) == 1


def test_folders_params_and_other_columns_name_seeds_and_arms(project):
    comparison(project, "FOLDERS")
    for method, seed, acc in RUNS:
        project.write(f"runs/{method}/seed_{seed}/metrics.json", {"acc": acc})
        project.write(f"runs/{method}/seed_{seed}/config.json", {})
    assert adopted(project, "FOLDERS", "runs") == {11: 0.1, 12: 0.25}

    comparison(project, matrix={"method": {"ours": {}, "base": {"heads": 0}}}, params={"heads": 4})
    project.write("named.csv", "heads,repeat,acc\n4,3,0.9\n0,3,0.5\n")
    assert adopted(project, "C", "named.csv", "--seed-from", "repeat") == {3: 0.4}

    comparison(project, "MORE")
    project.write("more.csv", TABLES["plain.csv"] + "other,11,1\n")
    assert (
        "left out 1 result of arms that the matrix lacks: method=other"
        in project.ara("adopt", "MORE", "more.csv").text
    )
    assert (
        "nothing says which method"
        in project.ara("adopt", "MORE", project.write("r.json", {"acc": 1}), code=2).text
    )


def test_each_refusal_names_its_cause_and_adopts_nothing(project):
    project.claim(probe=False)
    project.claim("OTHER", probe=False)
    project.write("runs/seed1/summary.json", {"acc": 0.95})
    (project.root / "runs/seed2").mkdir()
    project.write("lines.jsonl", '{"seed": 1, "acc": 0.2}\n{"seed": 2, "acc": 0.95}\n')
    project.write("zeros.json", [{"seed": 0, "acc": 0.9 + n / 100} for n in range(4)])
    project.write("zeros.csv", "seed,acc\n" + "0,0.95\n" * 4)
    project.write("export.csv", "Name,State,seed,acc\ngood,finished,5,0.95\nbad,crashed,6,0.99\n")
    project.write("theirs.json", {"claim": "other", "seed": 9, "acc": 0.96})
    for arguments, cause in [
        (["runs"], "no summary.json in runs/seed2"),
        (["lines.jsonl"], "--rows @"),
        (["zeros.json", "--rows", "@"], "two results for seed 0"),
        (["zeros.csv"], "two results for seed 0"),
        (["export.csv"], "marked crashed"),
        (["theirs.json"], "is for 'OTHER'"),
        (["theirs.json", "--seed-from", "nope"], "no 'nope'"),
    ]:
        assert cause in project.ara("adopt", "C", *arguments, code=2).text
    assert project.runs() == []

    leave_out = ["--exclude", "seed2", "--exclude", "bad"]
    assert adopted(project, "C", "runs", "export.csv", "theirs.json", "--force", *leave_out) == {
        1: 0.95,
        5: 0.95,
        9: 0.96,
    }
    project.write("again.json", {"config": {"seed": 5}, "acc": 0.1})
    assert "--set-aside" in project.ara("adopt", "C", "again.json", code=2).text
    project.ara("adopt", "C", "again.json", "--explore")
    assert (
        project.standing() == "pilot_pass adopted"
        and project.show()["history"][-1]["standing"] == "exploratory"
    )


def test_a_log_is_one_run_and_a_labs_own_verdict_is_not_a_crash(project):
    project.claim(probe=False)
    project.write("log.csv", "seed,step,acc\n4,1,0.1\n4,2,0.95\n")
    project.write("log.jsonl", '{"seed": 5, "acc": 0.96}\n{"seed": 5, "loss": 1}\n')
    project.write("verdict.json", '{"seed": 6, "status": "failed", "acc": 0.2, "text": "cut \\ud83d"}')
    assert adopted(project, "C", "log.csv", "log.jsonl", "verdict.json", code=1) == {4: 0.95, 5: 0.96, 6: 0.2}

    project.claim("NAMED", probe=False)
    project.write("named.csv", "Name,State,_step,acc\nearly,finished,5,0.2\nlate,finished,9,0.95\n")
    assert adopted(project, "NAMED", "named.csv", code=1) == {1: 0.2, 2: 0.95}

    project.claim("WIDE", [{"metric": "SAC", "minus": "PPO", "min": 0}], probe=False)
    project.write("wide.csv", ",PPO,SAC\n0,3,1\n1,1,4\n")
    assert "--rows @" in project.ara("adopt", "WIDE", "wide.csv", "--explore").text
    assert adopted(project, "WIDE", "wide.csv", "--rows", "@", code=1) == {1: -2, 2: 3}


def test_a_claim_that_shares_a_probe_adopts_into_it(project):
    comparison(project)
    spec = {
        "id": "SHARES",
        "statement": "s",
        "probe": {"from": "C"},
        "checks": [ACC | {"where": {"method": "ours"}}],
    }
    project.write("claims/SHARES.yaml", spec)
    assert adopted(project, "SHARES", project.write("t.csv", TABLES["plain.csv"]), code=1) == {
        11: 0.9,
        12: 0.75,
    }
    assert (project.standing(), project.standing("SHARES")) == ("pilot_pass adopted", "mixed adopted")


LOG_RUNS = f"""
from mlflow import MlflowClient
import os
for uri in ("sqlite:///mlflow.db", "file://" + os.path.abspath("store")):
    client = MlflowClient(uri)
    experiment = client.create_experiment("study")
    for method, seed, acc in {[*RUNS, ("ours", 13, 1)]}:
        run = client.create_run(experiment, run_name=f"{{method}}{{seed}}").info.run_id
        client.log_param(run, "method", method)
        client.log_param(run, "seed", seed)
        client.log_metric(run, "acc", 0.99, step=1)
        client.log_metric(run, "acc", acc, step=2)
        client.set_terminated(run, "KILLED" if seed == 13 else "FINISHED")
"""


def test_mlflow_stores_are_read_and_left_as_they_are(project):
    quiet = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true"}
    subprocess.run(
        [sys.executable, "-c", LOG_RUNS], cwd=project.root, env=quiet, check=True, capture_output=True
    )
    (project.root / "store/.trash").rmdir()
    database = (project.root / "mlflow.db").read_bytes()
    checks = [BEATS, {"metric": "history[0].acc", "equals": 0.99}]
    for name in ("FILES", "DATABASE"):
        comparison(project, name, checks=checks)
    assert "marked KILLED" in project.ara("adopt", "FILES", "store", code=2).text
    assert adopted(project, "FILES", "store", "--exclude", "ours13") == {11: 0.1, 12: 0.25}
    assert adopted(project, "DATABASE", "mlflow.db", "--exclude", "ours13") == {11: 0.1, 12: 0.25}
    assert (project.root / "mlflow.db").read_bytes() == database and not (
        project.root / "store/.trash"
    ).exists()

    lacking = without(project, "mlflow")
    assert "pip install mlflow-skinny" in project.ara("adopt", "FILES", "store", env=lacking, code=2).text
    project.ara("gate", env=lacking)


def test_new_lists_the_metrics_of_a_claim_that_exists(project):
    spec = project.claim(checks=[], probe=False).read_text()
    project.write(
        "r.json", {"gates": {"holds": False}, "log": [{"step": 0, "acc": 1}, {"step": 1, "acc": 0.5}]}
    )
    listed = project.ara("new", "c", "--from", "r.json").stdout
    assert (
        "{metric: gates.holds, equals: true}" in listed and "{metric: 'log[-1].acc', min: }  # 0.5" in listed
    )
    assert project.read("claims/C.yaml") == spec
