"""Judges runs that have just ended."""

from collections.abc import Mapping, Sequence

from ara_cli.project.index import Project
from ara_cli.views.run_view import goes_against_expectation, lacks_results, run_view
from ara_cli.views.view import RunReport, RunView


def report_on(root: str, runs: Mapping[str, str], asked: Sequence[str] = ()) -> RunReport:
    """`runs` gives the claim that holds each run. Those `asked` for decide the exit code; by default, all."""
    project = Project(root)
    if not runs and not asked:
        return RunReport(runs=[], claims=[], exit_code=0)
    holders = [project.owner(entry) for entry in project.select(list(runs.values()))] if runs else []
    wanted = project.select(asked or list(runs.values()))
    entries = list({entry["id"]: entry for entry in (*holders, *wanted)}.values())
    judged = [project.judge(entry) for entry in entries]
    report = RunReport(runs=[], claims=project.details(entries, judged), exit_code=0)
    wanted_ids = {entry["id"] for entry in wanted}
    for entry, judgement, claim in zip(entries, judged, report["claims"], strict=True):
        its_runs = [run for run in judgement.case.runs if run.start.id in runs]
        spec, is_step = project.spec(entry), project.is_step(entry)
        views: list[RunView] = [run_view(run, judgement, spec, is_step) for run in its_runs]
        if project.owner(entry) is entry:
            report["runs"] += views
        counted = [pair for pair in zip(its_runs, views, strict=True) if not pair[1]["exploratory"]]
        is_over = all(view["ended"] for view in views) and (counted or not views)
        if any(map(lacks_results, views)):
            report["exit_code"] = 3
        elif entry["id"] in wanted_ids and is_over and not report["exit_code"]:
            counted_runs, counted_views = [run for run, _ in counted], [view for _, view in counted]
            report["exit_code"] = int(goes_against_expectation(counted_runs, counted_views, judgement, claim))
    return report
