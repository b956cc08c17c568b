"""Probes that are Python functions."""

import random

import pytest


def test_values_are_converted_and_do_not_depend_on_jobs(lab):
    source = """
        import dataclasses, enum, numpy, pydantic, torch
        print("imported")
        calls = []
        class Scores(pydantic.BaseModel):
            f1: float
        @dataclasses.dataclass
        class Config:
            kind: enum.Enum
        def main(seed, device, out, width):
            torch.manual_seed(seed)
            calls.append(seed)
            (out / "note").write_text(device)
            return {
                "acc": numpy.float32(1), "ok": numpy.bool_(True), numpy.int64(3): numpy.eye(2),
                "loss": torch.ones((), requires_grad=True), "rows": (torch.arange(2), Scores(f1=0.5)),
                "config": Config(enum.Enum("Kind", {"A": "a"}).A), "calls": len(calls),
                "sum": (torch.randn(width, width) @ torch.randn(width, width)).sum(),
            }
    """
    lab.function(source, params={"width": 300})
    lab.run("--jobs", "1")
    one_at_a_time = lab.results()
    assert lab.started() == [0] and "seed 3 | imported" in lab.ara("logs", "C").stdout
    lab.run("--jobs", "3")
    assert lab.results() == one_at_a_time
    assert len({result.pop("sum") for result in one_at_a_time.values()}) == 3
    assert one_at_a_time[3] == {
        "acc": 1,
        "ok": True,
        "3": [[1, 0], [0, 1]],
        "loss": 1,
        "rows": [[0, 1], {"f1": 0.5}],
        "config": {"kind": "a"},
        "calls": 1,
    }
    assert lab.records()[1]["environment"]["threads"] == 1


@pytest.mark.parametrize(
    "source",
    [
        "file = open(__file__, 'rb', buffering=0)\nmain = lambda: {'acc': int(bool(file.read()))}",
        "from concurrent.futures import ThreadPoolExecutor as Pool\npool = Pool(1)\n"
        "pool.submit(int).result()\nmain = lambda: {'acc': pool.submit(int, '1').result(20)}",
        "SEED = int(os.environ['ARA_SEED'])\nmain = lambda seed: {'acc': int(seed == SEED)}",
    ],
    ids=["an open file", "a thread", "the seed"],
)
def test_an_import_that_seeds_cannot_share_is_repeated(lab, source):
    lab.function(source)
    lab.run()
    assert lab.standing() == "pilot_pass"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("os.abort()", "signal 6"),
        ("import time; time.sleep(600)", "timeout"),
        ("mane = 1", "no attribute 'main'"),
        ("main = lambda: [1]", "returned list, not a mapping"),
        ("main = lambda: {'acc': 1, 'model': object()}", "which JSON cannot"),
        ("main = lambda: exit(0)", "called exit(0)"),
    ],
)
def test_each_seed_owns_a_failure(lab, source, cause):
    lab.function(source, seeds=(1, 2), timeout=1 if cause == "timeout" else 60)
    lab.run("--jobs", "2", code=3)
    assert cause in lab.cause(1) and cause in lab.cause(2)


def test_an_import_that_hangs_can_be_cancelled(lab):
    lab.function("import time; time.sleep(600)")
    lab.run("--detach")
    importer = lab.pid(0)
    lab.ara("cancel", "C")
    lab.wait_until_gone(importer)
    assert set(lab.states().values()) == {"cancelled"} and lab.standing() == "open"


def test_a_function_may_use_a_process_pool(lab):
    source = """
        import multiprocessing
        def square(x):
            return x * x
        def main(seed):
            with multiprocessing.get_context(["fork", "spawn"][seed]).Pool(2) as pool:
                return {"acc": sum(pool.map(square, [1, 2]))}
    """
    lab.function(source, seeds=(0, 1))
    lab.run()
    assert lab.results() == {0: {"acc": 5}, 1: {"acc": 5}}


