"""Arms, tuning and steps, on every back end. Each is started detached, and carried on by `ara collect`."""

import json

import pytest

TRAIN = """\
import json, sys
method, lr, seed, out = sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
print("training", method, lr)
acc = {"ours": 0.9, "base": 0.6}[method] - abs(lr - 0.1) + seed / 1000
json.dump({"val": acc, "acc": acc}, open(out + "/summary.json", "w"))
"""
STEP = """\
import json, sys
seed, out = sys.argv[1:]
open(out + "/vocab.txt", "w").write(f"words {seed}")
open(out + "/model.pt", "w").write(seed * 6_000_000)
json.dump({"seed": int(seed)}, open(out + "/summary.json", "w"))
"""
READER = """\
def main(seed, model, vocab):
    seen = [model.name, model.read_text()[0], model.stat().st_size, vocab.name, vocab.read_text()]
    vocab.write_text("scribbled on")
    return {"acc": 0.9 + seed / 100, "seen": seen}
"""


def pipeline(lab, seeds=(1, 2), reader=READER):
    lab.write("train.py", STEP)
    lab.write("evaluate.py", reader)
    lab.claim("T", checks=(), seeds=seeds, probe={"command": "{python} train.py {seed} {out}"})
    needs = {"model": {"from": "T", "file": "model.pt"}, "vocab": {"from": "T", "file": "vocab.txt"}}
    lab.claim(seeds=seeds, probe={"function": "evaluate:main", "needs": needs})


def test_a_matrix_is_tuned_and_then_judged(anywhere):
    lab = anywhere
    lab.write("train.py", TRAIN)
    probe = {
        "command": "{python} train.py {method} {lr} {seed} {out}",
        "matrix": {"method": ["ours", "base"], "lr": [0.1, 0.3]},
        "select": {"axis": "lr", "highest": "val"},
    }
    check = {"metric": "acc", "where": {"method": "ours"}, "versus": {"method": "base"}, "above": 0}
    lab.claim(checks=[check], probe=probe)
    lab.run("--detach")
    lab.ara("collect", "--wait")
    assert (lab.standing(), lab.work_left()) == ("pilot_pass", [])
    assert sorted(record["seed"] for record in lab.trials(name="record.json")) == [0, 0, 0, 0, 1, 1, 2, 2]
    shown = lab.ara("logs", "C", "--where", "method=base", "--seed", "2").stdout
    assert shown == "method=base, lr=0.1 seed 2 | training base 0.1\n"


def test_a_reader_is_given_the_outputs_of_its_own_seeds_step(anywhere):
    lab = anywhere
    pipeline(lab)
    lab.run("--detach")
    lab.ara("collect", "--wait")
    for seed, result in lab.results().items():
        assert result["seen"] == ["model.pt", str(seed), 6_000_000, "vocab.txt", f"words {seed}"]
        assert lab.records()[seed]["steps"]["model"]["trial"].endswith(f"seed-{seed}")
    assert (lab.standing(), len(lab.results()), len(lab.trials("T"))) == ("pilot_pass", 2, 2)
    assert (lab.latest("T") / "seed-1/vocab.txt").read_text() == "words 1"


def test_a_large_output_never_travels_and_a_small_one_does(over_ssh):
    lab = over_ssh
    pipeline(lab, seeds=[1])
    lab.ara("run", "T")
    small = {"vocab": {"from": "T", "file": "vocab.txt"}}
    lab.script(
        "report(text=open(sys.argv[1]).read())", [1], "D", command="{python} probe.py {vocab}", needs=small
    )
    lab.ara("run", "D", *lab.where)
    assert (lab.results("D")[1]["text"], len(lab.trials("T"))) == ("words 1", 1)
    lab.run()
    assert (lab.standing(), len(lab.trials("T"))) == ("pilot_pass", 2)
    assert json.loads((lab.latest("T") / "run.json").read_text())["host"] == "far"
    assert max(path.stat().st_size for path in lab.workdir.glob("store/*")) < 100_000


@pytest.mark.parametrize("anywhere", ["lab", "over_ssh"], indirect=True)
def test_a_reader_that_alters_a_large_output_is_invalid(anywhere):
    lab = anywhere
    pipeline(lab, seeds=[1], reader=READER.replace("vocab.write_text", "model.write_text"))
    lab.run(code=3)
    assert lab.cause().startswith("step changed: model.pt")


def test_trials_that_overlapped_on_a_file_then_take_turns(lab):
    body = """
        open("best.txt", "w").write(str(seed))
        if not os.path.exists(state + "/again"):
            open(f"{state}/go-{3 - seed}", "w").close()
            hold()
        time.sleep(0.1)
        report(best=open("best.txt").read())
    """
    lab.script(body)
    lab.run("--jobs", "2", code=3)
    assert lab.standing() == "inconclusive"
    (lab.state / "again").touch()
    lab.run("--jobs", "2")
    assert {seed: result["best"] for seed, result in lab.results().items()} == {1: "1", 2: "2"}
    assert lab.standing() == "pilot_pass"
