"""A project in git whose probe's luck is not in any file."""

import json
import shutil

from tests.harness import Project

# BAD lists the seeds that fail. HOLD names a file to wait for. LEFT is where it notes that it finished.
PROBE = """\
import json, os, sys, time
seed, out = os.environ["ARA_SEED"], os.environ["ARA_OUT"]
while os.environ.get("HOLD") and seed != "1" and not os.path.exists(os.environ["HOLD"]):
    time.sleep(0.02)
acc = 0.1 if seed in os.environ.get("BAD", "").split() else 0.95
result = {"acc": acc + int(seed) / 1e6}
MORE
with open(out + "/summary.json", "w") as file:
    json.dump(result, file)
if os.environ.get("LEFT"):
    open(os.path.join(os.environ["LEFT"], seed), "w").close()
"""


def set_up(project, more="", **claim):
    project.write("probe.py", PROBE.replace("MORE", more))
    project.claim(**claim)
    project.commit()
    return project


def copy_of(project, folder):
    return Project(shutil.copytree(project.root, folder / "lab", symlinks=True))


def trial_records(project, id="C"):
    return [json.loads(path.read_text()) for path in project.evidence(f"{id}/*/*/record.json")]


def committable(project):
    """All that `git add -A` would take of the evidence, with its names."""
    listed = project.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "evidence")
    paths = [project.root / name for name in listed.split("\0") if name]
    names = listed.encode()
    return b"\n".join([names, *(path.read_bytes() for path in paths if path.is_file())])
