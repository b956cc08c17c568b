"""Two runs side by side, for the terminal."""

from collections.abc import Iterator

from ara_cli.report.boxes import new_table, rendered, text
from ara_cli.report.console import plain
from ara_cli.views import wording
from ara_cli.views.view import Comparison


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    table = new_table(plain(comparison["claim"]), *comparison["runs"], "change")
    for section in ("metrics", "params", "sources", "environment"):
        changes = comparison[section]
        table.add_row(text(section, "bold"), text("" if changes else "no difference", "dim"))
        for change in changes[:50]:
            old, new = change["old"], change["new"]
            both = section == "metrics" and all(type(value) in (int, float) for value in (old, new))
            delta = f"{new - old:+.3g}" if both and new != old else ""
            cells = [wording.number(value, 6) if value is not None else "-" for value in (old, new)]
            table.add_row(text("  " + change["name"]), *map(text, cells), text(delta))
        if len(changes) > 50:
            table.add_row(text(f"  and {len(changes) - 50} more (--json has them all)", "dim"))
    yield from rendered(table)
