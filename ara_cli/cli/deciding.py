"""Commands that record a person's decision."""

import sys
from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json
from ara_cli.commands import decide
from ara_cli.model.records import Downgrade
from ara_cli.report import console, table

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes into the claim's history.")]


def _print(decided: decide.Decided, as_json: bool) -> None:
    console.emit(map(console.plain, decided.notes), sys.stderr if as_json else sys.stdout)
    if as_json:
        console.emit_json({"claims": decided.claims})
    elif decided.claims:
        console.emit(["", *table.claim_lines(decided.claims)])


def downgrade(
    claim: Id,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The default is its failing checks.")
    ] = None,
    misdirected: Annotated[
        bool, typer.Option("--misdirected", help="A reviewer found the mechanism wrong.")
    ] = False,
    superseded_by: Annotated[
        str | None, typer.Option(metavar="ID", help="The claim that replaces it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Withdraw a claim. Nothing is deleted."""

    def ask(default: str) -> str:
        if as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return default
        return str(typer.prompt("Reason", console.one_line(default)))

    decision = Downgrade(
        reason=(reason or "").strip(), misdirected=misdirected, superseded_by=superseded_by or ""
    )
    _print(decide.downgrade(HERE, claim, decision, ask), as_json)


def reinstate(claim: Id, reason: Reason, as_json: Json = False) -> None:
    """Lift a downgrade."""
    _print(decide.reinstate(HERE, claim, reason), as_json)


def amend(
    claim: Id,
    reason: Reason,
    set_aside: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN", help="Stop counting this run instead. It stays on file."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Own loosened criteria, or set a bad run aside. Either raises `post_hoc`."""
    _print(decide.amend(HERE, claim, reason, set_aside or []), as_json)


def freeze(
    reason: Reason,
    ids: Ids = None,
    stale: Annotated[bool, typer.Option("--stale", help="Every claim that is stale.")] = False,
    as_json: Json = False,
) -> None:
    """Let evidence stand for the code as it was, with no rerun."""
    _print(decide.freeze(HERE, ids or [], stale, reason), as_json)


def note(
    claim: Id,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A review, or a lesson.")],
    as_json: Json = False,
) -> None:
    """Add to a claim's history, with your name and the time. It changes no status."""
    _print(decide.note(HERE, claim, text), as_json)
