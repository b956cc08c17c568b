"""Judges runs that have just ended."""

from collections.abc import Mapping

from ara_cli.project.index import Project
from ara_cli.views.run_view import exit_code, run_view
from ara_cli.views.view import RunReport


def report_on(root: str, runs: Mapping[str, str]) -> RunReport:
    """`runs` gives the claim of each run."""
    project = Project(root)
    heads = project.select(list(runs.values())) if runs else []
    judged = [project.judge(head) for head in heads]
    report = RunReport(runs=[], claims=project.details(heads, judged), exit_code=0)
    for head, judgement, claim in zip(heads, judged, report["claims"], strict=True):
        for run in judgement.evidence.runs:
            if run.start.id in runs:
                view = run_view(run, judgement, project.spec(head))
                report["runs"].append(view)
                report["exit_code"] = max(report["exit_code"], exit_code(run, view, judgement, claim))
    return report
