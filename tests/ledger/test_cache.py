"""The cache never changes an answer."""

import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from ara_cli.project.index import Project as Survey
from tests.harness import ACC, PROBE, REPO, Project

SETTLE = 0.06  # files younger than this are never cached, and then nothing would be tested


def same_size_and_time(path, old, new):
    before, content = path.stat(), path.read_bytes()
    path.write_bytes(content.replace(old, new) if old in content else content.replace(new, old))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def toggle(path, content=""):
    path.unlink() if path.exists() else path.write_text(content)


def damage_cache(lab, rng):
    for path in (lab.root / ".ara").glob("[!.]*"):
        content = path.read_bytes()
        path.write_bytes(
            rng.choice([content[: len(content) // 2], content.replace(b"pilot_pass", b"verified"), b"[]"])
        )


def switch_branch(lab, rng):
    lab.commit()
    lab.git("checkout", "-q", "side" if lab.git("branch", "--show-current") == "main" else "main")


EDITS = [
    lambda lab, rng: same_size_and_time(lab.root / "helper.py", b"1", b"2"),
    lambda lab, rng: same_size_and_time(lab.root / "big.bin", b"A", b"B"),
    lambda lab, rng: same_size_and_time(lab.root / "data/rows", b"1", b"2"),
    lambda lab, rng: same_size_and_time(lab.root / "claims/A.yaml", b"0.91", b"0.99"),
    lambda lab, rng: same_size_and_time(lab.root / "claims/B.yaml", b"statement", b"statemant"),
    lambda lab, rng: same_size_and_time(lab.evidence("A/*/seed-1/summary.json")[0], b"0.95", b"0.55"),
    lambda lab, rng: toggle(lab.root / "optional.py"),
    lambda lab, rng: toggle(lab.root / "tables/two.csv"),
    lambda lab, rng: toggle(lab.root / "claims/N.yaml", "id: N\nstatement: s\n"),
    lambda lab, rng: lab.ara("run", "A", code=None),
    lambda lab, rng: lab.ara(rng.choice(["downgrade", "reinstate"]), "A", "--reason", "r"),
    damage_cache,
    switch_branch,
]


@pytest.fixture
def lab(project):
    project.write(
        "probe.py", "import helper\ntry:\n    import optional\nexcept ImportError:\n    pass\n" + PROBE
    )
    for name, content in {
        "helper.py": "x = 1",
        "big.bin": "A" * 2_000_000,
        "data/rows": "1",
        "tables/one.csv": "",
    }.items():
        project.write(name, content)
    project.claim("A", [{**ACC, "min": 0.91}], probe={"inputs": ["tables/*.csv", "big.bin"]})
    project.claim("B", probe={"data": ["data"]}, depends_on=["A"])
    project.ara("run", "--all")
    project.commit()
    project.git("branch", "side")
    return project


def uncached(lab):
    survey = Survey(str(lab.root), cached=False)
    return json.loads(json.dumps({"claims": survey.summaries(survey.entries), "errors": survey.problems}))


@pytest.mark.parametrize("seed", range(2))
def test_cached_and_uncached_agree_over_random_edits(lab, seed):
    rng = random.Random(seed)
    answers = set()
    for edit in rng.sample(EDITS * 2, 2 * len(EDITS)):
        edit(lab, rng)
        time.sleep(SETTLE)
        cached = lab.json("status", code=None)
        assert cached == uncached(lab)
        answers.add(json.dumps(cached))
    assert len(answers) > 8


def test_each_edit_alone_is_seen_through_a_warm_cache(lab):
    for edit in EDITS[:9]:
        before = uncached(lab)
        for changed in (True, False):
            time.sleep(SETTLE)
            lab.ara("status", code=None)
            edit(lab, None)
            assert lab.json("status", code=None) == uncached(lab)
            assert (uncached(lab) != before) == changed


def test_many_claims_stand_the_same_on_one_core_and_on_several(project):
    for number in range(160):
        project.claim(f"N{number}", probe=False)
    for name, bound in (("N7", 0.9), ("N8", 0.99), ("N9", "high")):
        project.claim(name, [{**ACC, "min": bound}])
    project.ara("run", "N7", "N8", code=1)
    shutil.rmtree(project.root / ".ara")
    time.sleep(SETTLE)
    on_one = project.json("gate", code=None, preexec_fn=lambda: os.sched_setaffinity(0, [0]))
    assert project.json("gate", code=None) == on_one
    assert {claim["status"] for claim in on_one["claims"]} == {"open", "pilot_pass", "failed"}
    assert [error["file"] for error in on_one["errors"]] == ["claims/N9.yaml"]
    for _ in ("cold", "warm"):
        assert project.json("status", code=None) == uncached(project)


def imports_of(lab, *args):
    errors = lab.ara(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return {line.split("|")[-1].strip() for line in errors.splitlines()}


def test_a_warm_status_reads_no_spec_and_nothing_imports_torch(lab):
    time.sleep(SETTLE)
    for command in (["status"], ["show", "A"], ["gate"]):
        assert not {"torch", "numpy", "scipy"} & imports_of(lab, *command)
    assert "yaml" not in imports_of(lab, "status")
    assert "yaml" in imports_of(lab, "gate")


def test_the_gate_writes_no_cache_and_an_unwritable_one_is_harmless(lab):
    shutil.rmtree(lab.root / ".ara")
    lab.ara("gate")
    assert not (lab.root / ".ara").exists()
    lab.write(".ara", "a file where the folder should be, which stops even root")
    assert lab.json("status") == uncached(lab)


def test_an_upgrade_drops_the_cache(lab, tmp_path):
    release = Project(tmp_path / "release")
    shutil.copytree(REPO / "ara_cli", release.root / "ara_cli")
    env = lab.env | {"PYTHONPATH": str(release.root)}

    def why():
        time.sleep(SETTLE)
        command = [sys.executable, "-m", "ara_cli", "status", "--json"]
        return json.loads(subprocess.check_output(command, cwd=lab.root, env=env))["claims"][0]["why"]

    assert "passed every check" in why()
    reasons = "ara_cli/views/reasons.py"
    release.write(reasons, release.read(reasons).replace("passed every check", "passed all the checks"))
    assert "passed all the checks" in why()
