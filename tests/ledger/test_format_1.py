"""Evidence that release 0.1 wrote opens for ever, with the statuses that it gave."""

import json
import shutil

import pytest

from ara_cli.ledger.formats import parse_record, record_schema
from ara_cli.ledger.layout import is_record
from tests.harness import REPO, Project

FIXTURE = REPO / "tests/fixtures/format_1"
RELEASED = json.loads((FIXTURE / "statuses.json").read_text())
# Seeds whose checked values are all the same now count as one, which is too few to pool.
CHANGED = {"identical-pooled": "inconclusive"}


@pytest.fixture
def lab(tmp_path):
    return Project(shutil.copytree(FIXTURE, tmp_path / "lab"))


def rewritten(lab):
    originals = [path for path in (FIXTURE / "evidence").rglob("*") if path.is_file()]
    return [
        path for path in originals if (lab.root / path.relative_to(FIXTURE)).read_bytes() != path.read_bytes()
    ]


def test_it_has_every_status_flag_and_kind_of_record():
    statuses = "open pilot_pass verified mixed failed misdirected inconclusive downgraded"
    flags = "tampered loosened stale frozen undermined post_hoc adopted"
    kinds = "run trial end register amend set_aside freeze downgrade reinstate"
    assert {status for status, *_ in RELEASED.values()} == set(statuses.split())
    assert {flag for _, raised, *_ in RELEASED.values() for flag in raised} == set(flags.split())
    paths = [path for path in FIXTURE.glob("evidence/*/**/*.json") if is_record(name_of(path))]
    records = [parse_record(path.read_bytes())[0] for path in paths]
    assert {(record.format, record.kind) for record in records} == {(1, kind) for kind in kinds.split()}


def name_of(path):
    return "/".join(path.relative_to(FIXTURE).parts[2:])


def test_it_opens_with_the_same_statuses(lab):
    claims = {claim["id"]: claim for claim in lab.json("status")["claims"]}
    assert claims.keys() == RELEASED.keys()
    for id, (status, flags, passed, total) in RELEASED.items():
        claim = claims[id]
        assert (id, claim["status"], claim["flags"]) == (id, CHANGED.get(id, status), flags)
        if "pooled" not in id and "identical" not in id:
            assert (id, claim["seeds"]["passed"], claim["seeds"]["total"]) == (id, passed, total)
    assert claims["identical"]["seeds"]["lower_bound"] is None
    lab.ara("report", "-o", lab.root.parent / "report.html")
    assert not rewritten(lab)


def test_new_runs_count_together_with_old_ones(lab):
    lab.commit()
    lab.ara("run", "pass", "data", "renamed", "pooled", "--seeds", "4")
    lab.ara("run", "mixed", code=1)
    lab.ara("run", "crashed", "--seeds", "2")
    lab.ara("run", "reinstated", "--seeds", "3", env={"LUCK": '{"3": 0.1}'}, code=1)
    lab.ara("run", "failed-earlier", "stale", "--seeds", "1,2", code=None)
    lab.ara("note", "verified", "read by a second person")
    now = {}
    for claim in lab.json("status")["claims"]:
        now[claim["id"]] = (claim["status"], *claim["flags"], claim["seeds"]["total"])
    expected = {
        "pass": ("pilot_pass", 3),
        "data": ("pilot_pass", 3),
        "renamed": ("pilot_pass", 3),
        "pooled": ("pilot_pass", 4),
        "mixed": ("mixed", 2),  # the old failure of seed 2 stays, though it passes now
        "crashed": ("pilot_pass", 2),
        "reinstated": ("mixed", 3),
        "stale": ("pilot_pass", 2),
        "verified": ("verified", 5),
    }
    assert {id: now[id] for id in expected} == expected
    assert now["failed-earlier"][0] != "pilot_pass"  # seed 7 has still to pass
    assert lab.json("gate", "--base", "HEAD", code=1)["lost"] == []
    assert not rewritten(lab)


def test_old_evidence_still_goes_stale(lab):
    lab.edit("late.py", "STEP = 3\n")
    assert (lab.standing("data"), lab.standing("pass")) == ("pilot_pass stale", "pilot_pass")
    lab.edit("frozen.py", "STEP = 3\n")
    assert lab.standing("frozen") == "pilot_pass stale"


def test_the_schema_describes_every_kind_of_record():
    kinds = record_schema()["discriminator"]["mapping"]
    assert {"run", "trial", "end", "freeze", "note", "redact"} <= kinds.keys()
