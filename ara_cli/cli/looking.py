"""Commands that say how claims stand."""

import os
import sys
from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json, Tags
from ara_cli.report import console, table


def status(
    ids: Ids = None,
    statuses: Annotated[
        list[str] | None, typer.Option("--status", metavar="WORD", help="Only this status or flag.")
    ] = None,
    tags: Tags = None,
    as_json: Json = False,
) -> None:
    """List the claims, a line each."""
    from ara_cli.commands.status import status

    claims, problems = status(HERE, ids or [], tags or [], statuses or [])
    if as_json:
        console.emit_json({"claims": claims, "errors": problems})
    elif claims:
        console.emit([*table.claim_lines(claims), *(["", table.totals(claims)] if len(claims) > 1 else [])])
    elif not problems:
        console.emit(
            ["no claim matches" if statuses or tags else "no claims yet; write one with  ara new ID"]
        )
    console.emit(table.problem_lines(problems, console.in_colour(sys.stderr)), sys.stderr)
    raise typer.Exit(2 if problems else 0)


def show(claim: Id, as_json: Json = False) -> None:
    """Show one claim: its checks, why it has its status, and what to type next."""
    from ara_cli.commands.status import show

    detail = show(HERE, claim)
    if as_json:
        console.emit_json(detail)
    else:
        from ara_cli.report.claim import claim_in_full

        console.emit(claim_in_full(detail))


def stats(claim: Id, as_json: Json = False) -> None:
    """Answer a reviewer: intervals, p-values, power. It changes no status."""
    from ara_cli.commands.stats import stats
    from ara_cli.report.stats import stats_lines

    found = stats(HERE, claim)
    if as_json:
        console.emit_json(found)
    else:
        console.emit(stats_lines(found))


def gate(
    ids: Ids = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Also fail if evidence was removed since this git ref.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail frozen, carried, post_hoc, reworded, adopted.")
    ] = False,
    junit: Annotated[str | None, typer.Option(metavar="FILE", help="Also write JUnit XML here.")] = None,
    as_json: Json = False,
) -> None:
    """Pass only if every claim stands as its spec expects. Runs no probe."""
    from ara_cli.commands.gate import gate

    view = gate(HERE, ids or [], base, strict)
    console.emit(table.problem_lines(view["errors"], console.in_colour(sys.stderr)), sys.stderr)
    if as_json:
        console.emit_json(view)
    else:
        console.emit(table.gate_lines(view))
    if junit or os.environ.get("GITHUB_ACTIONS"):
        from ara_cli.commands.ci import publish

        # Not through console.emit, which defuses such lines. The runner reads both streams.
        (sys.stderr if as_json else sys.stdout).writelines(f"{line}\n" for line in publish(HERE, view, junit))
    raise typer.Exit(2 if view["errors"] else 0 if view["ok"] else 1)
