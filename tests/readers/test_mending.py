"""Results in each format from real runs, and `result` mended with no rerun."""

import os
import resource

import yaml

from tests.harness import ACC
from tests.readers.events import write_events

PRELUDE = (
    'import json, os, shutil, sys, time\nseed, out = int(os.environ["ARA_SEED"]), os.environ["ARA_OUT"]\n'
)


def script(project, body, id="C", seeds=(1, 2), checks=(ACC,), **probe):
    lines = [line.removeprefix("        ") for line in body.splitlines()]
    project.write(f"{id}.py", PRELUDE + "\n".join(lines) + "\n")
    project.claim(id, checks, seeds, {"command": f"{{python}} {id}.py", **probe})


def mend(project, id="C", **probe):
    spec = yaml.safe_load(project.read(f"claims/{id}.yaml"))
    spec["probe"] |= probe
    project.write(f"claims/{id}.yaml", yaml.safe_dump(spec))


def values(project, id="C"):
    return [each["problem"] or each["value"] for each in project.show(id)["checks"][0]["values"]]


def without(project, library):
    """The environment of a machine that lacks it."""
    folder = project.root.parent / "lacking"
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(f"import sys\nsys.modules[{library!r}] = None\n")
    return {"PYTHONPATH": f"{folder}{os.pathsep}{project.env['PYTHONPATH']}"}


def test_one_run_is_judged_from_each_of_its_outputs_in_a_clone(project):
    body = r"""
        open(f"{out}/metrics_{seed}_{time.time()}.csv", "w").write(f"step,acc,loss\n1,0.9{seed},\n2,,0.1\n")
        open(out + "/a.jsonl", "w").write('{"acc": 0.1}\n{"acc": 0.95%d}\n' % seed)
        open(out + "/b.jsonl", "w").write('{"acc": 0.1}\n')
        print({"acc": seed / 100 + 0.95})
        print(f"test acc: 0.99{seed}", file=sys.stderr)
    """
    script(project, body)
    assert "a.jsonl" in project.ara("run", "C", code=3).text
    project.commit()
    clone = project.clone()
    mend(clone, result="{out}/metrics_{seed}_*.csv")
    assert clone.standing() == "pilot_pass" and values(clone) == [0.91, 0.92]
    assert "not from the last row" in " ".join(clone.show()["remarks"])
    for result, expected in [
        ("{out}/a.jsonl", [0.951, 0.952]),
        ("stdout", [0.96, 0.97]),
        ({"pattern": r"test acc: (?P<acc>\S+)"}, [0.991, 0.992]),
    ]:
        mend(clone, result=result)
        assert values(clone) == expected
    mend(clone, result="{out}/*.jsonl")
    assert "matches 2 files" in clone.show()["why"]


def test_mending_result_cannot_hide_a_failure_or_revive_a_timeout(project):
    body = """
        json.dump({"acc": 0.1}, open(out + "/summary.json", "w"))
        json.dump({"acc": 0.95, "seed": seed}, open(out + "/train.json", "w"))
        time.sleep(float(sys.argv[1]))
    """
    script(project, body, command="{python} C.py 0")
    script(project, body, "SLOW", seeds=[1], command="{python} C.py 60", timeout=1)
    project.ara("run", "C", "SLOW", code=None)
    for name in ("C", "SLOW"):
        mend(project, name, result="{out}/train.json")
    assert "loosened" in project.standing()
    assert project.standing("SLOW") == "inconclusive" and "timeout" in project.show("SLOW")["why"]


def test_exit_codes_are_mended_both_ways(project):
    body = """
        json.dump({"acc": 0.9 + seed / 100}, open("m.json", "w"))
        sys.exit(5)
    """
    script(project, body, result="m.json")
    script(project, body.replace('"m.json"', 'out + "/summary.json"'), "ALLOWED", exit_codes=[0, 5])
    project.ara("run", "C", "ALLOWED", code=3)
    assert project.standing("ALLOWED") == "pilot_pass"
    mend(project, exit_codes=[0, 5])
    mend(project, "ALLOWED", exit_codes=[0])
    assert values(project) == [0.91, 0.92] and project.standing().startswith("pilot_pass")
    assert project.standing("ALLOWED") == "inconclusive" and "exit code 5" in project.show("ALLOWED")["why"]


