"""What the fingerprint finds by itself, and what it leaves out."""

import os
import shutil

import pytest

from tests.harness import PROBE, Project

FILES = {
    "run.sh": '#!/bin/sh\nHERE=$(dirname "$0")\n# not unrelated.py\n'
    'sh "$HERE/tools/inner" "$@" > shell.log\n',
    "tools/inner": '"$1" scripts/train.py --config=configs/a.yaml '
    '"configs/with space.yaml" --log train.log\n',
    "scripts/train.py": "import importlib, beside, pkg.deep\nfrom ns.sub import leaf\n"
    "importlib.import_module('plug' + 'in')\nopen('train.log', 'a').write('x')\n"
    "def later():\n    import lazy\n" + PROBE,
    "scripts/beside.py": "",
    "scripts/plugin.py": "",
    "lazy.py": "",
    "src/pkg/__init__.py": "",
    "src/pkg/deep.py": "from . import sibling\nfrom .inner.most import thing\n",
    "src/pkg/sibling.py": "",
    "src/pkg/inner/most.py": "thing = 1\n",
    "src/pkg/unused.py": "",
    "ns/sub/leaf.py": "",
    "configs/a.yaml": "a: 1\n",
    "configs/with space.yaml": "",
    "configs/by_param.yaml": "",
    "configs/seed1.yaml": "",
    "configs/unused.yaml": "",
    "tables/one.csv": "",
    "unrelated.py": "",
    ".env": "",
}
NOT_SOURCES = ["unrelated.py", "src/pkg/unused.py", "configs/unused.yaml", ".env"]
SPEC = {
    "command": "sh run.sh {python} {extra} configs/seed{seed}.yaml .env",
    "params": {"extra": "configs/by_param.yaml"},
    "inputs": ["tables/*.csv"],
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("staleness") / "lab")
    for name, text in FILES.items():
        project.write(name, text)
    project.claim(probe=SPEC)
    project.ara("run", "C")
    return project


@pytest.fixture
def lab(ran, tmp_path):
    """A copy, so the project's location and modification times differ too."""
    return Project(shutil.copytree(ran.root, tmp_path / "moved", copy_function=shutil.copyfile))


@pytest.mark.parametrize("name", [name for name in FILES if name not in NOT_SOURCES])
def test_editing_a_source_is_named(lab, name):
    lab.edit(name)
    shown = lab.show()
    assert (shown["flags"], shown["changed"]) == (["stale"], [f"{name} changed"])


def test_everything_else_leaves_it_fresh(lab):
    for name in (*NOT_SOURCES, "train.log", "shell.log"):
        lab.edit(name)
    lab.write("src/pkg/__pycache__/deep.cpython-311.pyc", "junk")
    lab.write("scripts/train.py", FILES["scripts/train.py"].replace("\n", "\r\n").encode())
    lab.claim(probe={**SPEC, "timeout": "2h"}, notes="Other words.", seeds=[2, 1])
    assert lab.standing() == "pilot_pass"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"params": {"extra": "x"}}, "param extra configs/by_param.yaml -> x"),
        ({"env": {"A": "1"}}, "env A added"),
        ({"command": SPEC["command"] + " --fast"}, "command changed"),
    ],
)
def test_changing_the_probe_is_named(lab, change, named):
    lab.claim(probe=SPEC | change)
    assert named in lab.show()["changed"]


def test_new_and_removed_files_are_named(lab):
    lab.write("tables/two.csv", "")
    os.remove(lab.root / "scripts/plugin.py")
    assert lab.show()["changed"] == ["tables/two.csv added", "scripts/plugin.py removed"]


def test_a_module_seen_only_at_run_time_is_tracked_from_then_on(lab):
    lab.edit("scripts/plugin.py")
    lab.ara("run", "--stale")
    assert lab.standing() == "pilot_pass"
    lab.edit("scripts/plugin.py")
    assert lab.standing() == "pilot_pass stale"


