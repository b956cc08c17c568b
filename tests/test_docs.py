"""The README and the how-tos are run as a reader would: files saved, commands typed, output compared."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import REPO

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def pattern(shown):
    parts = (
        r"(.*\n)*" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n" for line in shown
    )
    return "".join(parts)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/comparisons.md"])
def test_examples_print_what_the_page_says(project, page):
    env = project.env | {"PATH": f"{Path(sys.executable).parent}:{project.env['PATH']}"}
    typed = 0
    for language, name, body in BLOCK.findall((REPO / page).read_text()):
        if name:
            project.write(name, body)
        for example in re.split(r"(?m)^\$ ", body)[1:] if language == "console" else ():
            command, *shown = example.splitlines()
            done = subprocess.run(
                command, shell=True, cwd=project.root, env=env, capture_output=True, text=True
            )
            assert done.returncode == int(command.endswith("# exits 1")), command + done.stdout + done.stderr
            assert re.fullmatch(pattern(shown), done.stdout), f"{command}\n{done.stdout}"
            typed += 1
    assert typed >= 4


def slug(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def test_every_link_leads_somewhere():
    for page in [REPO / "README.md", *(REPO / "docs").rglob("*.md")]:
        text = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            path = page.parent / target if target else page
            assert path.exists(), f"{page}: {target}"
            headings = re.findall(r"(?m)^#+ (.+)", path.read_text()) if anchor else []
            assert not anchor or anchor in map(slug, headings), f"{page}: #{anchor}"


def test_each_rule_of_the_statuses_is_in_the_judge_by_name():
    names = re.findall(r"`([a-z]+)\.([a-z_]+)`", (REPO / "docs/statuses.md").read_text())
    assert len(names) > 30
    for file, name in set(names) - {("file", "name")}:
        assert f"def {name}(" in (REPO / f"ara_cli/judge/{file}.py").read_text(), f"{file}.{name}"
