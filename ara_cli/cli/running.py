"""Commands that get results."""

import sys
from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json, Tags
from ara_cli.judge.view import RunReport
from ara_cli.report import console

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


def _finish(report: RunReport, as_json: bool, if_empty: str, cancelled: bool = False) -> None:
    from ara_cli.report.runs import cancelled_lines, report_lines

    if as_json:
        console.emit_json(report)
    else:
        lines = cancelled_lines if cancelled else report_lines
        console.emit(lines(report) if report["runs"] else [if_empty])
    raise typer.Exit(report["exit_code"])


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
    from ara_cli.report.runs import Watcher
    from ara_cli.workflows.launch import Placement
    from ara_cli.workflows.run import Choice, run

    choice = Choice(ids or [], everything, stale, tags or [], seeds, settings or [])
    with Watcher() as watcher:
        report = run(HERE, choice, Placement(host, device, jobs, detach), watcher)
    _finish(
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
    from ara_cli.report.runs import Watcher
    from ara_cli.workflows.launch import Placement
    from ara_cli.workflows.run import replicate

    with Watcher() as watcher:
        report = replicate(HERE, claim, count, Placement(host, device, jobs, detach), watcher)
    _finish(report, as_json, "")


def adopt(
    claim: Id,
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Result files or folders, a seed each.")],
    rows: Annotated[
        str | None, typer.Option(metavar="JMESPATH", help="Split each file into these seeds.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy existing results in, and judge them."""
    from ara_cli.workflows.adopt import adopt

    _finish(adopt(HERE, claim, paths, rows, console.note), as_json, "")


def collect(
    wait: Annotated[bool, typer.Option("--wait", help="Until every run has ended.")] = False,
    as_json: Json = False,
) -> None:
    """Fetch what detached and remote runs have finished."""
    from ara_cli.report.runs import Watcher
    from ara_cli.workflows.collect import collect

    with Watcher() as watcher:
        report, errors = collect(HERE, wait, watcher)
    for error in errors:
        console.emit_error(error)
    _finish(report, as_json, "nothing to collect")


def cancel(claim: Id, as_json: Json = False) -> None:
    """Stop a claim's runs. Seeds that have finished are kept."""
    from ara_cli.report.runs import Watcher
    from ara_cli.workflows.collect import cancel

    with Watcher() as watcher:
        report = cancel(HERE, claim, watcher)
    _finish({**report, "exit_code": 0}, as_json, "nothing to cancel", cancelled=True)


def logs(
    claim: Id,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing until the run ends.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Only this seed.")] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="The default is the latest.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print what a run's probe printed."""
    from ara_cli.workflows.logs import logs

    lines = logs(HERE, claim, run, seed, follow)
    if as_json:
        console.emit_json({"lines": [line._asdict() for line in lines if line.seed is not None]})
    for line in lines:
        prefix = "" if seed is not None or line.seed is None else f"seed {line.seed} | "
        console.emit([prefix + console.plain(line.text)], sys.stderr if line.seed is None else sys.stdout)


def hosts(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The default is every host.")] = None,
    as_json: Json = False,
) -> None:
    """Test each host, and list its Python, torch and devices."""
    from ara_cli.report.table import host_lines
    from ara_cli.workflows.hosts import test_hosts

    found = test_hosts(HERE, name)
    if as_json:
        console.emit_json({"hosts": found})
    else:
        console.emit(host_lines(found))
    raise typer.Exit(0 if all(host["ok"] for host in found) else 3)
