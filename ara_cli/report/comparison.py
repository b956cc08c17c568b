"""Two runs side by side, and the lines that changed between them, for the terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from rich.table import Table

from ara_cli.report.boxes import new_table, rendered, text
from ara_cli.report.console import in_colour, plain, styled
from ara_cli.views import wording
from ara_cli.views.compare import Comparison, Difference, SourceDifference

MOST_ROWS = 50
MOST_LINES = 200
_STYLES = {"+": "green", "-": "red", "@": "dim"}


def _cell(value: Any) -> str:
    return "-" if value is None else wording.number(value, 6)


def _delta(change: Difference) -> str:
    old, new = change["old"], change["new"]
    if type(old) in (int, float) and type(new) in (int, float) and new != old:
        return f"{new - old:+.3g}"
    return ""


def _add_section(table: Table, title: str, changes: Sequence[Difference]) -> None:
    table.add_row(text(title, "bold"), text("" if changes else "no difference", "dim"))
    arm = ""
    for change in changes[:MOST_ROWS]:
        if change.get("arm", "") != arm:
            arm = change.get("arm", "")
            table.add_row(text(f"  {arm or 'every arm'}", "dim"))
        indent = "    " if arm else "  "
        delta = _delta(change) if title == "metrics" else ""
        table.add_row(
            *map(text, (indent + change["name"], _cell(change["old"]), _cell(change["new"]), delta))
        )
    if len(changes) > MOST_ROWS:
        table.add_row(text(f"  and {len(changes) - MOST_ROWS} more (--json has them all)", "dim"))


def _changed_lines(source: SourceDifference, colour: bool) -> Iterator[str]:
    heading, lines = plain(source["name"]), source["lines"]
    if source["same_meaning"]:
        heading += " (comments or layout only)"
    if lines is None:
        heading += ": no lines to show, as evidence keeps only small files that git does not ignore"
    yield ""
    yield styled(heading, "bold", colour)
    for line in (lines or [])[:MOST_LINES]:
        shown = plain(line.expandtabs(4))
        yield styled(shown, _STYLES[line[0]], colour) if line[:1] in _STYLES else shown
    if lines and len(lines) > MOST_LINES:
        yield styled(f"and {len(lines) - MOST_LINES} more lines (--json has them all)", "dim", colour)


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    table = new_table(plain(comparison["claim"]), *comparison["runs"], "change")
    for section in ("metrics", "params", "sources", "environment"):
        _add_section(table, section, comparison[section])
    yield from rendered(table)
    for source in comparison["sources"][:MOST_ROWS]:
        yield from _changed_lines(source, in_colour(sys.stdout))
