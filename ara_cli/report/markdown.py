"""Markdown. Users' text passes through `text`, and nothing here changes unless the evidence does."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ara_cli.report import claim_tables, grid, seeds, standing
from ara_cli.report.console import one_line
from ara_cli.report.grid import Cell, Grid
from ara_cli.report.overview import Overview
from ara_cli.report.table import problem_lines, totals
from ara_cli.views.view import Detail, Problem, Provenance, Summary

if TYPE_CHECKING:
    from ara_cli.report.value import Quoted

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}  # these hold inside an HTML block too
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+]|^-(?![\d.])|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def text(words: str) -> str:
    escaped = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(words))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def _cell(cell: Cell) -> str:
    return f"**{text(cell.words)}**" if cell.bold else text(cell.words)


def _row(cells: Sequence[Cell]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def grid_lines(table: Grid) -> list[str]:
    if not table.headers:
        return []
    rule = "|" + "---|" * table.labels + "---:|" * (len(table.headers) - table.labels)
    lines = [_row([Cell(header) for header in table.headers]), rule, *map(_row, table.rows)]
    if table.warning:
        lines += ["", f"**These numbers do not stand: {text(table.warning)}.**"]
    if table.note:
        lines += ["", text(table.note)]
    return lines


def table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Of plain cells. A column with nothing in it is left out."""
    return grid_lines(grid.of_words(headers, rows))


def value(quoted: "Quoted") -> str:
    words = quoted.cell.words + quoted.unit
    remarks = [quoted.warning, quoted.seeds if quoted.names_seeds else ""]
    if any(remarks):
        words += f" ({'; '.join(filter(None, remarks))})"
    return text(words)


def status_table(claims: Sequence[Summary]) -> list[str]:
    return grid_lines(claim_tables.statuses(claims))


def checks_block(claim: Detail) -> list[str]:
    headline = f"{text(claim['id'])}: **{standing.standing(claim)}**{claim_tables.after_status(claim)}."
    if not claim["checks"]:
        return [headline]
    return [headline, "", *grid_lines(claim_tables.checks(claim))]


def _provenance_row(run: Provenance) -> tuple[str, ...]:
    commit = (run["commit"] or "")[:12]
    if run["dirty"]:
        commit += " with uncommitted changes"
    return (
        run["run"],
        ", ".join(seeds.ranges(run["seeds"])),
        commit,
        run["reproduce"],
        ", ".join(run["sources"]),
    )


def claim_section(claim: Detail, arms: Sequence[Grid] = ()) -> Iterator[str]:
    yield from (f"## {text(claim['id'])}", "", text(claim["statement"]), "", *checks_block(claim), "")
    for each in arms:
        yield from (*grid_lines(each), "")
    links = [("Rests on", ", ".join(claim["depends_on"])), ("Needed by", ", ".join(claim["dependents"]))]
    for label, words in (*standing.facts(claim), *links, ("Spec", claim["file"])):
        if words:
            yield f"- **{label}:** {text(words)}"
    if runs := [_provenance_row(run) for run in claim["provenance"]]:
        yield from ("", *table(("Run", "Seeds", "Commit", "Reproduce with", "Sources"), runs))
    events = [
        (event["id"], event["kind"], event["text"], event["standing"], event["by"])
        for event in claim["history"]
    ]
    if events:
        yield from ("", *table(("Record", "Kind", "Outcome", "Standing", "By"), events))


def problem_list(problems: Sequence[Problem]) -> list[str]:
    return [f"- {text('; '.join(map(str.strip, problem_lines([each], False))))}" for each in problems]


def objection_list(objections: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"- **{text(name)}**: {text(why)}" for name, reasons in objections.items() for why in reasons]


def flag_list(claims: Sequence[Summary]) -> list[str]:
    """Explains each flag that these claims have."""
    used = {flag for claim in claims for flag in claim["flags"]}
    return [f"- **{flag}**: {meaning}" for flag, meaning in standing.FLAG_MEANINGS.items() if flag in used]


def report(overview: Overview, arms: Mapping[str, Sequence[Grid]]) -> Iterator[str]:
    claims = overview.claims
    yield from (f"# Claims of {text(overview.title)}", "")
    if overview.narrowed:
        yield from (text(overview.narrowed), "")
    yield from (f"**{overview.verdict}**: {overview.grounds}.", "")
    if reasons := [*objection_list(overview.objections), *problem_list(overview.lost)]:
        yield from (*reasons, "")
    if overview.errors:
        yield "These specs cannot be used, so their claims are missing:"
        yield from ("", *problem_list(overview.errors), "")
    yield from (text(totals(claims)).rstrip(":") + ".", "", *status_table(claims))
    if flags := flag_list(claims):
        yield from ("", "The flags mean:", "", *flags)
    for claim in claims:
        yield from ("", *claim_section(claim, arms.get(claim["id"], ())))
