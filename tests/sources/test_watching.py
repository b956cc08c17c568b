"""A version holds what a trial really used, with nothing declared; and nothing else."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from tests.harness import Project, wait_for
from tests.sources.labs import (
    REPORT,
    amend_probe,
    assert_all_pass,
    command_claim,
    script_claim,
    stale,
    standings,
)

LOADS_BY_NAME = "import importlib\nacc = importlib.import_module('mod' + 'els.NAME').ACC" + REPORT
COMPILED = f"fast{EXTENSION_SUFFIXES[0]}"
CAN_COMPILE = shutil.which("cc") and os.path.exists(f"{sysconfig.get_path('include')}/Python.h")
C_MODULE = """\
#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
"""

# Names are put together at run time, so that no literal gives them away.
SCRIPTS = {
    "opened": ("conf/opened.json", "open('conf/' + 'opened.json').read()"),
    "by-path": (
        "conf/.hidden",
        "from pathlib import Path; os.chdir('conf'); Path('.hid' + 'den').read_text()",
    ),
    "child": ("kids/child.py", "import subprocess; subprocess.run([sys.executable, 'kids/chi' + 'ld.py'])"),
    "bare-child": (
        "conf/bare.txt",
        "import subprocess; subprocess.run([sys.executable, '-c', 'open(\"conf/bare\" + \".txt\")'], env={})",
    ),
    "shell-child": ("kids/child.sh", "os.system('sh kids/chi' + 'ld.sh')"),
    "run-path": ("kids/ran.py", "import runpy; runpy.run_path('kids/r' + 'an.py')"),
    "pool": (
        "conf/pool.txt",
        "import multiprocessing as m, pathlib\n"
        "with m.get_context('fork').Pool(1) as p:\n"
        "    p.map(pathlib.Path.read_text, [pathlib.Path('conf/po' + 'ol.txt')])",
    ),
    "literal": ("conf/x.h5", "PATH = 'conf/x.h5'  # as h5py, which opens it from C, would be given it"),
    "joined": ("conf/y.h5", "PATH = os.path.join('conf', 'y.h5')"),
    "by-config": ("conf/z.h5", "open('conf/' + 'names.yaml').read()"),
}
EDITED = {id: file for id, (file, _) in SCRIPTS.items()} | {
    "folder": "tables/deep/b.txt",
    "awk": "conf/awk.txt",
    "exported": "src/models/exported.py",
    "prefixed": "src/models/prefixed.py",
    "by-bash": "src/models/by_bash.py",
    "unwatched": "src/models/unwatched.py",
    "sibling": "../lib/sibling.py",
    "after-cd": "../lib/after_cd.py",
    "editable": "../lib/mylib/__init__.py",
}
NEVER = [
    ".env.local",
    ".cache/a",
    "wandb/a",
    "mlruns/a",
    "mlflow.db",
    "env/bin/tool",
    "logs/a.txt",
    "../notes.txt",
]


def make_lab(root):
    project = Project(root)
    for name in (*EDITED.values(), *NEVER, "env/pyvenv.cfg", "conf/unused.json", "unused.h5"):
        project.write(name, "ACC = 0.95\n" if name.endswith(".py") else "")
    project.write("conf/names.yaml", "data: conf/z.h5  # not unused.h5\n")
    for id, (_, body) in SCRIPTS.items():
        script_claim(project, id, body)
    script_claim(project, "folder", "", words="--tables tables")
    project.write(
        "score.awk", 'BEGIN { getline line < "conf/awk.txt"; print "{\\"acc\\": 0.95}" }  # "unused.h5"'
    )
    command_claim(project, "awk", "awk -f score.awk")
    wrappers = {
        "exported": ("sh", 'export PYTHONPATH=src\n"$1" loads/exported.py'),
        "prefixed": ("sh", "PYTHONPATH=src python3 loads/prefixed.py"),
        "by-bash": (
            "bash",
            f"export PYTHONPATH=src\nmkdir -p loads && cd $_/..\n{sys.executable} loads/by_bash.py",
        ),
        "unwatched": ("sh", f"PYTHONPATH=src {sys.executable} loads/unwatched.py"),
        "after-cd": ("sh", 'cd ../lib\n"$1" after_cd.py'),
    }
    for id, (shell, text) in wrappers.items():
        module = id.replace("-", "_")
        project.write(f"loads/{module}.py", LOADS_BY_NAME.replace("NAME", module))
        project.write(f"{id}.sh", f"set -e\n{text}\n")
        command_claim(project, id, f"{shell} {id}.sh {{python}}")
    for name in ("sibling", "after_cd"):
        project.write(f"../lib/{name}.py", "acc = 0.95" + REPORT)
    command_claim(project, "sibling", "{python} ../lib/sibling.py")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root.parent / "other"], check=True)
    next(root.parent.glob("other/lib/*/site-packages")).joinpath("editable.pth").write_text(
        f"{root.parent}/lib"
    )
    project.write("editable.py", "import mylib\nacc = mylib.ACC" + REPORT)
    command_claim(project, "editable", "../other/bin/python editable.py")
    body = f"""
        for name in {NEVER}: open(name).read()
        open('scratch.txt', 'w').write(str(time.time()))
        open('runs/%d.txt' % seed, 'w').write(str(time.time()))
        os.system('date +%N > by-shell.txt')
        print('by-shell.txt', file=sys.stderr)
    """
    project.write("runs/old.txt", "")
    script_claim(project, "never", body, seeds=(1, 2), words="--work runs", outputs=["logs"])
    project.commit()
    project.ara("run", "--all")
    return project


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return make_lab(tmp_path_factory.mktemp("watching") / "lab")


def test_what_no_trial_used_leaves_everything_fresh(lab):
    assert_all_pass(lab)
    for name in (*NEVER, "conf/unused.json", "unused.h5", "scratch.txt", "by-shell.txt", "runs/old.txt"):
        lab.edit(name, "1")
    lab.write("tables/.a.txt.swp", "")
    lab.ara("run", "never")
    assert_all_pass(lab)


@pytest.mark.parametrize("id", EDITED)
def test_each_way_of_using_a_file_is_seen(lab, id):
    file, text = EDITED[id], lab.read(EDITED[id])
    lab.edit(file, "more = 1\n")
    try:
        # With no hook at all, every module that the wrapper puts on the path has to count.
        assert set(stale(lab)) == ({id, "unwatched"} if file.startswith("src/") else {id})
    finally:
        lab.write(file, text)


def test_a_file_that_appears_where_a_script_looks_is_named(project):
    script_claim(project, "C", "os.path.exists('local.json')  # or 'other.json'", words="tables")
    project.write("tables/a.txt", "")
    project.ara("run", "C")
    for name in ("other.json", "local.json", "tables/b.txt"):
        project.write(name, "{}")
    assert sorted(project.show()["changed"]) == ["local.json added", "tables/b.txt added"]


@pytest.mark.skipif(not CAN_COMPILE, reason="needs a C compiler and Python's headers")
def test_a_compiled_module_counts(project):
    include = sysconfig.get_path("include")
    build = ["cc", "-shared", "-fPIC", f"-I{include}", "-xc", "-", "-o", project.root / COMPILED]
    subprocess.run(build, input=C_MODULE, text=True, check=True)
    script_claim(project, "C", "import fast")
    project.ara("run", "C")
    subprocess.run(build, input=C_MODULE + "int more = 1;", text=True, check=True)
    assert project.show()["changed"] == [f"{COMPILED} changed"]


def test_outputs_never_hide_an_input_and_a_star_stops_at_a_slash(project):
    for name in ("configs/m.json", "configs/opened.json", "top.json", "out.json"):
        project.write(name, "1")
    body = "open('configs/opened.json').read(), open('out.json').read()"
    script_claim(project, "C", body, inputs=["configs/m.json", "top.json"], outputs=["*.json"])
    project.ara("run", "C")
    for name in ("configs/m.json", "configs/opened.json", "top.json", "out.json"):
        project.write(name, "2")
    changed = ["configs/m.json changed", "configs/opened.json changed", "top.json changed"]
    assert sorted(project.show()["changed"]) == changed


def test_a_cosmetic_edit_costs_nothing_and_wipes_no_failure(project):
    project.write("conf.yaml", "acc: 0.5\n")
    script_claim(
        project, "C", "import yaml; acc = yaml.safe_load(open('co' + 'nf.yaml'))['acc']", words="'a b'"
    )
    project.ara("run", "C", code=1)
    project.edit("C.py", "# try again\n")
    project.write("conf.yaml", "# why\n{acc: 0.50}\n")
    amend_probe(project, "C", command='{python}   "C.py" \\\n a\\ b')
    assert project.standing() == "failed"


def test_only_a_change_of_meaning_voids_a_running_trial(project):
    body = """
        import {0}_module
        open('{0}' + '.json').read()
        open('../{0}.began', 'w').close()
        while not os.path.exists('../go'): time.sleep(0.02)
    """
    edits = {
        "cosmetic": {"cosmetic_module.py": "x=1  # one", "cosmetic.json": "[ 1 ]\n"},
        "module": {"module_module.py": "x = 2"},
        "config": {"config.json": "[2]"},
    }
    for id in edits:
        project.write(f"{id}_module.py", "x = 1")
        project.write(f"{id}.json", "[1]")
        script_claim(project, id, body.format(id), seeds=(1, 2) if id == "cosmetic" else (1,))
    amend_probe(project, "cosmetic", seeds=[1, 2, 3])
    running = [
        project.start("run", "cosmetic", "--jobs", 1),
        project.start("run", "module", "config", "--jobs", 2),
    ]
    for id, files in edits.items():
        wait_for((project.root.parent / f"{id}.began").exists)
        for name, text in files.items():
            project.write(name, text)
    project.write("../go", "")
    output = " ".join(" ".join(process.communicate()[0] for process in running).split())
    assert "source changed: module_module.py" in output
    assert "source changed: config.json" in output
    project.write("module_module.py", "x = 1")
    project.write("config.json", "[1]")
    assert standings(project) == {
        "cosmetic": "pilot_pass",
        "module": "inconclusive",
        "config": "inconclusive",
    }


def test_a_notebook_run_in_place_is_stale_only_when_its_code_changes(project):
    def save(source, outputs):
        cell = {"cell_type": "code", "source": [source], "outputs": outputs, "metadata": {}}
        project.write("study.ipynb", {"cells": [cell]})

    body = """
        import json
        book = json.load(open(sys.argv[1]))
        exec(book['cells'][0]['source'][0])
        book['cells'][0]['outputs'] = [time.time()]
        json.dump(book, open('draft', 'w'))
        os.replace('draft', sys.argv[1])
    """
    script_claim(project, "C", body, seeds=(1, 2), words="study.ipynb")
    save("acc = 0.97", [])
    project.ara("run", "C", "--jobs", 1)
    save("acc=0.97", [])
    assert project.standing() == "pilot_pass"
    save("acc = 0.1", [])
    assert project.show()["changed"] == ["study.ipynb changed"]


def test_an_exception_is_a_crash_whatever_the_exit_code(project):
    progress = "print('{\"acc\": 0.99}', flush=True)\n"
    project.write("dies.py", progress + "raise RuntimeError('out of memory')")
    project.write("exits.py", progress + "import sys\ntry: 1 / 0\nexcept Exception: sys.exit(1)")
    project.write("lives.py", progress)
    command_claim(project, "piped", "sh -c '{python} dies.py | cat'")
    command_claim(project, "allowed", "{python} dies.py", exit_codes=[0, 1])
    command_claim(project, "as-hydra-does", "sh -c '{python} exits.py | cat'")
    script_claim(project, "wrapped", "import subprocess; subprocess.run([sys.executable, 'dies.py'])")
    command_claim(project, "tries-import", "sh -c '{python} -c \"import apex\"; {python} lives.py | cat'")
    script_claim(project, "tests-code", "import subprocess; subprocess.run([sys.executable, '-c', '1 / 0'])")
    assert "dies.py died of RuntimeError: out of memory" in project.ara("run", "--all", code=3).text
    crashed = dict.fromkeys(["piped", "allowed", "as-hydra-does", "wrapped"], "inconclusive")
    assert standings(project) == crashed | dict.fromkeys(["tries-import", "tests-code"], "pilot_pass")


def test_shell_variables_and_upgraded_libraries_are_shown(project, tmp_path):
    def install(version):
        shutil.rmtree(tmp_path / "site-packages", ignore_errors=True)
        project.write("../site-packages/fakelib.py", "")
        project.write(
            f"../site-packages/fakelib-{version}.dist-info/METADATA", f"Name: fakelib\nVersion: {version}"
        )

    install("1.0")
    project.env["PYTHONPATH"] += f":{tmp_path}/site-packages"
    script_claim(project, "C", "import fakelib; os.getenv('EVAL_ON_TRAIN'), os.getenv('HF_TOKEN')")
    project.ara("run", "C", env={"EVAL_ON_TRAIN": "yes-please", "HF_TOKEN": "abcdefgh1234", "UNNAMED": "1"})
    recorded = "".join(path.read_text() for path in project.evidence("C/**/*.json"))
    assert not any(text in recorded for text in ("yes-please", "HF_TOKEN", "UNNAMED"))
    shown = project.ara("show", "C").text
    assert "EVAL_ON_TRAIN (not set here)" in shown
    assert "fakelib 1.0 then" not in shown
    install("2.0")
    assert "fakelib 1.0 then, 2.0 here" in project.ara("show", "C").text
    assert project.standing() == "pilot_pass"


def test_work_on_a_named_folder_during_a_run_is_not_taken_for_the_trials(project):
    project.write("conf/a.yaml", "a: 1")
    body = "open('../began', 'w').close()\nwhile not os.path.exists('../go'): time.sleep(0.02)"
    script_claim(project, "C", body, words="conf")
    running = project.start("run", "C")
    wait_for((project.root.parent / "began").exists)
    for name in ("conf/new.yaml", "conf/.a.yaml.swp", "../go"):
        project.write(name, "")
    running.communicate()
    assert project.show()["changed"] == ["conf/new.yaml added"]


def test_a_config_that_a_wrapper_generates_is_no_source(project):
    script_claim(project, "C", "open(sys.argv[1]).read()")
    project.write("run.sh", 'echo "seed: $ARA_SEED" > made.yaml\n"$1" C.py made.yaml\n')
    command_claim(project, "C", "sh run.sh {python}", (1, 2))
    project.write("made.yaml", "from a run by hand")
    project.ara("run", "C", "--jobs", 1)
    assert project.standing() == "pilot_pass"


def test_a_new_module_that_an_unchanged_script_would_import_is_named(project):
    project.write("pkg/__init__.py", "")
    body = """
        try:
            from pkg import (  # optional
                extra as e,
            )
        except ImportError:
            pass  # import other
    """
    script_claim(project, "C", body)
    project.ara("run", "C")
    for name in ("other.py", "pkg/extra.py"):
        project.write(name, "")
    assert project.show()["changed"] == ["pkg/extra.py added"]
