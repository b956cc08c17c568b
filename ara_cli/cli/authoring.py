"""Commands that start a project and write specs."""

from typing import Annotated, Literal

import typer

from ara_cli.cli.options import HERE, Json
from ara_cli.report import console


def init(
    example: Annotated[bool, typer.Option("--example", help="Add the bundled TreeHeap claims.")] = False,
    as_json: Json = False,
) -> None:
    """Start a project in this folder."""
    from ara_cli.commands.init import init

    root = init(HERE, example, console.note if as_json else lambda text: console.emit([text]))
    if as_json:
        console.emit_json({"root": root})


def register(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="FILE_OR_ID", help="The default is every claim.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every claim.")] = False,
    as_json: Json = False,
) -> None:
    """Validate specs, and record their criteria and the time."""
    from ara_cli.commands.register import register

    claims = register(HERE, [] if everything else targets or [], console.note)
    if as_json:
        console.emit_json({"claims": claims})
        return
    words = {True: "registered", False: "unchanged since"}
    lines = [f"{claim['id']}  {words[bool(claim['recorded'])]} {str(claim['at'])[:19]}Z" for claim in claims]
    console.emit(map(console.plain, lines or ["no claims yet; write one with  ara new ID"]))


def schema(
    of: Annotated[Literal["claim", "config", "record"], typer.Argument(help="What to describe.")] = "claim",
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> None:
    """Print a JSON Schema, for editors."""
    import json

    from ara_cli.ledger.formats import record_schema
    from ara_cli.spec.schema import json_schema

    print(json.dumps(record_schema() if of == "record" else json_schema(of), indent=2))
