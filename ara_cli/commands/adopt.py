"""`ara adopt`: takes in results that were made without ara."""

from collections.abc import Callable, Sequence

from ara_cli.interop.found import Options
from ara_cli.interop.old_results import Finder
from ara_cli.planning.adopted_run import record_adoption
from ara_cli.planning.adoption import plan_adoption
from ara_cli.planning.outcome import report_on
from ara_cli.planning.register import record_criteria
from ara_cli.planning.settle import settled_project
from ara_cli.views.view import RunReport


def adopt(
    start: str, name: str, paths: Sequence[str], options: Options, note: Callable[[str], None]
) -> RunReport:
    project = settled_project(start)
    entry = project.find(name)
    criteria = project.criteria(entry)
    adoption = plan_adoption(
        project, entry, Finder(project.root, criteria, options, note).in_paths(paths), options
    )
    for remark in adoption.remarks():
        note(remark)
    # A run records only the criteria of the claim that holds it.
    if not options.explore and (not adoption.fresh or project.owner(entry)["id"] != entry["id"]):
        record_criteria(project, entry)
    if not adoption.fresh:
        return report_on(project.root, dict.fromkeys(adoption.earlier_runs, entry["id"]))

    run = record_adoption(project, adoption, options.explore)
    report = report_on(project.root, {run: entry["id"]})
    report["claims"].sort(key=lambda claim: claim["id"] != entry["id"])  # before the claim that it shares
    flags = report["claims"][0]["flags"]
    if criteria.checks and not options.explore and not {"adopted", "contested"}.intersection(flags):
        note("these results are on file, but the claim's own runs take their place")
    return report
