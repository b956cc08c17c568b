"""Commands that get results."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json, Tags
from ara_cli.cli.outcome import finish
from ara_cli.report import console
from ara_cli.views.wording import duration, plural

if TYPE_CHECKING:
    from ara_cli.views.view import Plan

HostName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A host of ara.yaml, or an ssh destination.")
]
Device = Annotated[
    str | None, typer.Option(metavar="D", help="cpu (the default), cuda, cuda:N, mps or auto.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="Trials at once: one a core, or one a GPU."),
]
Detach = Annotated[
    bool, typer.Option("--detach", help="Start, and return. `ara collect` fetches the results.")
]
Isolate = Annotated[
    bool, typer.Option("--isolate", help="Run from a copy of the sources, so that editing can go on.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List the trials, and run none.")]


def _print_plan(plan: "Plan", as_json: bool) -> None:
    from ara_cli.report.runs import plan_lines

    if as_json:
        console.emit_json(plan)
    else:
        console.emit(plan_lines(plan))


def _confirm_repeat(count: int, seconds: float) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    done = f"Today's code has results for {plural(count, 'trial')}, which took {duration(seconds)}."
    return typer.confirm(f"{done} Repeat them?", default=False, err=True)


def run(
    ids: Ids = None,
    everything: Annotated[bool, typer.Option("--all", help="Every claim that has a probe.")] = False,
    stale: Annotated[
        bool, typer.Option("--stale", help="Only the trials that are missing or stale.")
    ] = False,
    tags: Tags = None,
    seeds: Annotated[str | None, typer.Option(metavar="1,2,3", help="These seeds. They count.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="AXIS=VALUE", help="Only these arms.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Explore with another param. Not counted."),
    ] = None,
    dry: DryRun = False,
    host: HostName = None,
    device: Device = None,
    jobs: Jobs = None,
    detach: Detach = False,
    isolate: Isolate = False,
    as_json: Json = False,
) -> None:
    """Run probes, judge their results and record the evidence."""
    if not (host or dry):
        from ara_cli.runner.worker import standby

        standby.start()  # first, so that it loads on another core while the rest is imported
    from ara_cli.commands.run import dry_run, run
    from ara_cli.planning.choice import Choice
    from ara_cli.report.progress import Watcher
    from ara_cli.runner.work import Placement

    choice = Choice(ids or [], everything, stale, tags or [], seeds, settings or [], where or [])
    placement = Placement(host, device, jobs, detach, isolate)
    if dry:
        _print_plan(dry_run(HERE, choice, placement, console.note), as_json)
        return
    with Watcher() as watcher:
        report = run(HERE, choice, placement, watcher, _confirm_repeat)
    why_not = "no seed is missing or stale" if stale else "no claim has a probe"
    finish(report, as_json, f"nothing to run: {why_not}")


def replicate(
    claim: Id,
    count: Annotated[int | None, typer.Option("-n", metavar="N", help="Seeds to draw.")] = None,
    dry: DryRun = False,
    host: HostName = None,
    device: Device = None,
    jobs: Jobs = None,
    detach: Detach = False,
    isolate: Isolate = False,
    as_json: Json = False,
) -> None:
    """Run a claim on seeds that nobody chose. They count like any others."""
    from ara_cli.commands.replicate import dry_run, replicate
    from ara_cli.report.progress import Watcher
    from ara_cli.runner.work import Placement

    placement = Placement(host, device, jobs, detach, isolate)
    if dry:
        _print_plan(dry_run(HERE, claim, count, placement, console.note), as_json)
        return
    with Watcher() as watcher:
        report = replicate(HERE, claim, count, placement, watcher)
    finish(report, as_json, "")


def recheck(
    ids: Ids = None,
    stale: Annotated[bool, typer.Option("--stale", help="Every claim that is stale.")] = False,
    host: HostName = None,
    device: Device = None,
    jobs: Jobs = None,
    detach: Detach = False,
    isolate: Isolate = False,
    as_json: Json = False,
) -> None:
    """After a harmless edit, rerun one seed of each arm. If it repeats, the others carry over."""
    from ara_cli.commands.recheck import recheck
    from ara_cli.report.progress import Watcher
    from ara_cli.runner.work import Placement

    with Watcher() as watcher:
        report = recheck(HERE, ids or [], stale, Placement(host, device, jobs, detach, isolate), watcher)
    finish(report, as_json, "nothing to recheck")
