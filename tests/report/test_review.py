"""What a reviewer needs from the page, in a real browser."""

import shlex
import sys

import pytest
import yaml
from playwright.sync_api import expect

from tests import servers
from tests.harness import ACC, Project
from tests.report.programs import page_of

PHONE = {"viewport": {"width": 360, "height": 740}}
TRAINING = """\
import json, os, sys
seed, out = int(os.environ["ARA_SEED"]), os.environ["ARA_OUT"]
with open(out + "/trace.jsonl", "w") as trace:
    for step in range(1, 9):
        if seed == 3 and step == 5 and "crash" in sys.argv:
            raise MemoryError("out of memory")
        for model in ("small", "large"):
            row = {"step": step, "model": model, "loss": seed / step + (model == "large")}
            print(json.dumps(row), file=trace)
        if step % 2 == 0:
            print(json.dumps({"epoch": step // 2, "val": {"acc": 0.9996 - 0.1 * (8 - step)}}), file=trace)
result = {"acc": 0.5 if seed == 2 else 0.9 + seed / 100, "wide": [seed / 7 + n * 1e5 for n in range(8)]}
json.dump(result, open(out + "/summary.json", "w"))
"""


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shared") / "troubled")
    project.write("train.py", TRAINING)
    project.write("old.py", TRAINING)
    train = {"command": "{python} train.py"}
    wide = {"metric": "wide", "name": "w" * 60, "equals": [n * 1e5 + 1 / 3 for n in range(8)], "tolerance": 1}
    project.claim("AMENDED", [ACC | {"min": 0.995}], [1], train)
    project.claim("CRASHED", [ACC | {"name": "headline"}], [1, 2, 3], {"command": "{python} train.py crash"})
    project.claim(
        "MOST", [ACC, wide], [1, 2, 3], train, min_pass_rate=0.6, aliases=["旧 name"], tags=["paper"]
    )
    project.claim("NEGATIVE", [ACC], [2], train, expect="failed")
    project.claim(
        "PLAIN", [ACC | {"over": "mean", "confidence": "none"}], [1, 3], train, depends_on=["NEGATIVE"]
    )
    project.claim("STALE", [ACC], [1], {"command": "{python} old.py"}, depends_on=["MOST"])
    project.first_commit = project.commit()
    project.ara("run", "--all", code=None)
    project.edit("old.py", "print('edited')\n")
    project.claim("AMENDED", [ACC | {"min": 0.875}], [1], train)
    project.ara("amend", "AMENDED", "--reason", "too strict")
    return project


@pytest.fixture(scope="module")
def url(troubled, tmp_path_factory):
    return page_of(troubled, tmp_path_factory.mktemp("page") / "report.html")


def listed(page):
    return page.locator(".claim:not([hidden]) .what b").all_text_contents()


def colour(page, selector):
    return page.locator(selector).first.evaluate("part => getComputedStyle(part).color")


def test_a_phones_first_screen_has_the_gates_verdict(troubled, visit, url):
    failing = [claim for claim in troubled.json("gate", code=1)["claims"] if not claim["ok"]]
    page = visit(url, **PHONE)
    expect(page.get_by_text("The gate fails: 3 of 6 claims need attention")).to_be_in_viewport(ratio=1)
    assert page.locator("#gate li a").all_text_contents() == [claim["id"] for claim in failing]
    for item, claim in zip(page.locator("#gate li").all(), failing, strict=True):
        expect(item).to_be_in_viewport(ratio=1)
        expect(item).to_contain_text(claim["reasons"][0])
    expect(page.locator(".flags")).to_contain_text("1 stale the code, params or data changed")


def test_only_trouble_looks_like_trouble_and_only_a_standing_pass_looks_good(visit, url):
    page = visit(url)
    good, bad = colour(page, "#claim-MOST .pill"), colour(page, "#claim-CRASHED .pill")
    assert {colour(page, f"#claim-{name} .pill") for name in ("NEGATIVE", "STALE")}.isdisjoint({good, bad})
    expect(page.locator("#claim-NEGATIVE .standing")).to_have_text("failed as expected")
    expect(page.locator("#claim-STALE .standing")).to_have_text("pilot_pass stale needs attention")
    page.click("#attention")
    assert listed(page) == ["CRASHED", "PLAIN", "STALE"]


