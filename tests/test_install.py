"""The package as it is installed, away from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.harness import REPO, Project

MIRROR = "S1-KERNEL-MIRROR-C01"
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_bundled_claim_runs_in_an_empty_folder(project, tmp_path, way):
    source = Project(tmp_path / "source")
    for name in ("ara_cli", "claims"):
        shutil.copytree(REPO / name, source.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPO / name, source.root)
    source.commit()
    what = f"git+file://{source.root}"
    if way == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, source.root], check=True)
        (what,) = tmp_path.glob("ara_evidence-*.whl")
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))  # torch, but not the editable ara
    subprocess.run(
        [venv / "bin/python", *PIP[1:], "install", "--ignore-installed", *OFFLINE, what], check=True
    )
    shutil.rmtree(source.root)

    def installed(program, *args):
        env = {key: value for key, value in project.env.items() if key != "PYTHONPATH"}
        done = subprocess.run(
            [venv / "bin" / program, *args], cwd=project.root, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    assert str(venv) in installed("python", "-c", "import ara_cli; print(ara_cli.__file__)").stdout
    done = installed("ara", "run", MIRROR)
    assert "started a project" in done.stderr and f"{MIRROR}  pilot_pass" in done.stdout
    assert MIRROR in installed("ara", "report", "--format", "html").stdout
    ours = json.loads(installed("ara-evidence", "show", MIRROR, "--json").stdout)
    committed = project.json("-C", REPO, "show", MIRROR)
    assert ours["provenance"][0]["fingerprint"] == committed["provenance"][-1]["fingerprint"]


def test_init_adds_every_bundled_claim(project):
    project.ara("init", "--example")
    assert len(project.json("status")["claims"]) == len(list((REPO / "claims").rglob("*.yaml")))


def test_version_help_and_completion(project):
    assert project.ara("--version").stdout.startswith("ara 0.")
    assert "downgrade" in project.ara("--help").stdout
    project.claim("WARMUP")
    for words, expected in (("ara statu", "status"), ("ara show WA", "WARMUP")):
        env = {"_ARA_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        command = [sysconfig.get_path("scripts") + "/ara"]
        assert subprocess.check_output(
            command, cwd=project.root, env=project.env | env, text=True
        ).split() == [expected]
