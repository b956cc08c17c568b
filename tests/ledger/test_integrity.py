"""Hashes, links, git and `gate --base`."""

import json
import shutil

import pytest

from ara_cli.hashing import hash_bytes
from ara_cli.ledger.write import new_id
from tests.harness import Project, strict_json


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("integrity") / "lab")
    project.claim()
    project.claim("OTHER")
    project.ara("run", "--all")
    project.ara("downgrade", "C")
    project.ara("reinstate", "C", "--reason", "r")
    project.ara("run", "C")
    project.commit()
    return project


@pytest.fixture
def lab(ran, tmp_path):
    return Project(shutil.copytree(ran.root, tmp_path / "lab"))


def newest_run(project):
    return project.root / "evidence/C" / project.runs()[-1]


@pytest.mark.parametrize("harm", ["edit", "truncate", "remove"])
@pytest.mark.parametrize("name", ["run.json", "seed-1/record.json", "seed-1/summary.json", "seed-2/log.txt"])
def test_a_damaged_file_is_named_and_never_passes(lab, name, harm):
    path = newest_run(lab) / name
    content = path.read_bytes()
    path.unlink()
    if harm != "remove":
        path.write_bytes(
            content[:-4] if harm == "truncate" else content.replace(b"2", b"3").replace(b"95", b"99")
        )
    claim, other = lab.json("status")["claims"]
    assert (claim["status"], claim["flags"], other["status"]) == ("inconclusive", ["tampered"], "pilot_pass")
    assert str(path.relative_to(lab.root)) in claim["flag_reasons"]["tampered"]
    lab.ara("gate", code=1)


@pytest.mark.parametrize("what", ["seed", "earlier run", "decision"])
def test_a_gap_shows(lab, what):
    if what == "decision":
        lab.evidence("C/*.json")[0].unlink()
    else:
        shutil.rmtree(
            newest_run(lab) / "seed-2" if what == "seed" else lab.root / "evidence/C" / lab.runs()[0]
        )
    assert "tampered" in lab.standing()


def test_evidence_copied_from_another_claim_earns_nothing(lab):
    lab.claim("COPY")
    shutil.copytree(lab.root / "evidence/OTHER", lab.root / "evidence/COPY")
    assert lab.standing("COPY") == "open tampered"


def reseal(path, old, new):
    body = path.read_bytes().split(b"\n", 2)[2].replace(old, new)
    path.write_bytes(f'{{\n  "sha256": "{hash_bytes(body)}",\n'.encode() + body)


def test_a_record_from_a_newer_release_says_so(lab):
    reseal(newest_run(lab) / "end.json", b'"format": 2', b'"format": 3')
    said = lab.ara("gate", code=2).text
    assert "written by a newer ara; upgrade ara" in said and "tampered" not in said


def test_removing_the_newest_run_is_caught_against_a_base(lab):
    lab.git("checkout", "-qb", "work")
    lab.scores(0.5)
    lab.ara("run", "C", code=1)
    failure = lab.commit()
    run = newest_run(lab)
    shutil.rmtree(run)
    lab.commit()
    lab.ara("gate")
    assert run.name in lab.ara("gate", "--base", "main", code=1).text
    lab.git("checkout", failure, "--", "evidence")
    assert lab.json("gate", "--base", "main", code=1)["lost"] == []


def test_a_lost_record_can_be_owned_and_counts_again_if_it_comes_back(lab):
    lab.scores(0.5)
    lab.ara("run", "C", code=1)
    lab.commit()
    run = newest_run(lab)
    shutil.rmtree(run)
    assert f"--set-aside {run.name}" in lab.ara("gate", "--base", "HEAD", code=1).text
    lab.ara("amend", "C", "--set-aside", run.name, "--reason", "disk died")
    lab.ara("gate", "--base", "HEAD")
    lab.git("checkout", "HEAD", "--", "evidence")
    assert lab.standing() == "failed post_hoc"


def test_removing_a_whole_claim_or_resealing_a_record_is_caught_against_a_base(lab):
    shutil.rmtree(lab.root / "evidence/OTHER")
    (lab.root / "claims/OTHER.yaml").unlink()
    reseal(newest_run(lab) / "end.json", b'"cause": ""', b'"cause": "x"')
    lab.commit()
    lab.ara("gate")
    lost = lab.json("gate", "--base", "HEAD~1", code=1)["lost"]
    assert sorted(problem["file"] for problem in lost) == ["evidence/C", "evidence/OTHER"]
    assert "fetch-depth" in lab.ara("gate", "--base", "nowhere", code=2).text


@pytest.mark.parametrize("with_evidence", [True, False])
def test_moving_the_project_must_take_its_evidence_along(lab, with_evidence):
    (lab.root / "exp").mkdir()
    lab.git("mv", "claims", "probe.py", ".cache", "exp")
    lab.git(*(["mv", "evidence", "exp"] if with_evidence else ["rm", "-rq", "evidence"]))
    lab.ara("-C", "exp", "run", "--all")
    lab.commit()
    lab.ara("-C", "exp", "gate", "--base", "HEAD~1", code=0 if with_evidence else 1)


@pytest.mark.parametrize("move_folder", [False, True])
def test_a_renamed_claim_keeps_its_history(lab, move_folder):
    (lab.root / "claims/C.yaml").unlink()
    lab.claim("NEW", aliases=["C"])
    if move_folder:
        lab.git("mv", "evidence/C", "evidence/NEW")
    lab.ara("run", "NEW")
    lab.ara("gate", "--base", "main")
    assert len(lab.runs("NEW")) == 3


def test_two_branches_run_the_same_claim_and_merge(project):
    project.claim()
    project.commit()
    project.git("checkout", "-qb", "side")
    project.scores(0.5)
    project.ara("run", "C", "--seeds", "3", code=1)
    project.commit()
    project.git("checkout", "-q", "main")
    project.ara("run", "C")
    project.commit()
    project.git("merge", "-q", "side", "-m", "merge")
    assert (project.standing(), len(project.runs())) == ("mixed", 2)
    assert project.json("gate", "--base", "side", code=1)["lost"] == []


def test_ignore_patterns_and_line_ending_settings_do_no_harm(project):
    project.claim()
    project.write(".gitignore", "*.log\n*.json\n*.txt\nseed-*\n.*\n")
    project.write(".gitattributes", "* text eol=crlf\n")
    project.commit()
    project.git("add", "-f", ".gitattributes")
    project.ara("run", "C")
    project.commit()
    clone = project.clone("-c", "core.autocrlf=true")
    assert b"\r\n" in (clone.root / "probe.py").read_bytes()
    clone.ara("gate", "--strict")


def test_the_ids_of_a_large_batch_are_distinct():
    assert len({new_id()[-6:] for _ in range(50_000)}) == 50_000


def test_records_are_strict_json_with_their_provenance(lab):
    lab.ara("run", "C")
    lab.edit("probe.py")
    lab.ara("run", "C")
    starts = [json.loads((lab.root / "evidence/C" / run / "run.json").read_text()) for run in lab.runs()[-2:]]
    assert [(start["commit"], start["dirty"]) for start in starts] == [
        (lab.git("rev-parse", "HEAD"), dirty) for dirty in (False, True)
    ]
    for path in lab.evidence("**/*.json"):
        assert strict_json(path.read_text()) and str(lab.root.parent) not in path.read_text()