def test_outputs_that_stayed_out_of_git_are_read_only_where_they_are(project):
    body = r"""
        open(out + "/big.csv", "w").write("pad,acc\n" + ("x" * 99_999 + ",0.95\n") * 51)
        print('{"acc": 0.99}\n' + ("." * 999 + "\n") * 400 + '{"acc": 0.2}\n' + ("." * 999 + "\n") * 900)
    """
    script(project, body, seeds=[1])
    project.ara("run", "C", code=3)
    project.commit()
    clone = project.clone()
    for lab in (project, clone):
        mend(lab, result="{out}/big.csv")
    assert values(project) == [0.95] and "was not committed" in clone.show()["why"]
    for lab in (project, clone):
        mend(lab, result="stdout")
    assert (project.standing(), clone.standing()) == ("failed", "inconclusive")


def test_a_pattern_takes_only_what_this_trial_wrote_or_added(project):
    project.write("results/run_0.json", {"acc": 1})
    script(
        project,
        'json.dump({"acc": seed}, open(f"results/run_{time.time()}.json", "w"))',
        result="results/run_*.json",
    )
    body = r"""open("log.jsonl", "a").write('{"acc": 0.95}\n' if seed == 1 else '{"loss": 9}\n')"""
    script(project, body, "ADDS", result="log.jsonl")
    project.ara("run", "C", "ADDS", code=3)
    assert values(project) == [1, 2]
    assert values(project, "ADDS")[0] == 0.95 and "no 'acc'" in values(project, "ADDS")[1]


def test_a_script_that_runs_all_its_seeds(project):
    body = """
        runs = [{"seed": 7, "acc": 0.95}, {"seed": 8, "acc": 0.97}, *json.loads(sys.argv[1])]
        json.dump({"acc": 0.96, "std": 0.01, "runs": runs}, open(out + "/summary.json", "w"))
    """
    checks = [ACC, {"metric": "std", "max": 0.1}]
    more = {"C": "[]", "LACKS": '[{"seed": 9}]', "TWICE": '[{"seed": 8, "acc": 1}]'}
    for name, rows in more.items():
        script(
            project,
            body,
            name,
            checks=checks,
            command="{python} C.py {more}",
            params={"more": rows},
            rows="runs",
        )
        mend(project, name, seeds=None)
    project.ara("run", *more, code=None)
    assert [(seed["seed"], seed["verdict"]) for seed in project.show()["results"]] == [
        (7, "pass"),
        (8, "pass"),
    ]
    assert "no 'acc'" in values(project, "LACKS")[2]
    assert "2 rows say seed 8" in project.show("TWICE")["why"]


def test_a_table_of_seeds_is_pointed_out_and_rows_then_judges_each(project):
    body = r"""open(out + "/all.csv", "w").write("seed,acc\n1,0.2\n2,0.95\n")"""
    script(project, body, seeds=[1], result="{out}/all.csv")
    assert "rows of 2 seeds" in " ".join(project.json("run", "C")["claims"][0]["remarks"])
    mend(project, rows="@")
    assert values(project) == [0.2, 0.95]


def test_events_need_their_library_to_be_read_and_not_to_be_judged(project):
    for seed in (1, 2):
        write_events(project.root / f"made/{seed}", 1, [(1, "acc", 0.1)])
        write_events(project.root / f"made/{seed}", 2, [(2, "acc", 0.8 + seed / 10)])
    body = 'shutil.copytree(f"made/{seed}", out + "/tb/version_0")'
    script(project, body, result="{out}/**/*tfevents*")
    script(project, body, "LATER")
    lacking = without(project, "tensorboard")
    assert "pip install tensorboard" in project.ara("run", "C", env=lacking, code=2).text
    project.ara("run", "C", "LATER", code=3)
    mend(project, "LATER", result="{out}/tb/version_0")
    project.commit()
    clone = project.clone()
    clone.ara("gate", env=lacking)
    assert values(clone) == values(clone, "LATER") == [0.9, 1.0]
    assert "pip install tensorboard" in project.ara("adopt", "C", "made", env=lacking, code=2).text


def test_a_long_log_and_many_large_results_are_judged_under_a_cap_on_memory(project):
    """The cap is a quarter of a gigabyte, and the inputs are as much smaller than the stated ones."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256_000_000, 256_000_000))

    body = r"""open(out + "/log.csv", "w").write("step,a,b,acc\n" + "1,0.25,0.5,0.95\n" * 250_000)"""
    checks = [ACC, {"metric": "min(history[*].acc)", "min": 0.9}]
    script(project, body, "LONG", seeds=[1], checks=checks, result="{out}/log.csv")
    body = """
        open(out + "/summary.json", "w").write('{"acc": 0.95, "p": [' + "0.123456789," * 625_000 + "0]}")
    """
    script(project, body, seeds=range(10))
    project.ara("run", "C", "LONG", preexec_fn=cap)
    assert {claim["status"] for claim in project.json("gate", preexec_fn=cap)["claims"]} == {"pilot_pass"}