def test_arms_share_one_import(lab):
    lab.function("main = lambda seed, width: {'acc': 1, 'n': seed * width}", matrix={"width": [1, 10, 100]})
    lab.run()
    assert lab.started() == [0]
    assert sorted(result["n"] for result in lab.trials()) == [1, 2, 3, 10, 20, 30, 100, 200, 300]
    assert "width=10 seed 2" in lab.run("--where", "width=10", "--seeds", "2").text


@pytest.mark.parametrize(
    "draw",
    [
        "import numpy; rng = numpy.random.default_rng(); draw = rng.random",
        "import random; draw = random.Random().random",
        "import numpy; first = numpy.random.rand(); draw = lambda: first",
        "import time; began = time.time_ns(); draw = lambda: began",
        "import numpy.random; draw = lambda: numpy.random.rand()",
    ],
    ids=["numpy's generator", "Python's", "a draw", "the clock", "the global generator"],
)
def test_what_is_unseeded_differs_between_seeds_as_it_does_when_they_run_singly(lab, draw):
    lab.function(f"{draw}\nmain = lambda: {{'acc': 1, 'drawn': draw()}}")
    lab.run()
    assert len({result["drawn"] for result in lab.results().values()}) == 3


def test_what_an_import_seeds_stays_seeded(lab):
    lab.function("import random; random.seed(7)\nmain = lambda: {'acc': 1, 'drawn': random.random()}")
    lab.run()
    assert {result["drawn"] for result in lab.results().values()} == {random.Random(7).random()}


def test_a_param_that_is_not_taken_is_refused(lab):
    lab.function("def main(seed, lr=1): return {'acc': lr}", params={"lrr": 0.5})
    text = lab.run(code=2).text
    assert "takes no argument 'lrr'" in text and "did you mean lr" in text
    assert (lab.started(), lab.evidence("C/*/run.json")) == ([], [])

    # Only running it shows what a decorated function takes. It is still never called.
    wrapped = "import functools\n@functools.cache\ndef main(seed, lr=1): raise SystemExit('called')"
    lab.function(wrapped, seeds=[1], params={"lrr": 0.5})
    assert "takes no argument 'lrr'" in lab.run(code=3).text
    assert (lab.states(), lab.standing()) == ({1: "not_started"}, "open")

    lab.function("def main(seed, **rest): return {'acc': rest['lrr'] * 2}", seeds=[1], params={"lrr": 0.5})
    lab.run()
    assert lab.results() == {1: {"acc": 1}}


LOGGERS = """
    import atexit, threading, time
    class Buffer:
        def __init__(self, path): self.path = path
        def __del__(self, open=open):
            with open(self.path, "w") as file: file.write("finalised")
    def main(seed, out):
        global kept
        atexit.register((out / "handler").write_text, "at exit")
        threading.Thread(target=lambda: (time.sleep(0.2), (out / "thread").write_text("joined"))).start()
        if seed == 2:
            kept = open(out / "more", "w")
            kept.write("unclosed")
        if seed == 3:
            kept = Buffer(out / "more")
        return {"acc": 1}
"""


@pytest.mark.parametrize("env", [{}, {"PYTHONHASHSEED": "0"}], ids=["forked", "in a new interpreter"])
def test_outputs_are_what_plain_python_leaves(lab, env):
    lab.function(LOGGERS, env=env)
    lab.run("--jobs", "3")
    left = {f"{path.parent.name}/{path.name}": path.read_text() for path in lab.latest().glob("seed-*/*")}
    assert (left["seed-2/more"], left["seed-3/more"]) == ("unclosed", "finalised")
    for seed in (1, 2, 3):
        assert (left[f"seed-{seed}/handler"], left[f"seed-{seed}/thread"]) == ("at exit", "joined")


@pytest.mark.parametrize("anywhere", ["lab", "over_ssh"], indirect=True)
def test_a_variable_that_python_reads_at_start_up_takes_effect(anywhere):
    lab = anywhere
    lab.function(
        "import sys\nmain = lambda: {'acc': 1 - sys.flags.hash_randomization}",
        [1],
        env={"PYTHONHASHSEED": "0"},
    )
    lab.run()
    assert lab.standing() == "pilot_pass"
    assert "worker" not in str(lab.records()[1]["sources"])
