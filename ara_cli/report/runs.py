"""What a run prints when it is over, or in place of running."""

import shlex
import sys
from collections.abc import Iterator
from typing import Any

from ara_cli.model.arm import label_text
from ara_cli.readers.metrics import for_yaml
from ara_cli.report import console, table
from ara_cli.views.run_view import lacks_results
from ara_cli.views.view import Detail, Plan, RunReport, RunView, Step
from ara_cli.views.wording import duration, plural, seed_list

_MOST_LINES = 10
_MOST_ARMS = 60


def plan_lines(plan: Plan) -> Iterator[str]:
    groups: dict[str, list[int]] = {}
    for trial in plan["trials"]:
        groups.setdefault(f"{trial['claim']}  {label_text(trial['arm'])}".strip(), []).append(trial["seed"])
    room = max(map(console.cells, groups), default=0)
    for name, seeds in list(groups.items())[:_MOST_ARMS]:
        yield console.plain(f"{name}{' ' * (room - console.cells(name))}  {seed_list(seeds)}")
    if len(groups) > _MOST_ARMS:
        yield f"and {len(groups) - _MOST_ARMS:,} more (--json has them all)"
    took = f"; such trials took {duration(plan['seconds'])} in all" if plan["seconds"] else ""
    yield f"would run {plural(len(plan['trials']), 'trial')}{took}"
    yield from plan["notes"]


def metric_lines(metrics: dict[str, Any]) -> Iterator[str]:
    paths = {console.plain(for_yaml(path)): value for path, value in metrics.items()}
    room = min(60, max(map(console.cells, paths), default=0))
    return (
        f"  {path}{' ' * (room - console.cells(path))}  {console.plain(value)}"
        for path, value in paths.items()
    )


def _seed_lines(run: RunView, wanted: tuple[str, ...] | None = None) -> Iterator[str]:
    groups: dict[tuple[str, str], list[int]] = {}
    for seed in run["seeds"]:
        if wanted is None or seed["verdict"] in wanted:
            words = ": ".join(filter(None, dict.fromkeys([seed["verdict"].replace("_", " "), seed["why"]])))
            groups.setdefault((label_text(seed["arm"]), words), []).append(seed["seed"])
    for (arm, words), seeds in list(groups.items())[:_MOST_LINES]:
        yield console.one_line(f"{run['claim']} {arm} {seed_list(seeds)}: {words}")


def _exploration(run: RunView, claim: Detail) -> Iterator[str]:
    from ara_cli.report.boxes import rendered
    from ara_cli.report.margins import arm_tables, checks_table

    name = shlex.quote(claim["id"])
    if run["serves_as_step"] and not claim["checks"]:
        yield console.plain(f"{run['claim']}  step, run {run['run']}: {plural(len(run['seeds']), 'trial')}")
    else:
        yield console.plain(f"{run['claim']}  exploratory run {run['run']}: recorded, not counted")
    checks = [check for check in run["checks"] if check["values"]]
    if checks or run["arms"]:
        yield from rendered("", *arm_tables(run["axes"], run["arms"], run["checks"]))
    if checks:
        yield from (*rendered(checks_table(checks), ""), f"These seeds alone would be {run['verdict']}.")
    if run["metrics"] and not run["serves_as_step"]:
        yield from ("", "Its metrics:", *metric_lines(run["metrics"]), "")
        yield console.plain(f"Next: add checks to {claim['file']}, then  ara run {name}")
    if lacks_results(run):
        yield from _seed_lines(run, ("invalid", "not_started"))
        yield console.plain(f"See what went wrong with  ara logs {name}")


def _standings(report: RunReport) -> list[Detail]:
    """The claims whose status these runs bear on, or that had nothing to run."""
    runs = report["runs"]
    holders = {run["claim"] for run in runs}
    counted = {run["claim"] for run in runs if run["ended"] and not run["exploratory"]}
    only_explores = bool(runs) and all(run["exploratory"] and not run["serves_as_step"] for run in runs)
    shows_others = all(run["ended"] for run in runs) and not only_explores
    found = []
    for claim in report["claims"]:
        if claim["id"] in counted or (claim["id"] not in holders and shows_others):
            found.append(claim)
    return [claim for claim in found if claim["checks"]] or found


def _under_way(runs: list[RunView]) -> Iterator[str]:
    for run in runs:
        noun = "trial" if any(seed["arm"] for seed in run["seeds"]) else "seed"
        left = plural(sum(seed["verdict"] == "unfinished" for seed in run["seeds"]), noun)
        yield console.plain(f"{run['claim']}  run {run['run']}: {left} under way")
    claims = {run["claim"] for run in runs}
    name = console.plain(shlex.quote(claims.pop())) if len(claims) == 1 else "ID"
    steps = [
        Step(command=f"ara logs {name} -f", why="to follow"),
        Step(command="ara collect --wait", why="to fetch the results"),
        Step(command=f"ara cancel {name}", why="to stop"),
    ]
    yield from table.step_lines(steps, console.in_colour(sys.stdout))


def report_lines(report: RunReport) -> Iterator[str]:
    claims = {claim["id"]: claim for claim in report["claims"]}
    ended = [run for run in report["runs"] if run["ended"]]
    for run in (run for run in ended if run["exploratory"]):
        yield from _exploration(run, claims[run["claim"]])
    standings = _standings(report)
    shown = set()
    if len(standings) == 1:
        from ara_cli.report.claim import claim_in_full

        yield from claim_in_full(standings[0], full=False)
        shown = {seed["run"] for seed in standings[0]["results"]}
    elif standings:
        yield from (*table.claim_lines(standings), "", table.totals(standings))
    # What the claims' own lines leave out: these seeds change nothing, or another result stands for them.
    for run in (run for run in ended if not run["exploratory"]):
        unseen = ("not_started", "cancelled", "interrupted")
        yield from _seed_lines(run, unseen if run["run"] in shown else (*unseen, "invalid"))
    if going := [run for run in report["runs"] if not run["ended"]]:
        yield from _under_way(going)


def cancelled_lines(report: RunReport) -> Iterator[str]:
    for run in report["runs"]:
        yield from _seed_lines(run)
    yield from ("", *table.claim_lines(report["claims"]))
