import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest
import yaml
from junitparser import Error, Failure, JUnitXml, Skipped

from tests.harness import REPO, strict_json
from tests.report.hostile import AS_SHOWN, HOSTILE_ID, rendered

GUIDE = (REPO / "docs/ci.md").read_text()
RECIPES = re.findall(r"```yaml\n(.*?)```", GUIDE, re.S)


def cases(path):
    (suite,) = JUnitXml.fromfile(str(path))
    return suite, {case.name: case for case in suite}


def under_github(project, tmp_path):
    summary = str(tmp_path / "summary.md")
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": summary,
        "GITHUB_WORKSPACE": str(project.root.parent),
    }


def commands(text):
    return [line for line in text.splitlines() if line.strip().startswith("::")]


def test_junit(lab, tmp_path):
    lab.ara("gate", "--junit", tmp_path / "gate.xml", code=1)
    suite, by_name = cases(tmp_path / "gate.xml")
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 3, 0, 1)
    kinds = {name: [type(result) for result in case.result] for name, case in by_name.items()}
    assert kinds == {
        "GOOD": [],
        "PLAN": [Skipped],
        "BAD": [Failure],
        "ABOVE": [Failure],
        HOSTILE_ID: [Failure],
    }
    assert by_name["ABOVE"].result[0].message == "undermined: it rests on BAD (failed)"
    assert AS_SHOWN in by_name[HOSTILE_ID].result[0].message


def test_spec_errors_and_lost_evidence_are_not_green(project, tmp_path):
    project.claim(probe=False)
    project.ara("register")
    (project.root / "claims/C.yaml").unlink()
    project.write("claims/D.yaml", 'id: D\nstatement: "\\uFFFF"\n')
    project.ara("gate", "--junit", "gate.xml", code=1)
    assert isinstance(cases(project.root / "gate.xml")[1]["evidence/C"].result[0], Failure)
    project.write("claims/E.yaml", "id: E\nstatment: x\n")
    done = project.ara("gate", "--junit", "gate.xml", code=2, env=under_github(project, tmp_path))
    assert isinstance(cases(project.root / "gate.xml")[1]["claims/E.yaml"].result[0], Error)
    assert commands(done.stdout)[0].startswith("::error file=lab/claims/E.yaml,line=2,")


def test_annotations_and_summary(lab, tmp_path):
    (tmp_path / "summary.md").write_text("earlier\n")
    done = lab.ara("gate", code=1, env=under_github(lab, tmp_path))
    _, bad, hostile = commands(done.stdout + done.stderr)
    line = lab.read("claims/BAD.yaml").splitlines().index("- metric: acc") + 1
    assert bad.startswith(
        f"::error file=lab/claims/BAD.yaml,line={line},title=BAD%3A failed::expected pilot_pass"
    )
    assert "50%25%2Ca%3Ab" in hostile and "100%25" in hostile and "%0A::error::boo" in hostile
    cells, kinds = rendered((tmp_path / "summary.md").read_text())
    assert cells[:2] == ["earlier", "ara gate failed"] and AS_SHOWN in cells
    assert kinds <= {"text", "strong_open", "strong_close"}


def test_json_stays_alone_on_stdout(lab, tmp_path):
    done = lab.ara("gate", "--json", code=1, env=under_github(lab, tmp_path))
    assert strict_json(done.stdout)["ok"] is False and len(commands(done.stderr)) == 3
    assert not commands(lab.ara("gate", code=1).stdout)


def test_githubs_limits_are_kept(project, tmp_path):
    for number in range(12):
        project.claim(f"C{number}", probe=False, statement="long " * 20_000)
    found = commands(project.ara("gate", code=1, env=under_github(project, tmp_path)).stdout)
    assert len(found) == 10 and "and 3 more" in found[-1]
    summary = (tmp_path / "summary.md").read_bytes()
    assert len(summary) < 2**20 and b"did not fit" in summary


def test_the_recipes_commands_work_without_torch(project):
    project.claim()
    project.ara("run", "C")
    project.write("README.md", "# Lab\n")
    commit = project.commit()
    project.git("update-ref", "refs/remotes/origin/main", commit)
    for name in ("torch", "numpy"):
        project.write(f"../absent/{name}.py", "raise ImportError")
    env = {"PYTHONPATH": f"{REPO}{os.pathsep}{project.root.parent / 'absent'}"}
    assert all(isinstance(yaml.safe_load(recipe), dict) for recipe in RECIPES)
    text = (
        "".join(RECIPES)
        .replace("$GITHUB_BASE_REF", "main")
        .replace("$CI_MERGE_REQUEST_DIFF_BASE_SHA", commit)
    )
    for command in set(re.findall(r"(?:run:|entry:|-) ara (.*)", text)):
        project.ara(*shlex.split(command), env=env)
    assert cases(project.root / "ara-gate.xml")[0].tests == 1 and (project.root / "report.html").exists()


def test_the_recipes_install_what_the_tool_needs():
    needs = tomllib.loads((REPO / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = {re.match(r"[\w-]+", need)[0] for need in needs} - {"torch", "numpy"}
    assert [set(line.split()) for line in re.findall(r"pip install (\w.*)", GUIDE)] == [wanted, wanted]


def test_the_recipes_fetch_every_source_and_work_from_a_fork():
    github, gitlab, pre_commit = map(yaml.safe_load, RECIPES)
    assert github["jobs"]["gate"]["steps"][0]["with"] == {
        "fetch-depth": 0,
        "lfs": True,
        "submodules": "recursive",
    }
    assert gitlab["claims"]["variables"]["GIT_SUBMODULE_STRATEGY"] == "recursive"
    assert "vars." not in RECIPES[0] and re.search(pre_commit["exclude"], "evidence/C/run.json")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", "-"], input=RECIPES[0], text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
