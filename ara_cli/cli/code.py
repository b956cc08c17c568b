"""Commands about the code that runs used."""

from typing import Annotated

import typer

from ara_cli.cli.options import HERE, Id, Json
from ara_cli.report import console


def diff(
    claim: Id,
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="RUN", help="Two runs. The default is the latest two.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare two runs: metrics, params, environment, and the lines that changed."""
    from ara_cli.commands.diff import diff
    from ara_cli.report.comparison import comparison_lines

    comparison = diff(HERE, claim, runs or [])
    if as_json:
        console.emit_json(comparison)
    else:
        console.emit(comparison_lines(comparison))
