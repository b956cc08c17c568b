"""Commands that carry results into a paper or an analysis."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ara_cli.cli.options import HERE, Id, Ids, Json, Tags
from ara_cli.cli.output import Output, deliver, format_of
from ara_cli.report import console, words

if TYPE_CHECKING:
    from ara_cli.commands.table import Format

_TABLE_FORMATS: "dict[str, Format]" = {"md": "md", "markdown": "md", "tex": "tex", "csv": "csv"}


def table(
    claim: Id,
    metrics: words.Metrics,
    rows: words.Rows = None,
    cols: words.Cols = None,
    where: words.Where = None,
    across: words.Across = None,
    percent: words.Percent = False,
    digits: words.Digits = None,
    best: words.Best = None,
    form: Annotated[
        Literal["md", "tex", "csv"] | None,
        typer.Option("--format", help="The default follows the ending of FILE, or else is md."),
    ] = None,
    output: Output = None,
) -> None:
    """Write a table of a claim's arms, as LaTeX, Markdown or CSV."""
    from ara_cli.commands.table import table

    wanted = words.table(claim, metrics, rows, cols, where, across, percent, digits, best)
    document, notes = table(HERE, wanted, form or format_of(output, _TABLE_FORMATS, "md"))
    deliver(document, output)
    for note in notes:
        console.note(note)


def plot(
    claim: Id,
    metric: Annotated[str, typer.Argument(metavar="METRIC", help="A metric path, or a check's name.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="A .pdf, .svg or .png file.")],
    x: Annotated[str | None, typer.Option("--x", metavar="AXIS", help="Along the bottom.")] = None,
    by: Annotated[str | None, typer.Option("--by", metavar="AXIS", help="A line for each value.")] = None,
    where: words.Where = None,
    across: words.Across = None,
    percent: words.Percent = False,
) -> None:
    """Draw a metric along an axis: means, intervals and seeds."""
    from ara_cli.commands.plot import plot

    wanted = words.Numbers(
        claim=claim, metrics=[metric], where=where or (), across=across or (), percent=percent
    )
    for note in [*plot(HERE, wanted, x, by, output), f"wrote {output}"]:
        console.note(note)


def results(
    ids: Ids = None,
    form: Annotated[
        Literal["csv", "json"] | None,
        typer.Option("--format", help="The default follows the ending of FILE, or else is csv."),
    ] = None,
    output: Output = None,
    tags: Tags = None,
    as_json: Json = False,
) -> None:
    """Write a row for each trial, with its params and metrics, as CSV or JSON."""
    from ara_cli.commands.results import FIXED, results
    from ara_cli.report import spreadsheet

    chosen = "json" if as_json else form or format_of(output, {"csv": "csv", "json": "json"}, "csv")
    rows = results(HERE, ids or [], tags or [])
    if chosen == "csv":
        deliver(spreadsheet.of_rows(rows, FIXED), output)
        return
    strict = json.loads(json.dumps(rows), parse_constant=str)  # JSON has no NaN, so it becomes "NaN"
    if output:
        deliver(json.dumps(strict) + "\n", output)
    else:
        console.emit_json(strict)
