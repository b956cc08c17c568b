"""`adopt`, `new`, `register` and `diff`."""

import json
import os
import re

import pytest

from tests.harness import ACC

# The shapes that a lab's old results have.
OLD_RESULT = """{"config": {"seed": 4101}, "gap": NaN, "val/acc": 0.5,
 "quantiles": {"0.5": 2, "A14-1M-D3": 3},
 "rows": [{"model": "it's", "nll": 1.5}, {"model": "flat", "nll": 2.5}], "pilot_pass": true}"""


def test_listed_metrics_paste_into_checks_that_pass(project):
    project.write("old.json", OLD_RESULT)
    assert 'quantiles."A14-1M-D3"' in project.ara("new", "OLD", "--from", "old.json").stdout
    spec, count = re.subn(
        r"# (- .*)(?:min: |equals: true)}  # ([\d.]+|true)", r"\1equals: \2}", project.read("claims/OLD.yaml")
    )
    project.write("claims/OLD.yaml", spec)
    assert len(project.json("adopt", "OLD", "old.json")["claims"][0]["checks"]) == count == 7
    assert project.standing("OLD") == "pilot_pass adopted"
    assert project.evidence("OLD/*/seed-4101/summary.json")[0].read_text() == OLD_RESULT
    project.ara("new", "old", code=2)


def test_a_json_array_that_is_named_like_a_log_is_a_document(project):
    project.write("runs.jsonl", [{"acc": 0.5}, {"acc": 0.95}])
    project.claim(checks=[{"metric": "[-1].acc", "min": 0.9}], probe=False)
    project.ara("adopt", "C", "runs.jsonl")
    assert project.show()["checks"][0]["value"] == 0.95


def test_folders_come_whole_but_for_links_and_large_files(project):
    project.claim()
    for seed in (1, 2):
        project.write(f"old/seed_{seed}/summary.json", {"acc": 0.95, "seed": seed})
        project.write(f"old/seed_{seed}/plots/loss.csv", "1")
    project.write("old/seed_1/model.pt", b"x" * 5_000_001)
    os.symlink("../../probe.py", project.root / "old/seed_2/link")
    (claim,) = project.json("adopt", "C", "old")["claims"]
    assert [seed["source"] for seed in claim["results"]] == [f"old/seed_{n}/summary.json" for n in (1, 2)]
    kept = {path.name for path in project.evidence("C/*/seed-*/**/*") if path.is_file()}
    assert kept == {"summary.json", "record.json", "loss.csv"}
    assert "old/seed_1/model.pt" in " ".join(claim["remarks"])
    assert (project.root / "old/seed_1/model.pt").exists()


def test_only_rows_splits_a_file_and_a_grown_file_adds_only_its_new_rows(project):
    project.claim(probe=False)
    rows = [{"acc": 0.95}, {"acc": 0.95}]
    project.ara("adopt", "C", project.write("all.json", {"runs": rows}), "--rows", "runs")
    project.ara(
        "adopt", "C", project.write("all.json", {"runs": [*rows, {"acc": 0.1}]}), "--rows", "runs", code=1
    )
    assert (project.show()["seeds"]["total"], project.standing()) == (3, "mixed adopted")
    assert "no 'rnus'" in project.ara("adopt", "C", "all.json", "--rows", "rnus", code=2).text


def test_json_lines_give_their_last_line_or_their_rows(project):
    project.claim("LAST", probe=False)
    project.claim("ROWS", probe=False)
    project.write("log.jsonl", '{"acc": 0.1}\r\n{"acc": 0.95}\r\n\r\n')
    project.ara("adopt", "LAST", "log.jsonl")
    project.ara("adopt", "ROWS", "log.jsonl", "--rows", "@", code=1)
    assert (project.standing("LAST"), project.standing("ROWS")) == ("pilot_pass adopted", "mixed adopted")


def test_adopted_results_never_go_stale_and_a_whole_run_displaces_them(project):
    project.claim()
    project.ara("adopt", "C", *(project.write(f"{n}.json", {"acc": 0.99, "n": n}) for n in (1, 2)))
    project.edit("probe.py")
    assert "nothing to run" in project.ara("run", "--stale").text
    project.ara("run", "C", "--seeds", "1")
    assert project.standing() == "pilot_pass adopted"
    project.ara("run", "--stale")
    assert project.standing() == "pilot_pass"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "is empty"),
        ('{"acc": 0.9', "not valid JSON"),
        ("0.9", "bare value"),
        ("[" * 300 + "]" * 300, "limit of 200 levels"),
        (100_000_001, "limit of 100 MB"),
    ],
    ids=["empty", "cut", "bare", "deep", "large"],
)
def test_a_bad_file_is_refused_and_nothing_is_adopted(project, content, words):
    project.claim(probe=False)
    bad = project.write("bad.json", content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(bad, content)
    assert words in project.ara("adopt", "C", project.write("good.json", {"acc": 1}), "bad.json", code=2).text
    assert project.runs() == []


def test_register_copies_a_file_in_and_never_overwrites(project):
    spec = {"id": "C", "statement": "s", "checks": [ACC]}
    project.write("elsewhere/c.yaml", json.dumps(spec))
    assert "started a project" in project.ara("register", "elsewhere/c.yaml").text
    assert project.json("register")["claims"][0]["recorded"] is False
    project.write("elsewhere/c.yaml", json.dumps(spec | {"statement": "other"}))
    project.ara("register", "elsewhere/c.yaml", code=2)
    assert (project.show()["statement"], len(project.show()["history"])) == ("s", 1)


def test_diff_names_what_differs_between_two_runs(project):
    project.claim(probe={"params": {"lr": 1}})
    project.ara("run", "C")
    project.ara("diff", "C", code=2)
    project.edit("probe.py")
    project.scores(0.5)
    project.ara("run", "C", "--set", "lr=2", env={"OMP_NUM_THREADS": "3"})
    diff = project.json("diff", "C")
    assert diff["metrics"] == [{"name": "acc", "old": 0.95, "new": 0.5}]
    assert [[change["name"] for change in diff[part]] for part in ("params", "sources", "environment")] == [
        ["lr"],
        ["probe.py"],
        ["threads"],
    ]
    assert "+0.45" in project.ara("diff", "C", *reversed(diff["runs"])).stdout
