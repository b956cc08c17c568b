"""A whole lab moves in with `import` and one `adopt --scan`."""

from collections import Counter

HEADER = "| ID | Claim | Status | Evidence | Falsification |\n|---|---|---|---|---|\n"
TOPICS = ("math", "echo", "fold")


def result(claim=None, seed=None, holds=True, key="pass_checks"):
    found = {"config": {"seed": seed}, "loss": float("nan"), key: {"is exact": holds, "beats_flat": True}}
    return found | {"claim": claim} if claim else found


def build_lab(project):
    """In each topic: 20 claims named by their results, 20 by their paths, and 10 with something amiss."""
    for topic in TOPICS:
        rows = ""
        for n in range(50):
            name, folder = f"{topic.upper()}-C{n:02}", f"ara/{topic}/evidence/p{n}"
            cited = "pending" if n < 20 or n > 47 else f"`evidence/p{n}/`"
            rows += f"| {name} | Law {n} of `a|b`. | supported pilot | {cited} | It breaks. |\n"
            if n < 20:
                project.write(f"{folder}/formal/summary.json", result(name, 4000 + n, holds=n != 7))
                project.write(f"{folder}/formal/trace.jsonl", '{"step": 1}\n')
                project.write(f"{folder}/smoke/summary.json", result(name, 4000 + n, holds=n == 7))
            elif n < 40:
                for seed in (1, 2, 3):
                    project.write(
                        f"{folder}/seed_{seed}/summary.json", result(holds=n != 27 or seed == 1, key="gates")
                    )
        project.write(f"ara/{topic}/logic/claims.md", f"# {topic}\n\n{HEADER}{rows}")
        evidence = f"ara/{topic}/evidence"
        project.write(f"{evidence}/p40/seed_1/summary.json", result())
        project.write(f"{evidence}/p40/seed_2/train.log", "Killed")
        project.write(f"{evidence}/p41/a/summary.json", result(seed=1))
        project.write(f"{evidence}/p41/b/summary.json", result(seed=1, holds=False))
        project.write(f"{evidence}/p42/a/summary.json", result())
        project.write(f"{evidence}/p42/b/summary.json", '{"pass_checks": {')
        project.write(f"{evidence}/p43/summary.json", {"loss": 1})
        project.write(f"{evidence}/stray/summary.json", result("GONE-C01"))
        project.write(f"{evidence}/unnamed/summary.json", result())


def files(project):
    return {
        path: path.read_bytes()
        for path in [*project.evidence("**/*"), *project.root.glob("claims/*")]
        if path.is_file()
    }


def test_a_lab_of_150_claims(project):
    build_lab(project)
    assert len(project.json("import", *(f"ara/{topic}/logic/claims.md" for topic in TOPICS))["added"]) == 150
    before = files(project)
    planned = project.json("adopt", "--scan", "ara", "--dry-run")
    assert files(project) == before

    done = project.json("adopt", "--scan", "ara")
    assert done["left_over"] == planned["left_over"]
    claims = {claim["id"]: claim for claim in project.json("status")["claims"]}
    statuses = Counter(claim["status"] for claim in claims.values())
    assert statuses == {"pilot_pass": 114, "failed": 3, "mixed": 3, "open": 30}
    assert claims["ECHO-C07"]["deciding"] == 'pass_checks."is exact"' and claims["ECHO-C07"]["flags"] == [
        "adopted"
    ]
    assert [seed["source"] for seed in project.show("FOLD-C27")["results"]][
        2
    ] == "ara/fold/evidence/p27/seed_3/summary.json"

    def listed(words):
        return sum(words in left["reason"] for left in done["left_over"])

    reasons = {
        "smoke run": 60,
        "no result in": 3,
        "two results for seed 1": 6,
        "not valid JSON": 3,
        "cannot be read": 3,
        "hold no gates": 3,
        "'GONE-C01', which is no claim": 3,
        "names no claim": 3,
        "does not exist": 12,
        "no result was found": 18,
    }
    assert {words: listed(words) for words in reasons} == reasons
    assert len(done["left_over"]) == sum(reasons.values())

    before = files(project)
    assert "adopted 0 results" in project.ara("adopt", "--scan", ".").text
    assert files(project) == before


def test_gates_become_checks_only_where_there_are_none_and_a_dropped_gate_still_counts(project):
    own = project.claim("OWN", probe=False).read_text()
    project.ara("new", "NEW")
    project.write("claims/DROPPED.yaml", "id: DROPPED\r\nstatement: s  # mine\r\nchecks: []\r\n")
    project.write("lab/own.json", {"claim": "own", "acc": 0.95, "verdicts": {"a": False}})
    project.write("lab/new.json", {"claim_id": "NEW", "verdicts": {"a": True, "note": "fine"}})
    project.write("lab/old/new.json", {"claim": "NEW", "verdicts": {"a": False}})
    project.write("lab/first.json", {"claim": "DROPPED", "seed": 1, "verdicts": {"a": True, "b": False}})
    project.write("lab/second.json", {"claim": "DROPPED", "seed": 2, "verdicts": {"a": True}})
    said = project.ara("adopt", "--scan", "lab", "--checks-from", "verdicts", "--exclude", "old").text
    assert "left out by --exclude: lab/old/new.json" in said
    assert project.standing("OWN") == project.standing("NEW") == "pilot_pass adopted"
    assert [seed["verdict"] for seed in project.show("DROPPED")["results"]] == ["failed", "invalid"]
    assert project.read("claims/OWN.yaml") == own
    assert b"s  # mine\r\nchecks:" in (project.root / "claims/DROPPED.yaml").read_bytes()


def test_what_lies_below_a_summary_comes_along_unless_it_is_a_result_of_its_own(project):
    for name in ("A", "B"):
        project.claim(name, [], probe=False)
    project.write("lab/summary.json", {"note": "an overview"})
    project.write("lab/a/summary.json", result("A", 1))
    project.write("lab/a/checkpoint/tokenizer.json", {"vocab": []})
    project.write("lab/a/rerun.json", result("A", 2, holds=False))
    project.write("lab/a/b/result.json", result("B"))
    done = project.json("adopt", "--scan", "lab")
    assert [(moved["status"], len(moved["results"])) for moved in done["adopted"]] == [
        ("mixed", 2),
        ("pilot_pass", 1),
    ]
    assert [left["path"] for left in done["left_over"]] == ["lab/summary.json"]
    assert project.evidence("A/*/seed-1/checkpoint/tokenizer.json")
