"""Commands for hosts, and for work that outlives the terminal."""

from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Json
from ara_cli.cli.outcome import finish
from ara_cli.report import console


def collect(
    wait: Annotated[bool, typer.Option("--wait", help="Until every run has ended.")] = False,
    as_json: Json = False,
) -> None:
    """Fetch what detached and remote runs have finished."""
    from ara_cli.commands.collect import collect
    from ara_cli.report.progress import Watcher

    with Watcher() as watcher:
        report, errors = collect(HERE, wait, watcher)
    for error in errors:
        console.emit_error(error)
    finish(report, as_json, "nothing to collect")


def cancel(claim: Id, as_json: Json = False) -> None:
    """Stop a claim's runs. Trials that have finished are kept."""
    from ara_cli.commands.collect import cancel
    from ara_cli.report.progress import Watcher

    with Watcher() as watcher:
        report = cancel(HERE, claim, watcher)
    finish({**report, "exit_code": 0}, as_json, "nothing to cancel", cancelled=True)


def logs(
    claim: Id,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing until the run ends.")] = False,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Only this seed.")] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="AXIS=VALUE", help="Only these arms.")] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="The default is the latest.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Print what a run's probe printed."""
    from ara_cli.commands.logs import logs
    from ara_cli.runner.logs import trial_words

    lines = logs(HERE, claim, run, seed, where or [], follow)
    if as_json:
        console.emit_json({"lines": [line._asdict() for line in lines if line.seed is not None]})
    for line in lines:
        if line.seed is None:
            console.note(line.text)
        elif seed is None or line.arm:
            console.emit([console.plain(f"{trial_words(line.arm, line.seed)} | {line.text}")])
        else:
            console.emit([console.plain(line.text)])


def hosts(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="The default is every host.")] = None,
    as_json: Json = False,
) -> None:
    """Test each host, and list its Python, torch and devices."""
    from ara_cli.commands.hosts import test_hosts
    from ara_cli.report.progress import Watcher
    from ara_cli.report.table import host_lines

    with Watcher() as watcher:
        found = test_hosts(HERE, name, watcher)
    if as_json:
        console.emit_json({"hosts": found})
    else:
        console.emit(host_lines(found))
    raise typer.Exit(0 if all(host["ok"] for host in found) else 3)
