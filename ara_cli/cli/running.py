"""Commands that get results."""

from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json, Tags
from ara_cli.cli.outcome import finish

HostName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A host of ara.yaml, or an ssh destination.")
]
Device = Annotated[
    str | None, typer.Option(metavar="D", help="cpu (the default), cuda, cuda:N, mps or auto.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="Seeds at once: one a core, or one a GPU."),
]
Detach = Annotated[
    bool, typer.Option("--detach", help="Start, and return. `ara collect` fetches the results.")
]


def run(
    ids: Ids = None,
    everything: Annotated[bool, typer.Option("--all", help="Every claim that has a probe.")] = False,
    stale: Annotated[bool, typer.Option("--stale", help="Only the seeds that are missing or stale.")] = False,
    tags: Tags = None,
    seeds: Annotated[str | None, typer.Option(metavar="1,2,3", help="These seeds. They count.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Explore with another param. Not counted."),
    ] = None,
    host: HostName = None,
    device: Device = None,
    jobs: Jobs = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """Run probes, judge their results and record the evidence."""
    from ara_cli.commands.run import Choice, run
    from ara_cli.planning.launch import Placement
    from ara_cli.report.runs import Watcher

    choice = Choice(ids or [], everything, stale, tags or [], seeds, settings or [])
    with Watcher() as watcher:
        report = run(HERE, choice, Placement(host, device, jobs, detach), watcher)
    finish(
        report,
        as_json,
        "nothing to run: " + ("no seed is missing or stale" if stale else "no claim has a probe"),
    )


def replicate(
    claim: Id,
    count: Annotated[int | None, typer.Option("-n", metavar="N", help="Seeds to draw.")] = None,
    host: HostName = None,
    device: Device = None,
    jobs: Jobs = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """Run a claim on seeds that nobody chose. They count like any others."""
    from ara_cli.commands.run import replicate
    from ara_cli.planning.launch import Placement
    from ara_cli.report.runs import Watcher

    with Watcher() as watcher:
        report = replicate(HERE, claim, count, Placement(host, device, jobs, detach), watcher)
    finish(report, as_json, "")
