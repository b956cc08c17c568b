"""Format 1's fingerprint stays what release c816370 computed. The digests here were given by that release."""

import pytest

from ara_cli.hashing import Hasher
from ara_cli.sources.format1.fingerprint import measure
from ara_cli.sources.scanner import Scanner
from ara_cli.spec.probe import Probe
from ara_cli.watch import Watch
from tests.harness import Project

FILES = {
    "run.sh": 'HERE=$(dirname "$0")\ncd tools  # see notes.txt\n'
    'export PYTHONPATH=lib\n"$1" train.py > log.txt\n',
    "tools/train.py": "import beside, pkg.deep\r\nopen('opened.json')\r\n",
    "tools/beside.py": "import importlib\nimportlib.import_module('plugin')\n",
    "plugin.py": "",
    "src/pkg/__init__.py": "",
    "src/pkg/deep.py": "from . import sibling\ndef run(): pass\n",
    "src/pkg/sibling.py": "",
    "Makefile": "all:\n\tpython plugin.py\n",
    "study.ipynb": '{"cells": [{"cell_type": "code", "source": "import plugin"}]}',
    "conf/1.yaml": "a: opened.json",
    "conf/m.json": "",
    "conf/.hidden": "",
    **dict.fromkeys(["opened.json", "notes.txt", "log.txt", "wandb/a.py", "../outside.py"], ""),
}
PROBES = [
    {"command": " sh  run.sh {python} conf/{seed}.yaml "},
    {"command": "make conf study.ipynb wandb/a.py ../outside.py", "result": "stdout"},
    {"command": "{python} -m pkg.deep {c}", "params": {"c": "conf/m.json"}, "env": {"A": "notes.txt"}},
    {"command": "true", "inputs": ["conf", "*.txt"], "outputs": ["*.json"], "data": ["log.txt"]},
    {"function": "pkg.deep:run", "params": {"file": ["opened.json"], "lr": 0.1}},
]
DIGESTS = [
    ("4f3eda9b0850", "2ad2b10959f6"),
    ("021447375c9d", "021447375c9d"),
    ("c437343a3cb5", "0bc0410a43d1"),
    ("54e1616f649a", "54e1616f649a"),
    ("bf6314717e31", "d266dfe0ce93"),
]


@pytest.fixture(scope="module")
def scanner(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("format1") / "lab")
    for name, text in FILES.items():
        project.write(name, text.encode())
    return Scanner(str(project.root), Watch(), Hasher())


def test_fingerprints_are_those_of_the_release(scanner):
    fingerprints = [measure(Probe(**probe), [], scanner)[0] for probe in PROBES]
    assert [(each.digest[:12], each.core[:12]) for each in fingerprints] == DIGESTS


def test_data_is_hashed_as_the_release_hashed_it(scanner):
    assert scanner.hasher.format1_data(f"{scanner.root}/conf")[:12] == "20d0b342fae4"
