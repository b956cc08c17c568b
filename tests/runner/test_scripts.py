"""A script that is forked from one import of its libraries must find nothing unusual."""

import pytest

from ara_cli.runner.reading import leading_libraries

LOOKS_AROUND = """\
"The docstring."
import atexit, json, os, pickle, random, signal, sys, threading, time
import numpy.random
import helper

class Model: pass
seed, out = int(sys.argv[1]), sys.argv[2]
if seed == 3: raise RuntimeError("it broke")
if seed == 4: sys.exit("it gave up")
names = [name for name in os.environ if not name.startswith("ARA_")]
seen = {
    "main": sorted(name for name in globals() if name[0] == "_"),
    "names": [__name__, __file__, __doc__, __spec__, sys.argv[0], sys.orig_argv[:2], len(sys.argv)],
    "path": [entry for entry in sys.path if not entry.endswith("/hook")],
    "environ": {name: os.environ[name] for name in names},
    "ours": [name for name in sys.modules if "ara_" in name and "editable" not in name],
    "pickled": type(pickle.loads(pickle.dumps(Model()))) is Model,
    "signals": [str(signal.getsignal(number)) for number in (signal.SIGTERM, signal.SIGPIPE)],
    "files": sorted(os.listdir("/dev/fd")),
    "streams": [sys.stdin.read(), sys.stdout.write_through],
}
forked = b"train.py" not in open("/proc/self/cmdline", "rb").read()
result = {"acc": 1, "seen": seen, "forked": forked, "drawn": [numpy.random.rand(), random.random()]}
threading.Thread(target=lambda: (time.sleep(0.1), result.update(joined=True))).start()
atexit.register(lambda: print(json.dumps(result)))
"""


def test_a_forked_script_finds_what_a_new_python_finds(lab):
    lab.write("src/train.py", LOOKS_AROUND)
    lab.write("src/helper.py", "RATE = 1\n")
    lab.claim(seeds=(1, 2, 3, 4), probe={"command": "{python} src/train.py {seed} {out}", "result": "stdout"})
    lab.run("--seeds", "1")
    alone = lab.results()[1]
    lab.run(code=3)
    first, second = lab.results()[1], lab.results()[2]
    assert (alone["forked"], first["forked"], first["joined"]) == (False, True, True)
    assert first["seen"] == second["seen"] == alone["seen"]
    assert len({*first["drawn"], *second["drawn"]}) == 4
    assert "RuntimeError: it broke" in lab.cause(3) and lab.cause(4).endswith("it gave up")
    assert "worker" not in (lab.latest() / "seed-3/log.txt").read_text()
    lab.write("src/helper.py", "RATE = 2\n")
    assert "stale" in lab.standing()


def test_forks_of_torch_draw_afresh_and_repeat_what_is_seeded(lab):
    source = """\
        import json, sys
        import torch
        unseeded = torch.rand(()).item()
        torch.manual_seed(int(sys.argv[1]) % 2)
        print(json.dumps({"acc": 1, "unseeded": unseeded, "seeded": torch.rand(()).item()}))
    """
    lab.write("train.py", source)
    lab.claim(seeds=(1, 2, 3), probe={"command": "{python} train.py {seed}", "result": "stdout"})
    lab.run()
    results = lab.results()
    assert len({result["unseeded"] for result in results.values()}) == 3
    assert results[1]["seeded"] == results[3]["seeded"] != results[2]["seeded"]
    assert "torch" in lab.records()[2]["environment"]["libraries"]


def test_a_project_file_named_like_a_loaded_module_is_the_one_imported(lab):
    lab.write("src/select.py", "OURS = 1\n")
    lab.write("src/train.py", "import numpy\nimport select\nprint({'acc': select.OURS})\n")
    lab.claim(probe={"command": "{python} src/train.py", "result": "stdout"})
    lab.run()
    assert lab.results() == {1: {"acc": 1}, 2: {"acc": 1}}


@pytest.mark.parametrize(
    ("script", "libraries"),
    [
        ("import os, torch.nn as nn\nfrom numpy import zeros\nrun()\nimport scipy", ["torch.nn", "numpy"]),
        ("import os\nos.environ['OMP_NUM_THREADS'] = '4'\nimport torch", []),
        ("import comet_ml\nimport torch", []),
        ("import quiet\nimport torch", ["numpy", "torch"]),
        ("import loud\nimport torch", ["numpy"]),
        ("def broken(:\nimport torch", []),
    ],
)
def test_only_what_a_script_imports_before_it_acts_is_shared(tmp_path, script, libraries):
    sources = {
        "train.py": script,
        "quiet.py": "import numpy\nRATE = 2\ndef twice(x): return x.copy()",
        "loud.py": "import numpy\nnumpy.seterr(all='raise')",
    }
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    files = {name: str(tmp_path / name) for name in sources}
    assert leading_libraries("train.py", files, is_module=False) == libraries
