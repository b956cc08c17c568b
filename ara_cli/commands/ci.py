"""Hands the gate's verdict to a CI system."""

import os

from ara_cli.documents import write_document
from ara_cli.project.entry import require_root
from ara_cli.report import github
from ara_cli.report.junit import junit
from ara_cli.views.view import GateView


def publish(start: str, gate: GateView, junit_file: str | None) -> list[str]:
    """Returns the annotations to print, under GitHub Actions."""
    if junit_file:
        write_document(junit_file, junit(gate))
    if not os.environ.get("GITHUB_ACTIONS"):
        return []
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary_file, "ab") as file:
            file.write(github.summary(gate) + b"\n")
    root = require_root(start)
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root)
    return github.annotations(gate, os.path.relpath(root, workspace))
