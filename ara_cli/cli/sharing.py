"""Commands that carry claims into documents, and in from them."""

import json
import shlex
import sys
from typing import Annotated, Literal

import typer

from ara_cli.cli.options import HERE, Ids, Json, Tags
from ara_cli.report import console, table
from ara_cli.views.wording import plural

_FORMAT_OF_ENDING = {"html": "html", "htm": "html", "json": "json"}


def report(
    ids: Ids = None,
    form: Annotated[
        Literal["md", "html", "json"] | None,
        typer.Option("--format", help="The default follows the ending of FILE, or else is md."),
    ] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    tags: Tags = None,
    title: Annotated[
        str, typer.Option(metavar="NAME", help="Of the project; the default is its folder's.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Write every claim in full, as Markdown, JSON or one self-contained web page."""
    from ara_cli.commands.report import report
    from ara_cli.documents import write_document

    ending = (output or "").rpartition(".")[2].lower()
    unless_told = _FORMAT_OF_ENDING.get(ending, "json" if as_json else "md")
    chosen = "json" if as_json and not output else form or unless_told
    document, problems = report(HERE, ids or [], tags or [], chosen, title)
    if output:
        write_document(output, document)
        console.note(f"wrote {output}")
        if as_json:
            console.emit_json({"file": output, "format": chosen})
    elif chosen == "json":
        console.emit_json(json.loads(document))
    else:
        console.emit(document.split("\n")[:-1])
    console.emit(table.problem_lines(problems, console.in_colour(sys.stderr)), sys.stderr)
    raise typer.Exit(2 if problems else 0)


def sync(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Markdown files with ara markers.")],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if a file is behind.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Keep the marked tables and numbers in Markdown files equal to the evidence."""
    from ara_cli.commands.sync import sync

    synced = sync(HERE, files, check)
    behind = [each["file"] for each in synced if each["outdated"]]
    if as_json:
        console.emit_json({"files": synced})
    else:
        verb = "differs from the evidence" if check else "updated"
        lines = [
            f"{each['file']}:{each['outdated'][0]}  {verb} ({plural(len(each['outdated']), 'marker')})"
            for each in synced
            if each["outdated"]
        ]
        count = sum(each["markers"] for each in synced)
        if check and behind:
            lines.append(f"next:  ara sync {shlex.join(behind)}")
        elif count:
            lines.append(f"{plural(count, 'marker')} in step with the evidence")
        else:
            lines.append("no markers; write one as  <!-- ara:checks ID --><!-- /ara -->")
        console.emit(map(console.plain, lines))
    raise typer.Exit(1 if check and behind else 0)
