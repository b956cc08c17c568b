import re

import yaml

from tests.harness import ACC, Project
from tests.report.hostile import HOSTILE, HOSTILE_ID, rendered


def test_export_then_import_keeps_ids_statements_and_dependencies(project, tmp_path):
    statement = HOSTILE.removesuffix(" \x1b[31m") + "\n- **Status**: supported\n## C09: x <br> $a_b$"
    project.claim(HOSTILE_ID, probe=False, statement=statement, tags=["a, b", "c"], aliases=["old"])
    project.claim("C03", [], probe=False, statement="none", depends_on=["old"], not_proved=["a; b", "c"])
    project.claim(
        "*C01*", probe=False, statement="1. 镜像", depends_on=["C03", HOSTILE_ID], falsified_if="x_ y"
    )
    project.ara("export", tmp_path / "artifact")
    other = Project(tmp_path / "other")
    assert other.json("import", tmp_path / "artifact")["remarks"] == []

    def kept(lab):
        keys = ("id", "statement", "depends_on", "aliases", "tags", "not_proved", "falsified_if")
        return [{key: claim[key] for key in keys} for claim in lab.json("report")["claims"]]

    assert kept(other) == kept(project)
    _, kinds = rendered((tmp_path / "artifact/PAPER.md").read_text().split("\n---\n")[1])
    assert kinds == {"text"}


def test_no_status_is_better_than_the_evidence_and_dead_ends_are_marked(project):
    project.write("result.json", {"acc": 0.95, "gate": 0.1})
    project.claim("A-good", probe=False)
    project.claim("B-astray", [ACC, {"metric": "gate", "min": 0.5, "role": "mechanism"}], probe=False)
    project.claim("C-withdrawn", probe=False)
    project.claim("D-undermined", probe=False, depends_on=["B-astray"])
    for name in ("A-good", "B-astray", "C-withdrawn", "D-undermined"):
        project.ara("adopt", name, "result.json", code=None)
    project.ara("downgrade", "C-withdrawn", "--reason", "the split leaked")
    project.ara("export", "out")

    claims = project.read("out/logic/claims.md")
    assert re.findall(r"Status\*\*: (.*)", claims) == ["supported", "refuted", "withdrawn", "weakened"]
    assert "pilot_pass, adopted, undermined" in claims
    tree = yaml.safe_load(project.read("out/trace/exploration_tree.yaml"))["tree"]
    ends = [child for node in tree for child in node["children"] if child["type"] == "dead_end"]
    assert [end["title"] for end in ends] == ["C02: B-astray", "C03: C-withdrawn"]
    assert "misdirected" in ends[0]["failure_mode"] and ends[1]["lesson"] == "the split leaked"
    assert project.read("out/src/configs/C01.yaml") == project.read("claims/A-good.yaml")
    assert "| pass | 0.95 |" in project.read("out/evidence/results/C01.md")
    assert yaml.safe_load(project.read("out/PAPER.md").split("---\n")[1])["authors"] == ["tester"]


def test_export_overwrites_nothing(project):
    project.claim(probe=False)
    assert "not an empty folder" in project.ara("export", ".", code=2).text
    assert "is inside claims/" in project.ara("export", "claims/out", code=2).text


def test_export_fills_the_whole_layout_and_says_what_is_left(project):
    probe = {"params": {"lr": 0.1, "api_key": "k3y-0f-this-l4b-9Zq"}}
    project.claim(checks=[ACC | {"reference": 0.93}], seeds=[3], probe=probe, not_proved=["other data"])
    project.claim("PLAN", [], probe=False)
    project.ara("adopt", "C", project.write("seed_3.json", {"acc": 0.95}))
    done = project.json("export", "out")
    texts = {name: project.read(f"out/{name}") for name in done["files"]}
    index = texts["PAPER.md"].partition("## Layer Index")[2].replace("\\", "")
    assert all(name in index for name in texts if name.startswith(("logic/", "trace/")))
    for name, words in {
        "logic/claims.md": [
            "**Conditions**: lr = 0.1",
            "seeds 3",
            "**Sources**: src/configs/C01.yaml",
            "acc ≥ 0.9",
        ],
        "logic/experiments.md": ["**Evidence**: evidence/results/C01.md"],
        "logic/problem.md": ["### O1: C", "### G1: PLAN"],
        "logic/concepts.md": ["## adopted"],
        "logic/related_work.md": ["acc 0.93"],
        "logic/solution/constraints.md": ["other data"],
    }.items():
        assert all(each in texts[name] for each in words), texts[name]
    assert "logic/experiments.md: an experiment for PLAN" in done["left_to_write"]
    assert "k3y-0f" not in "".join(texts.values())