@pytest.mark.parametrize(
    "probe",
    [
        {"command": "{python} -m lib.main"},
        {"command": "{python} -c 'import lib.main'"},
        {"command": "sh -c 'cd . && {python} -m lib'"},
        {"command": "sh -c 'export A=1 && {python} -m lib.main --out {out}'"},
        {"command": "{python} -c 'import lib.main; print({seed}, \"{out}\")'"},
        {"command": "bash -eu wrapper {python}"},
        {"function": "lib.work:run"},
    ],
    ids=str,
)
def test_modules_are_found_however_they_are_started(project, probe):
    project.write("lib/work.py", "from lib import helper\ndef run(): return {'acc': 1}\n")
    project.write("lib/helper.py", "")
    project.write("wrapper", '"$1" -m lib.main')
    for name in ("main", "__main__"):
        project.write(f"lib/{name}.py", "from . import work\n" + PROBE)
    project.claim(probe=probe)
    project.ara("run", "C")
    assert '"lib/helper.py"' in project.evidence("C/*/run.json")[0].read_text()


@pytest.mark.parametrize(
    "name", ["cf/{device}.json", "cf/$ARA_DEVICE.json", "--config=cf/${ARA_DEVICE}.json"]
)
def test_a_name_that_is_completed_at_run_time_stands_for_every_such_file(project, name):
    project.write("cf/cpu.json", "{}")
    project.claim(probe={"command": f"sh -c '{{python}} probe.py {name}'"})
    project.ara("run", "C")
    project.edit("cf/cpu.json")
    assert project.show()["changed"] == ["cf/cpu.json changed"]


def test_data_that_is_declared_after_a_run_is_tracked_from_the_next(project):
    project.write("d/x", "1")
    project.claim()
    project.ara("run", "C")
    project.claim(probe={"data": ["d"]})
    assert project.show()["changed"] == ["the list of data changed"]
    project.ara("run", "--stale")
    project.edit("d/x")
    assert project.standing() == "pilot_pass stale"


def test_a_function_from_an_installed_package_is_fingerprinted(project, tmp_path):
    site = Project(tmp_path / "site-packages")
    site.write("theirs/__init__.py", "from theirs.core import run\n")
    site.write("theirs/core.py", "def run(): return {'acc': 1}\n")
    project.env["PYTHONPATH"] += f":{site.root}"
    project.claim(probe={"function": "theirs:run"})
    project.ara("run", "C")
    assert project.standing() == "pilot_pass"
    site.edit("theirs/core.py")
    assert project.show()["changed"] == ["theirs/core.py changed"]


def test_a_file_that_the_probe_writes_is_no_source(project):
    project.write("probe.py", "import sys, time; open(sys.argv[1], 'w').write(str(time.time()))\n" + PROBE)
    project.claim(probe={"command": "{python} probe.py model.pt"})
    project.write("model.pt", "from a run by hand")
    project.ara("run", "C")
    assert project.standing() == "pilot_pass"


def test_a_tracked_file_that_a_shell_rewrites_can_be_declared(project):
    project.write("probe.py", "import os; os.system('date +%N >' + 'model.pt')\n" + PROBE)
    project.claim(seeds=[1])
    project.write("model.pt", "")
    project.commit()
    project.ara("run", "C", code=None)
    assert "probe.outputs" in project.ara("show", "C").text
    project.claim(seeds=[1], probe={"outputs": ["*.pt"]})
    assert project.standing() == "pilot_pass"


def test_an_input_or_function_that_is_not_there_is_a_spec_error(project):
    project.claim("A", probe={"inputs": ["confgs/*"]})
    project.claim("B", probe={"function": "nowhere:run"})
    assert "nothing matches 'confgs/*'" in project.ara("run", "A", code=2).text
    assert "no module 'nowhere'" in project.ara("run", "B", code=2).text
