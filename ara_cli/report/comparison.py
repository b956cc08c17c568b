"""Two runs side by side, and the lines that changed between them, for the terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from rich.table import Table

from ara_cli.report.boxes import new_table, rendered, text
from ara_cli.report.console import in_colour, plain, styled
from ara_cli.views import wording
from ara_cli.views.compare import Comparison, Difference, SeedsCompared, SourceDifference

Section = Literal["metrics", "params", "sources", "environment"]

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


def _seeds_in_words(seeds: SeedsCompared) -> str:
    old, new = seeds["old"], seeds["new"]
    if not old or not new:
        return f"{wording.seed_list(old or new)}, in one run only" if old or new else "no results"
    if old == new:
        return wording.seed_list(old)
    return f"{wording.seed_list(old)} beside {wording.seed_list(new)}, as the runs share none"


def _add_rows(table: Table, changes: Sequence[Difference], with_delta: bool = False) -> None:
    for change in changes:
        delta = _delta(change) if with_delta else ""
        table.add_row(*map(text, ("  " + change["name"], _cell(change["old"]), _cell(change["new"]), delta)))


def _add_section(table: Table, title: str, changes: Sequence[Difference]) -> None:
    table.add_row(text(title, "bold"), text("" if changes else "no difference", "dim"))
    _add_rows(table, changes[:MOST_ROWS], with_delta=title == "metrics")
    if len(changes) > MOST_ROWS:
        table.add_row(text(f"  and {len(changes) - MOST_ROWS} more (--json has them all)", "dim"))


def _table(comparison: Comparison, arm: str, sections: Sequence[Section]) -> list[str]:
    """An id ends in what tells it from others."""
    table = new_table("", *(run[-6:] for run in comparison["runs"]), "change")
    for section in sections:
        changes = [change for change in comparison[section] if change.get("arm", "") == arm]
        if changes or not arm:
            _add_section(table, section, changes)
    return rendered(table) if table.row_count else []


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
    colour = in_colour(sys.stdout)
    yield f"{styled(plain(comparison['claim']), 'bold', colour)}  {' -> '.join(comparison['runs'])}"
    shared: list[Section] = ["params", "sources", "environment"]
    for seeds in comparison["seeds"]:
        if seeds["arm"]:
            yield from ("", f"{styled(plain(seeds['arm']), 'bold', colour)}: {_seeds_in_words(seeds)}")
            yield from _table(comparison, seeds["arm"], ("metrics", "params"))
        else:
            yield f"metrics are of {_seeds_in_words(seeds)}"
            shared = ["metrics", "params", "sources", "environment"]
    yield ""
    if "metrics" not in shared:
        yield styled("all arms", "bold", colour)
    yield from _table(comparison, "", shared)
    for source in comparison["sources"][:MOST_ROWS]:
        yield from _changed_lines(source, colour)