def test_words_say_no_more_than_happened(troubled, visit, url, tmp_path):
    page = visit(url)
    page.click("#expand")
    assert "pass every check" not in page.inner_text("body") and "Supports" not in page.inner_text("body")
    for part in ("2/3 seeds pass", "only that 60% of seeds pass", "mean ± standard deviation over seeds 1-3"):
        expect(page.locator("#claim-MOST")).to_contain_text(part)
    expect(page.locator("#claim-AMENDED .history")).to_contain_text("0.995")
    expect(page.locator("#claim-NEGATIVE dt:text-is('Undermines') + dd")).to_contain_text("PLAIN")
    expect(page.locator("#claim-MOST dt:text-is('Needed by') + dd")).to_contain_text("STALE")
    plain = page.locator("#claim-PLAIN")
    expect(plain.locator("summary")).to_contain_text("no confidence bound")
    expect(plain.locator(".count")).to_have_text("2 seeds pooled")
    assert plain.locator(".seeds li").all_text_contents() == ["pooled seeds 1, 3"]
    narrowed = visit(page_of(troubled, tmp_path / "paper.html", "--tag", "paper"))
    expect(narrowed.locator("header")).to_contain_text("Only 1 of 6 claims: those tagged paper.")
    expect(narrowed.locator("#gate")).to_contain_text("The gate passes on these claims")


def test_markdown_and_junit_use_the_same_words(troubled, tmp_path):
    text = troubled.ara("report").stdout
    for part in (
        "**The gate fails**: 3 of 6",
        "2 seeds pooled; a check has no confidence bound",
        "ara run MOST",
        "0.995",
    ):
        assert part in text
    troubled.ara("gate", "--junit", tmp_path / "gate.xml", code=1)
    assert "2 seeds pooled; a check has no confidence bound" in (tmp_path / "gate.xml").read_text()


def test_curves_lose_nothing(visit, url):
    claim = visit(url + "#claim-CRASHED").locator("#claim-CRASHED")
    assert claim.locator("figcaption").all_inner_texts() == [
        "loss model=small",
        "loss model=large",
        "val.acc",
    ]
    assert claim.locator(".key span").all_inner_texts() == ["seed passed", "seed did not pass", "no result"]
    for chart, lengths in zip(claim.locator("figure").all(), ([8, 8, 4], [8, 8, 4], [4, 4, 2]), strict=True):
        lines = chart.locator("polyline").all()
        assert [len(line.get_attribute("points").split()) for line in lines] == lengths
        assert len({line.evaluate("line => getComputedStyle(line).strokeDasharray") for line in lines}) == 3
    expect(claim.locator(".up span").nth(4)).to_have_text("0.9996")
    expect(claim.locator(".across").last).to_contain_text("epoch")


def test_back_returns_to_the_place_and_the_filters(visit, url):
    page = visit(url, **PHONE)
    page.fill("#search", "old.py")
    page.click("#claim-STALE > summary")
    link = page.locator("#claim-STALE").get_by_role("link", name="MOST")
    link.scroll_into_view_if_needed()
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#claim-MOST > summary")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#search")).to_have_value("old.py")
    expect(link).to_be_in_viewport()
    assert listed(page) == ["STALE"] and link.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.go_forward()
    expect(page.locator("#claim-MOST .checks")).to_be_in_viewport()


def test_aliases_search_and_clearing_on_a_phone(troubled, visit, url):
    page = visit(url + "#claim-旧 NAME", **PHONE)
    expect(page.locator("#claim-MOST .checks")).to_be_in_viewport()
    for words, count in (("wide", 1), (troubled.first_commit, 6), ("val.acc crash", 1), ("no such", 0)):
        page.fill("#search", words)
        assert len(listed(page)) == count, words
    page.fill("#search", "wide")
    page.get_by_role("button", name="Clear the filters").click()
    assert len(listed(page)) == 6


