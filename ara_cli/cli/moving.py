"""Commands that bring existing work in, and carry claims out."""

import shlex
import sys
from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Json
from ara_cli.cli.outcome import finish
from ara_cli.report import console, table
from ara_cli.views.wording import plural


def new(
    claim: Annotated[str, typer.Argument(metavar="ID", help="The new claim's id.")],
    command: Annotated[
        str | None, typer.Option(metavar="CMD", help="The command that runs one seed.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="RESULT", help="List the metrics of this result file.")
    ] = None,
    statement: Annotated[str | None, typer.Option(metavar="TEXT", help="What you claim.")] = None,
    as_json: Json = False,
) -> None:
    """Write a commented spec."""
    from ara_cli.commands.new import new
    from ara_cli.report.runs import metric_lines

    made = new(HERE, claim, statement, command, source, console.note)
    if as_json:
        console.emit_json(made)
        return
    name = shlex.quote(made["id"])
    then = f"ara adopt {name} {shlex.quote(source)}" if source and not command else f"ara run {name}"
    lines = [f"wrote {made['file']}", *metric_lines(made["metrics"]), f"next: add its checks, then  {then}"]
    console.emit(map(console.plain, lines))


def adopt(
    claim: Id,
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Result files or folders, a seed each.")],
    rows: Annotated[
        str | None, typer.Option(metavar="JMESPATH", help="Split each file into these seeds.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy existing results in, and judge them."""
    from ara_cli.commands.adopt import adopt

    finish(adopt(HERE, claim, paths, rows, console.note), as_json, "")


def import_(
    path: Annotated[
        str, typer.Argument(metavar="FILE", help="A Markdown registry, or the folder of an artifact.")
    ],
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="Put this before each id, where registries share ids.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Write a spec for each claim of a Markdown registry or an Agent-Native Research Artifact."""
    from ara_cli.commands.importing import import_claims

    done = import_claims(HERE, path, prefix, console.note)
    if as_json:
        console.emit_json(done)
        return
    console.emit(table.problem_lines(done["remarks"], colour=False), sys.stderr)
    added, existing = len(done["added"]), len(done["existing"])
    lines = [f"read {plural(done['rows'], 'row')}: {plural(added, 'claim')} added, {existing:,} here already"]
    if added:
        lines.append("next: each is open until you give it checks, then  ara adopt ID RESULT...")
    console.emit(lines)


def export(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    as_json: Json = False,
) -> None:
    """Write the claims and their results as an Agent-Native Research Artifact."""
    from ara_cli.commands.export import export

    files = export(HERE, folder)
    if as_json:
        console.emit_json({"folder": folder, "files": files})
    else:
        console.emit([console.plain(f"wrote {plural(len(files), 'file')} to {folder}")])
