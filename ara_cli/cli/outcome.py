"""Prints what became of some runs, and exits with their code."""

import typer

from ara_cli.report import console
from ara_cli.views.view import RunReport


def finish(report: RunReport, as_json: bool, if_empty: str, cancelled: bool = False) -> None:
    from ara_cli.report.runs import cancelled_lines, report_lines

    if as_json:
        console.emit_json(report)
    else:
        lines = cancelled_lines if cancelled else report_lines
        console.emit(lines(report) if report["runs"] or report["claims"] else [if_empty])
    raise typer.Exit(report["exit_code"])
