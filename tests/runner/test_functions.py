"""Probes that are Python functions."""

import textwrap

import pytest

COUNTED = """\
import os
with open(os.environ["STATE"] + "/starts", "a") as file:
    print(0, os.getpid(), file=file)
"""


def function(lab, source, seeds=(1, 2, 3), **probe):
    """Each import shows in `lab.started()`."""
    lab.write("train.py", COUNTED + textwrap.dedent(source))
    lab.claim(seeds=seeds, probe={"function": "train:main", "env": {"STATE": str(lab.state)}, **probe})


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
    function(lab, source, params={"width": 300, "unused": 1})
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
    function(lab, source)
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
    function(lab, source, seeds=(1, 2), timeout=1 if cause == "timeout" else 60)
    lab.run("--jobs", "2", code=3)
    assert cause in lab.cause(1) and cause in lab.cause(2)


def test_an_import_that_hangs_can_be_cancelled(lab):
    function(lab, "import time; time.sleep(600)")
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
    function(lab, source, seeds=(0, 1))
    lab.run()
    assert lab.results() == {0: {"acc": 5}, 1: {"acc": 5}}
