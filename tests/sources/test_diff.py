"""`ara diff` shows the lines that changed, and compares arm with arm."""

from tests.sources.labs import amend_probe, script_claim


def test_changed_lines_are_shown_for_code_that_was_never_committed(project):
    project.write(".gitignore", "local.json\n")
    project.write("helper.py", "x=1\n")
    project.write("local.json", '"first secret"')
    project.write("conf.json", "[1]\n")
    project.commit()
    script_claim(project, "C", "import helper\nopen('local.json'), open('co' + 'nf.json')\nacc = 0.91")
    project.ara("run", "C")
    project.write("C.py", project.read("C.py").replace("0.91", "0.99  # \x1b[2J"))
    project.write("helper.py", "x = 1\n")
    project.write("local.json", '"second secret"')
    project.write("conf.json", "[2]\n")
    project.ara("run", "C")
    project.write("C.py", "")
    project.write("conf.json", "")
    shown = project.ara("diff", "C").stdout
    assert {"-acc = 0.91", "+acc = 0.99  # \\x1b[2J", "-[1]", "+[2]"} <= set(shown.splitlines())
    assert "helper.py (comments or layout only)" in shown
    assert "local.json: no lines to show" in shown
    assert "secret" not in shown


def test_arms_are_compared_with_their_like(project):
    body = "acc = float(sys.argv[1]) + float(sys.argv[2])"
    probe = {"matrix": {"base": [0.9, 0.95]}, "params": {"gain": 0.0}}
    script_claim(project, "C", body, words="{base} {gain}", **probe)
    project.ara("run", "C")
    amend_probe(project, "C", matrix={"base": [0.95, 0.97]}, params={"gain": 0.01})
    project.ara("run", "C")
    diff = project.json("diff", "C")
    metrics = {each["arm"]: (each["old"], each["new"]) for each in diff["metrics"]}
    assert metrics == {"base=0.9": (0.9, None), "base=0.95": (0.95, 0.96), "base=0.97": (None, 0.98)}
    assert {"name": "gain", "old": 0.0, "new": 0.01} in diff["params"]
    assert "base=0.95" in project.ara("diff", "C").stdout


def test_figures_side_by_side_are_from_the_same_seeds(project):
    script_claim(project, "C", "acc += seed / 100", (1, 2, 3))
    project.ara("run", "C")
    project.ara("run", "C", "--seeds", 3)
    assert project.json("diff", "C")["metrics"] == [{"name": "acc", "old": 0.98, "new": 0.98}]
    assert "metrics are of seed 3" in project.ara("diff", "C").text
    project.ara("run", "C", "--seeds", 4)
    assert "seed 3 beside seed 4, as the runs share none" in project.ara("diff", "C").text