@pytest.mark.parametrize("width", [360, 768, 920])
def test_long_values_leave_the_verdict_in_view(visit, url, width):
    page = visit(url + "#claim-MOST", viewport={"width": width, "height": 1000})
    for verdict in page.locator("#claim-MOST .checks .state").all():
        expect(verdict).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_one_claim_of_300_can_be_found_in_the_graph(project, visit, tmp_path):
    for number in range(300):
        project.claim(f"N{number}", [], probe=False, depends_on=[f"N{number // 3}"] if number else [])
    page = visit(page_of(project, tmp_path / "report.html"))
    page.fill("#find", "n287")
    expect(page.locator("#graph a.found")).to_be_in_viewport(ratio=1)
    expect(page.locator("#graph a.found")).to_contain_text("N287")
    page.click("#claim-N150 > summary")
    page.locator("#claim-N150").get_by_role("link", name="show in the graph").click()
    expect(page.locator("#node-claim-N150")).to_be_in_viewport(ratio=1)


def test_a_comparison_shows_its_arms_and_margins(study, visit, tmp_path):
    claim = visit(page_of(study, tmp_path / "report.html") + "#claim-beats").locator("#claim-beats")
    expect(claim.locator(".arms tbody tr").first).to_have_text("ours_v20.900 ± 0.0310.800 ± 0.050")
    assert claim.locator(".arms b").all_inner_texts() == ["0.900"]
    margin = claim.locator(".checks tr", has_text="versus method=R&D 5%")
    expect(margin).to_contain_text("90% interval 0.01831 to 0.02169")
    expect(margin.locator(".state")).to_have_text("pass 3 pooled")
    assert margin.locator(".interval").count() == 1
    assert claim.locator("figcaption").all_inner_texts() == ["train_loss", "val_acc"]  # a Lightning log
    assert claim.locator(".key span").count() == 6 and claim.locator("polyline").count() == 36


@pytest.fixture(scope="module")
def sshd():
    yield from servers.serve_or_skip(servers.sshd())


@pytest.fixture(scope="module")
def slurm():
    yield from servers.serve_or_skip(servers.slurm())


def test_runs_on_hosts_can_be_reproduced_from_the_page(project, sshd, slurm, visit, tmp_path):
    usual = {"python": sys.executable, "workdir": str(tmp_path / "work")}
    hosts = {"far": sshd.host(**usual), "cluster": {"slurm": {}, **usual}}
    project.env |= slurm.env
    project.write("ara.yaml", yaml.safe_dump({"hosts": hosts}))
    modules = [f"part{number}" for number in range(14)]
    for module in modules:
        project.write(f"{module}.py", "")
    project.write("train.py", f"import {', '.join(modules)}\n{TRAINING}")
    project.claim(seeds=[1, 3, 4], probe={"command": "{python} train.py"})
    commit = project.commit()
    project.ara("run", "C", "--host", "far", "--seeds", "1", code=None)
    project.ara("run", "C", "--host", "cluster", "--seeds", "3,4")
    page = visit(page_of(project, tmp_path / "report.html") + "#claim-C")
    assert page.locator("figure").first.locator("polyline").count() == 3
    for host, seeds in (("far", "seed 1"), ("cluster", "seeds 3-4")):
        run = page.locator(".run", has_text=f"on {host}, {seeds}")
        run.locator("summary").click()
        assert all(f"{module}.py" in run.inner_text() for module in modules)
        checkout, command = run.locator("pre").inner_text().splitlines()
        assert checkout == f"git checkout {commit[:12]}"
    project.ara(*shlex.split(command)[1:])
    rows = project.json("results")
    assert [row["seed"] for row in rows if row["run"] == rows[-1]["run"]] == [3, 4] and len(rows) == 5
