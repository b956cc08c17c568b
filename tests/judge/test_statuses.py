"""Both status tables, and what the gate makes of each row."""

import pytest

from tests.harness import ACC, SCORES, Project

CHECKS = [{"metric": role, "min": 1, "role": role} for role in ("outcome", "mechanism", "control", "sanity")]
POOLED = [{**ACC, "over": "mean"}]


def result(*failing, **values):
    return {check["metric"]: int(check["metric"] not in failing) for check in CHECKS} | values


GOOD, FAILS, MISLED = result(), result("outcome"), result("mechanism")

# The seeds' results, the rest of the spec, the status, and whether the gate passes.
ROWS = {
    "pass": ([GOOD, GOOD], {}, "pilot_pass", True),
    "unchecked nan": ([result(other=float("nan"))], {}, "pilot_pass", True),
    "outcome first": ([result("outcome", "mechanism", "control")], {}, "failed", False),
    "then mechanism": ([result("mechanism", "control")], {}, "misdirected", False),
    "then control": ([result("control")], {}, "inconclusive", False),
    "sanity before all": ([result("sanity", "outcome")], {}, "inconclusive", False),
    "crash is no refutation": (["crash"], {}, "inconclusive", False),
    "mixed": ([GOOD, FAILS, "crash"], {}, "mixed", False),
    "pass and crash": ([GOOD, "crash"], {}, "inconclusive", False),
    "fail and crash": ([FAILS, "crash"], {}, "inconclusive", False),
    "failed before misdirected": ([MISLED, FAILS], {}, "failed", False),
    "rate reached": ([GOOD] * 4 + [FAILS], {"min_pass_rate": 0.8}, "pilot_pass", True),
    "crashes count against the rate": ([GOOD, "crash"], {"min_pass_rate": 0.8}, "inconclusive", False),
    "expected failure": ([FAILS], {"expect": "failed"}, "failed", True),
    "unexpected pass": ([GOOD], {"expect": "failed"}, "pilot_pass", False),
    "expected inconclusive": ([result("control")], {"expect": "inconclusive"}, "inconclusive", True),
    "crash earns no expect": (["crash"], {"expect": "inconclusive"}, "inconclusive", False),
    "not yet verified": ([GOOD], {"expect": "verified"}, "pilot_pass", False),
    "no checks": ([GOOD], {"checks": []}, "open", True),
    "pool clears": ([0.95, 0.96, 0.97], {"checks": POOLED}, "pilot_pass", True),
    "pool misses": ([0.5, 0.51, 0.52], {"checks": POOLED}, "failed", False),
    "pool undecided": ([0.85, 0.99, 0.95], {"checks": POOLED}, "inconclusive", False),
    "pool of one": ([0.99], {"checks": POOLED}, "inconclusive", False),
    "pool lacks a seed": (
        [0.99, 0.99, "crash"],
        {"checks": POOLED, "min_pass_rate": 0.5},
        "inconclusive",
        False,
    ),
}


@pytest.fixture(scope="module")
def gated(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("statuses"))
    scores = {}
    for row, (name, (results, fields, _, _)) in enumerate(ROWS.items()):
        seeds = [100 * row + index for index in range(len(results))]
        scores |= dict(zip(seeds, results, strict=True))
        project.claim(name, seeds=seeds, **{"checks": CHECKS} | fields)
    project.write(SCORES, scores)
    project.ara("run", "--all", code=3)
    return {claim["id"]: claim for claim in project.json("gate", code=1)["claims"]}


@pytest.mark.parametrize("row", ROWS)
def test_status_and_gate(gated, row):
    assert (gated[row]["status"], gated[row]["ok"]) == ROWS[row][2:]


def test_exit_codes_of_a_run(project):
    project.claim(seeds=[1, 2, 3])
    project.scores(0.95, s2=0.1, s3="crash")
    project.ara("run", "C", "--seeds", "1")
    project.ara("run", "C", "--seeds", "2", code=1)
    project.ara("run", "C", "--seeds", "1")
    assert "RuntimeError: the probe broke" in project.ara("run", "C", code=3).text


def test_a_mistyped_metric_is_mended_with_no_rerun(project):
    project.claim(checks=[{"metric": "test.acuracy", "min": 0.9}])
    project.scores({"test": {"accuracy": 0.95}})
    assert (
        "claims/C.yaml:4 checks[0].metric: did you mean test.accuracy" in project.ara("run", "C", code=3).text
    )
    project.claim(checks=[{"metric": "test.accuracy", "min": 0.9}])
    assert project.standing() == "pilot_pass"


def test_a_downgrade_undermines_what_rests_on_it_until_it_is_lifted(project):
    project.claim("A")
    project.claim("B", depends_on=["a"])
    project.claim("C", depends_on=["B"])
    project.claim("PLAN", checks=[], probe=False, depends_on=["A"])
    project.ara("run", "--all")
    assert "rest on it: B, PLAN, C" in project.ara("downgrade", "A", "--misdirected", "--reason", "leak").text
    project.ara("downgrade", "A")
    project.ara("run", "A")
    shown = project.show("A")
    assert (shown["status"], shown["label"], shown["verdict"]) == (
        "downgraded",
        "downgraded (misdirected)",
        "pilot_pass",
    )
    assert [(event["by"], event["text"]) for event in shown["history"] if event["kind"] == "downgrade"] == [
        ("tester", "misdirected; leak")
    ]
    assert project.standing("C") == "pilot_pass undermined"
    assert [claim["id"] for claim in project.json("gate", code=1)["claims"] if not claim["ok"]] == ["B", "C"]
    project.follow_advice("reinstate", "A")
    project.ara("gate")


def test_a_bare_downgrade_records_the_failing_checks(project):
    project.claim()
    project.scores(0.5)
    project.ara("run", "C", code=1)
    project.ara("downgrade", "C")
    assert project.show()["downgrade"]["text"] == "failing checks: acc is 0.5, not ≥ 0.9"
    project.ara("gate")


def test_a_gate_with_no_claims_is_an_error(project):
    assert "ara init" in project.ara("gate", code=2).text
    project.ara("init")
    assert "no claims" in project.ara("gate", code=2).text
