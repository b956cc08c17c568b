"""Scratch projects with several claims, each on a script of its own, so that one run serves many cases."""

import json
import textwrap

REPORT = "\nimport json\nprint(json.dumps({'acc': acc}))\n"


def script_claim(project, id, body, seeds=(1,), words="", **probe):
    """Its script is ID.py, which is given the seed, and passes unless `body` lowers `acc`."""
    start = "import os, sys, time\nseed, acc = int(os.environ['ARA_SEED']), 0.95\n"
    project.write(f"{id}.py", start + textwrap.dedent(body) + REPORT)
    command_claim(project, id, f"{{python}} {id}.py {words}", seeds, **probe)


def command_claim(project, id, command, seeds=(1,), **probe):
    probe = {"command": command, "result": "stdout", "seeds": list(seeds), **probe}
    spec = {"id": id, "statement": "It works.", "probe": probe, "checks": [{"metric": "acc", "min": 0.9}]}
    project.write(f"claims/{id}.yaml", spec)


def amend_probe(project, id, **fields):
    spec = json.loads(project.read(f"claims/{id}.yaml"))
    spec["probe"].update(fields)
    project.write(f"claims/{id}.yaml", spec)


def standings(project):
    return {
        each["id"]: " ".join([each["status"], *each["flags"]]) for each in project.json("status")["claims"]
    }


def stale(project):
    return sorted(id for id, standing in standings(project).items() if "stale" in standing)


def assert_all_pass(project):
    assert {id: standing for id, standing in standings(project).items() if standing != "pilot_pass"} == {}


def records(project, id):
    return [json.loads(path.read_text()) for path in project.evidence(f"{id}/*/seed-*/record.json")]
