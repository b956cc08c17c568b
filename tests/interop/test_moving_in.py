import re
import shlex

from tests.harness import REPO


def test_the_guide_works_as_typed(project):
    for seed in (1, 2):
        result = {"seed": seed, "test": {"accuracy": 0.93 + seed / 100}, "pass_checks": {"accurate": True}}
        project.write(f"runs/warmup/seed{seed}/summary.json", result)
    project.write("tables/depth.json", {"runs": [{"seed": n, "loss": 1.7 + n / 100} for n in (1, 2, 3)]})
    guide = (REPO / "docs/moving-in.md").read_text()
    for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", guide, re.S):
        named = re.findall(r"`([\w/-]+\.(?:md|yaml))`", prose)
        if language == "markdown":
            project.write(named[-1], block)
        elif language == "yaml":
            project.edit(named[-1], block)
        else:
            for line in block.splitlines():
                project.ara(*shlex.split(line)[1:])
    claims = {
        c["id"]: (c["status"], c["flags"], c["seeds"]["passed"]) for c in project.json("status")["claims"]
    }
    assert claims == {
        "WARMUP-C01": ("pilot_pass", ["adopted"], 2),
        "DEPTH-C02": ("pilot_pass", ["adopted"], 3),
        "SPEED-C03": ("open", [], 0),
    }
    assert "test.accuracy" in project.read("claims/SPEED-C03.yaml")
