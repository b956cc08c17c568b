"""No secret reaches committed evidence or a report, and one that did can be taken out."""

import json
import shutil
import subprocess

import pytest

from tests.harness import REPO, Project
from tests.ledger.lab import committable, copy_of, set_up, trial_records

LEAKY = """\
print(sys.argv, open(".env").read(), os.environ["HF_TOKEN"])
print({"Authorization": "Bearer " + "LE" + "AKheader0000"})
print(os.path.expanduser("~/cache/x"))
result.update(api_key="LE" + "AKfield", max_tokens=512, tokenizer="gpt2", data=os.path.expanduser("~/data"))
open(out + "/config.json", "w").write(json.dumps({"cache": os.path.expanduser("~/cache")}))
open(out + "/args.txt", "w").write(" ".join(sys.argv))
open(out + "/" + os.environ["HF_TOKEN"] + ".txt", "w").close()
"""


def test_no_secret_or_home_folder_is_committed_or_reported(project, tmp_path):
    home = tmp_path / "home-of-LEAKuser"
    env = {"HF_TOKEN": "LEAKvariable0", "HOME": str(home)}
    project.write(".gitignore", ".env\n")
    project.write(".env", "OPENAI_API_KEY=LEAKdotenv00\n")
    probe = {
        "command": "{python} probe.py --password LEAKflag0 {db} {token} {data} {other}",
        "params": {
            "db": "pg://u:LEAKurl@db.invalid",
            "token": "LEAKparam0000",
            "data": f"{home}/d",
            "other": "x",
        },
    }
    set_up(project, LEAKY, probe=probe)
    project.ara("run", "C", env=env)
    project.ara("run", "C", "--set", "other=LEAKvariable0", env=env)
    project.ara("note", "C", f"tried LEAKdotenv00 in {home}/x", env=env)
    for name in ("r.html", "r.md", "r.json"):
        project.ara("report", "-o", tmp_path / name, env=env)
        assert "LEAK" not in (tmp_path / name).read_text(), name
    assert b"LEAK" not in committable(project)
    result = json.loads(project.evidence("C/*/seed-1/summary.json")[0].read_text())
    assert result == {
        "acc": 0.950001,
        "api_key": "[redacted]",
        "max_tokens": 512,
        "tokenizer": "gpt2",
        "data": "~/data",
    }
    record = trial_records(project)[0]
    assert "args.txt" not in record["files"] and "config.json" in record["files"]
    assert "LEAKparam0000" in project.read(record["kept"]["args.txt"]["place"])

    # A clone knows none of the secrets and has another home, yet compares the params rightly.
    project.commit()
    clone = project.clone()
    clone.ara("gate", "--strict")
    clone.write("claims/C.yaml", clone.read("claims/C.yaml").replace("LEAKparam0000", "LEAKparam0001"))
    assert clone.standing() == "pilot_pass stale"


def test_arms_that_differ_only_in_a_secret_stay_apart(project):
    matrix = {"db": ["pg://u:LEAKone@db.invalid", "pg://u:LEAKtwo@db.invalid"]}
    more = 'result["acc"] -= 0.5 if "two@" in sys.argv[1] else 0'
    checks = [{"metric": "acc", "where": {"db": matrix["db"][0]}, "min": 0.9}]
    checks.append({"metric": "acc", "where": {"db": matrix["db"][1]}, "max": 0.5})
    set_up(project, more, checks=checks, probe={"command": "{python} probe.py {db}", "matrix": matrix})
    project.ara("run", "C")
    assert project.standing() == "pilot_pass" and b"LEAK" not in committable(project)


@pytest.fixture(scope="module")
def leaked(tmp_path_factory):
    """Nothing about this secret gives it away."""
    project = Project(tmp_path_factory.mktemp("leaked") / "lab")
    more = 'print("opensesame", sys.argv); result.update(note="opensesame", method="careful-way")'
    checks = [{"metric": "acc", "min": 0.9}, {"metric": "method", "equals": "careful-way"}]
    probe = {"command": "{python} probe.py {word}", "params": {"word": "is opensesame"}}
    set_up(project, more, checks=checks, probe=probe)
    project.ara("run", "C")
    project.ara("note", "C", "the word was opensesame")
    project.commit()
    project.ara("run", "C", "--seeds", "3")
    return project


def redact(project, secret, *args, code=0):
    path = project.write("../secret", secret + "\r\n")
    with path.open() as stdin:
        return project.ara("redact", "--stdin", "--reason", f"{secret} got in", *args, stdin=stdin, code=code)


def test_redact_removes_a_secret_and_leaves_the_claim_intact(leaked, tmp_path):
    lab = copy_of(leaked, tmp_path)
    assert "revoke" in redact(lab, "opensesame").text
    assert b"opensesame" not in committable(lab)
    assert lab.standing() == "pilot_pass" and lab.show()["history"][-1]["kind"] == "redact"

    lab.git("stash", "-q")  # the rewritten files that were committed; `clean` must not bring back the rest
    lab.git("clean", "-fdq")
    lab.git("stash", "pop")
    lab.ara("restore")
    assert b"opensesame" not in committable(lab)
    lab.ara("run", "C", "--seeds", "4")
    redact(lab, "opensesame")
    lab.commit()
    lab.clone().ara("gate", "--strict", "--base", "HEAD~1")

    lab.evidence("C/*/seed-1/log.txt")[0].write_text("something else")
    assert "tampered" in lab.standing()


@pytest.mark.parametrize(
    ("secret", "cause"),
    [("0.950001", "a number"), ('acc": 0.95', "would change a number"), ("careful-way", "how C is judged")],
)
def test_redact_cannot_change_a_result(leaked, tmp_path, secret, cause):
    lab = copy_of(leaked, tmp_path)
    before = committable(lab)
    assert cause in redact(lab, secret, code=2).text
    assert committable(lab) == before and lab.standing() == "pilot_pass"


def test_redact_works_on_format_1(tmp_path):
    lab = Project(shutil.copytree(REPO / "tests/fixtures/format_1", tmp_path / "lab"))
    lab.commit()
    redact(lab, "split leaked", "reinstated")
    redact(lab, "probe broke", "crashed")
    found = subprocess.run(
        ["grep", "-rE", "split leaked|probe broke", "reinstated", "crashed"], cwd=lab.root / "evidence"
    )
    assert found.returncode == 1
    assert (lab.standing("reinstated"), lab.standing("crashed")) == ("pilot_pass", "inconclusive")
    assert lab.json("gate", "--base", "HEAD", code=1)["lost"] == []
