"""Commands that carry claims into documents, and in from them."""

import json
import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ara_cli.cli.options import HERE, Ids, Json, Tags
from ara_cli.cli.output import Output, deliver, format_of
from ara_cli.report import console, table
from ara_cli.views.wording import plural

if TYPE_CHECKING:
    from ara_cli.commands.sync import Synced

_REPORT_FORMATS = {"md": "md", "markdown": "md", "html": "html", "htm": "html", "json": "json"}


def report(
    ids: Ids = None,
    form: Annotated[
        Literal["md", "html", "json"] | None,
        typer.Option("--format", help="The default follows the ending of FILE, or else is md."),
    ] = None,
    output: Output = None,
    tags: Tags = None,
    title: Annotated[
        str, typer.Option(metavar="NAME", help="Of the project; the default is its folder's.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Write every claim in full, as Markdown, JSON or one self-contained web page."""
    from ara_cli.commands.report import report

    if as_json and not output:
        form = "json"
    chosen = form or format_of(output, _REPORT_FORMATS, "json" if as_json else "md")
    document, problems = report(HERE, ids or [], tags or [], chosen, title)
    if chosen == "json" and not output:
        console.emit_json(json.loads(document))
    else:
        deliver(document, output)
    if as_json and output:
        console.emit_json({"file": output, "format": chosen})
    console.emit(table.problem_lines(problems, console.in_colour(sys.stderr)), sys.stderr)
    raise typer.Exit(2 if problems else 0)


def _sync_lines(synced: "list[Synced]", files: list[str], check: bool) -> list[str]:
    verb = "differs from the evidence" if check else "updated"
    lines = []
    for each in synced:
        if outdated := each["outdated"]:
            lines.append(f"{each['file']}:{outdated[0]}  {verb} ({plural(len(outdated), 'marker')})")
    count = sum(each["markers"] for each in synced)
    if check and lines:
        lines.append(f"next:  ara sync {shlex.join(files)}")
    elif count:
        lines.append(f"{plural(count, 'marker')} in step with the evidence")
    else:
        lines.append(r"no markers; write  <!-- ara:checks ID --><!-- /ara -->  or in LaTeX  \ara{checks ID}")
    return lines


def sync(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Markdown files, or LaTeX papers.")],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if a file is behind.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Keep the numbers and tables in Markdown files and LaTeX papers equal to the evidence."""
    from ara_cli.commands.sync import sync

    outcome = sync(HERE, files, check)
    if as_json:
        console.emit_json({"files": outcome.files})
    else:
        console.emit(map(console.plain, _sync_lines(outcome.files, files, check)))
    for note in outcome.notes:
        console.note(note)
    raise typer.Exit(1 if check and outcome.rewritten else 0)
