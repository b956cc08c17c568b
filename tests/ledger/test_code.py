"""The code of a run can be had back."""

import os
import shutil

from ara_cli.hashing import hash_bytes, hash_source
from ara_cli.ledger.code import MAX_BYTES, keep_code, read_code
from tests.harness import REPO, Project
from tests.ledger.lab import committable, set_up


def kept(project):
    return [path for path in project.evidence(".code/*/*") if path.is_file()]


def test_uncommitted_code_is_kept_once_and_written_out(project, tmp_path):
    project.write(".gitignore", "local.json\n")
    project.write("local.json", '{"ignored": "PRIVATE"}')
    project.write("conf/model.json", '{"width": 4}')
    project.write("login.py", 'api_key = "PRIVATE0value"\n')
    set_up(project, 'import login, test_helper; open("conf/model.json"); open("local.json")')
    project.write("test_helper.py", "WIDTH = 'as it ran'  \n")
    project.ara("run", "C")
    project.ara("run", "C", "--seeds", "3")
    assert len(kept(project)) == 3 and b"PRIVATE" not in committable(project)
    assert not any(path.suffix for path in kept(project))

    project.write("test_helper.py", "WIDTH = 'edited'\n")
    project.write("login.py", "")
    project.git("clean", "-fdq", "evidence")
    project.ara("restore")
    project.git("checkout", "-q", "--orphan", "shared")
    project.commit()
    clone = project.clone("--single-branch", "--no-local")
    written = clone.json("restore", "C", clone.runs()[0][-6:], "--to", tmp_path / "then")
    assert written["files"] == ["conf/model.json", "probe.py", "test_helper.py"]
    assert written["not_kept"] == ["local.json", "login.py"]
    assert (tmp_path / "then/test_helper.py").read_text() == "WIDTH = 'as it ran'  \n"
    assert "not an empty folder" in clone.ara("restore", "C", "2", "--to", tmp_path / "then", code=2).text
    assert "--to DIR" in clone.ara("restore", "C", "2", code=2).text


def test_two_branches_keep_the_same_code_and_merge_before_a_commit(project):
    set_up(project, seeds=[1])
    project.ara("init")
    project.commit()
    project.git("checkout", "-qb", "side")
    project.ara("run", "C")
    project.commit()
    project.git("checkout", "-q", "main")
    project.ara("run", "C", "--seeds", "2", code=None)
    project.git("merge", "-q", "side")
    assert project.standing() == "pilot_pass"


def test_only_what_was_hashed_is_kept_and_read(project):
    root = str(project.root)
    windows = project.write("a.py", b"x = 1\r\n")
    large = project.write("b.txt", b"x" * (MAX_BYTES + 1))
    edited = project.write("c.py", "y = 2\n")
    digests = [hash_source(str(windows)), hash_source(str(large)), hash_bytes(b"y = 1\n")]
    keep_code(root, dict(zip(digests, map(str, (windows, large, edited)), strict=True)))
    assert [read_code(root, digest) for digest in digests] == [b"x = 1\n", None, None]
    (path,) = kept(project)
    path.write_bytes(path.read_bytes() + b"x = 2\n")
    assert read_code(root, digests[0]) is None


def test_a_run_of_format_1_gives_what_the_project_still_has(tmp_path):
    lab = Project(shutil.copytree(REPO / "tests/fixtures/format_1", tmp_path / "lab"))
    written = lab.json("restore", "stale", lab.runs("stale")[0], "--to", tmp_path / "then")
    assert sorted(os.listdir(tmp_path / "then")) == ["helper.py", "stale.py"]
    assert written["not_kept"] == ["data", "old_helper.py"]
