import re

import pytest

from tests.harness import strict_json
from tests.report.hostile import AS_SHOWN, HOSTILE, HOSTILE_ID, rendered


def test_json_is_what_show_gives(lab):
    claims = {
        claim["id"]: claim for claim in strict_json(lab.ara("report", "--format", "json").stdout)["claims"]
    }
    assert len(claims) == 5 and claims["ABOVE"] == lab.show("ABOVE")
    assert claims[HOSTILE_ID]["statement"] == HOSTILE


def test_markdown(lab):
    text = lab.ara("report", "--title", "A <lab>", env={"LANG": "C", "LC_ALL": "C"}, encoding="utf-8").stdout
    cells, kinds = rendered(text)
    assert {"pilot_pass, undermined", "Not proved: larger models", "镜像卷积成立", AS_SHOWN} <= set(cells)
    assert kinds <= {"text", "strong_open", "strong_close"}
    assert cells[0] == "Claims of A <lab>" and "\x1b" not in text


@pytest.mark.parametrize("form", ["md", "json", "html"])
def test_stdout_gives_github_no_command(lab, form):
    text = lab.ara("report", "--format", form, env={"GITHUB_ACTIONS": "true"}).stdout
    assert "boo" in text and "##[" not in text
    assert not [line for line in text.splitlines() if line.strip().startswith("::")]


def test_the_ending_picks_the_format_and_a_tag_the_claims(lab, tmp_path):
    lab.ara("report", "--tag", "paper one", "-o", tmp_path / "new/r.json")
    claims = strict_json((tmp_path / "new/r.json").read_text())["claims"]
    assert [claim["id"] for claim in claims] == ["ABOVE", "GOOD"]
    assert "cannot be written" in lab.ara("report", "-o", tmp_path, code=2).text


@pytest.mark.parametrize("form", ["md", "json", "html"])
def test_a_broken_spec_is_named_in_the_report(project, form):
    project.write("claims/broken.yaml", "id: X\nstatment: y\n")
    assert "claims/broken.yaml" in project.ara("report", "--format", form, code=2).stdout


def test_extreme_values_can_be_drawn(project):
    checks = [
        {"metric": "huge", "min": -1e308, "max": 1.7e308, "reference": "about one"},
        {"metric": "zero", "max": 5e-324, "reference": 1e300},
        {"metric": "word", "equals": "yes", "reference": 1},
        {"metric": "short", "equals": [1, 2, 3], "reference": "x"},
        {"metric": "short", "equals": [1, 2], "reference": [1]},
        {"metric": "zero", "equals": 0, "over": "mean"},
        {"metric": "nan", "min": 0},
    ]
    project.claim(checks=checks, probe=False)
    for seed, huge in enumerate((1.7e308, -1.7e308)):
        result = {"huge": huge, "zero": 0, "word": "no", "short": [1, 2], "nan": float("nan")}
        project.write(f"runs/{seed}/summary.json", result)
        project.write(f"runs/{seed}/trace.jsonl", b'\xff\n[1]\n{"a": NaN, "b": 1, "c": 1%s}\n' % (b"0" * 400))
    project.ara("adopt", "C", "runs", code=None)
    page = project.ara("report", "--format", "html").stdout
    places = re.findall(r' (?:cx|x|x1|x2|width)="([^"]*)%"', page)
    assert page.count('class="strip"') == 6 and page.count("<polyline") == 2
    assert all(0 <= float(place) <= 100 for place in places)
