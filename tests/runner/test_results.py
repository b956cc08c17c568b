"""Where a result comes from, and when there is none."""

import py_compile

import pytest

from tests.harness import wait_for
from tests.runner.lab import HELD


def test_last_weeks_result_is_not_taken_and_not_lost(lab):
    old = lab.write("results/metrics.json", {"acc": 1, "from": "last week"})
    lab.script("pass", seeds=[1], result="results/metrics.json")
    assert "old file" in lab.run(code=3).text
    assert lab.standing() == "inconclusive" and "last week" in old.read_text()

    lab.script(
        "json.dump({'acc': 1}, open('results/metrics.json', 'w'))", seeds=[1], result="results/metrics.json"
    )
    lab.run()
    assert "last week" in lab.read(lab.records()[1]["kept"]["previous/metrics.json"]["place"])


def test_seeds_that_share_a_result_file_take_turns(anywhere):
    lab = anywhere
    body = "json.dump({'acc': 1, 'seed': seed}, open('results/m.json', 'w')); time.sleep(0.2)"
    (lab.root / "results").mkdir()
    lab.script(body, seeds=(1, 2, 3), result="results/m.json")
    lab.run("--jobs", "3")
    assert {seed: result["seed"] for seed, result in lab.results().items()} == {1: 1, 2: 2, 3: 3}


def test_the_last_line_of_json_lines_is_the_result(lab):
    body = (
        r"""open(out + '/m.jsonl', 'w').write('{"acc": 1}\r\n{"acc": 0.2}\r\n' + '{"acc": 1' * (seed - 1))"""
    )
    lab.script(body, result="{out}/m.jsonl")
    lab.run(code=3)
    assert [seed["verdict"] for seed in lab.show()["results"]] == ["failed", "invalid"]


def test_the_last_json_line_printed_is_the_result(lab):
    body = r"""
        if seed == 1: print('{"acc": 0}\n 50%\r  {"acc": 1}\r\n' + "{'not': 'json'}\n" * 200 + "bye")
        if seed == 2: print(json.dumps({"acc": 1, "long": "x" * 3_000_000}), end="")
        if seed == 3: print("acc is 1")
        print('{"acc": 0}', file=sys.stderr)
    """
    lab.script(body, seeds=(1, 2, 3), result="stdout")
    lab.run(code=3)
    assert {seed: result["acc"] for seed, result in lab.results().items()} == {1: 1, 2: 1}
    assert "json.dumps" in lab.cause(3)


def test_exit_codes_says_which_exits_leave_a_result(lab):
    lab.script("report(); sys.exit(seed)", seeds=(0, 5, 6), exit_codes=[0, 5])
    lab.run(code=3)
    assert lab.states() == {0: "finished", 5: "finished", 6: "no_result"}
    assert "exit code 6" in lab.cause(6)


def test_results_that_cannot_be_read(lab):
    lab.write("elsewhere/summary.json", {"acc": 1})
    body = """
        path = out + "/summary.json"
        if seed == 1: open(path, "w")
        if seed == 2: open(path, "w").truncate(101_000_000)
        if seed == 3: os.symlink(os.path.abspath("elsewhere/summary.json"), path)
        if seed == 4: os.rmdir(out); os.symlink(os.path.abspath("elsewhere"), out)
        if seed == 5: os.mkfifo(path)
        if seed == 6: os.rmdir(out)
    """
    lab.script(body, seeds=range(1, 7))
    lab.run(code=3)
    words = ["empty", "100 MB", "link", "link", "not a plain file", "did not write {out}/summary.json"]
    assert all(word in lab.cause(seed) for seed, word in enumerate(words, 1)), lab.records()
    assert (lab.root / "elsewhere/summary.json").exists()


def test_a_command_that_does_not_exist(lab):
    lab.script(command="no-such-program {seed}")
    assert "cannot start 'no-such-program'" in lab.run(code=3).text


@pytest.mark.parametrize("load", ["import model", "__import__('importlib').import_module('mo' + 'del')"])
def test_a_source_edited_during_the_run_leaves_no_result(lab, load):
    lab.write("model.py", "")
    lab.script(f"{load}; open(state + '/go-loaded', 'w'); {HELD}", seeds=[1])
    client = lab.begin()
    wait_for((lab.state / "go-loaded").exists)
    lab.edit("model.py")
    lab.release()
    client.communicate()
    assert client.returncode == 3 and lab.cause().startswith("source changed: model.py")
    assert "_summary.json" in lab.records()[1]["files"]


@pytest.mark.parametrize(
    "probe",
    [{"command": "{python} train.py"}, {"command": "{python} -E train.py"}, {"function": "train:main"}],
    ids=["script", "script without our hook", "function"],
)
def test_old_bytecode_never_runs(lab, probe):
    model = lab.write("model.py", "ACC = 0.99\n")
    py_compile.compile(model, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    model.write_text("ACC = 0.11\n")
    lab.write(
        "train.py",
        """
        import json, model
        main = lambda: {"acc": model.ACC}
        print(json.dumps(main()))
        """,
    )
    lab.claim(probe=probe | ({"result": "stdout"} if "command" in probe else {}))
    lab.run(code=1)
    assert lab.results()[1] == {"acc": 0.11}
