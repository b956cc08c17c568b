import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.harness import ACC, PROBE, Project
from tests.report.hostile import HOSTILE, HOSTILE_ID
from tests.report.programs import program
from tests.report.study import write_study

TRACE = """
with open(os.environ["ARA_OUT"] + "/trace.jsonl", "w") as trace:
    for step in range(1000):
        loss = 50 if step == 501 else float("nan") if step == 7 else 1 - step / 2000
        print(json.dumps({"step": step, "loss": loss, "phase": "train"}), file=trace)
    trace.write('{"step": 10')
"""


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """One claim of each kind. Tests only read it."""
    project = Project(tmp_path_factory.mktemp("shared") / "lab")
    project.write("probe.py", PROBE + TRACE)
    rest = {"base": 0.1, "theta": [1, 2], "ok": True, "tiny": 1e-12}
    project.scores({"acc": 0.95, **rest}, s2={"acc": 0.97, **rest})
    checks = [
        ACC | {"name": "accuracy", "reference": 0.93},
        {"metric": "acc", "minus": "base", "min": 0.1, "over": "mean", "role": "control"},
        {"metric": "theta", "equals": [1, 2], "tolerance": 0.01},
        {"metric": "ok", "equals": True},
        {"metric": "tiny", "max": 1e-3},
    ]
    project.claim(
        "GOOD", checks, statement="Warm-up helps.", tags=["paper one"], not_proved=["larger models"]
    )
    project.claim("BAD", [ACC | {"min": 0.99}], statement="Depth suffices.")
    project.claim("ABOVE", statement="It scales.", depends_on=["BAD", "GOOD"], tags=["paper one"])
    project.claim("PLAN", [], probe=False, statement="镜像卷积成立")
    project.claim(
        HOSTILE_ID,
        [ACC | {"name": HOSTILE, "min": 0.99}],
        probe={"params": {"note": HOSTILE}, "command": "{python} probe.py {note}"},
        depends_on=["GOOD"],
        **dict.fromkeys(["statement", "falsified_if", "not_proved", "notes", "tags"], HOSTILE),
    )
    project.ara("run", "--all", code=1)
    return project


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A comparison of three methods on two datasets. Tests only read it."""
    project = Project(tmp_path_factory.mktemp("shared") / "study")
    write_study(project)
    project.commit()
    project.ara("run", "beats")
    return project


@pytest.fixture
def own_study(study, tmp_path):
    """A copy that a test may change."""
    return Project(shutil.copytree(study.root, tmp_path / "study"))


@pytest.fixture(scope="session")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a file. Every test that does so also shows that the page logs nothing and asks for nothing."""
    pages, noise = [], []

    def open_page(url, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: url.startswith(request.url) or noise.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert noise == []
