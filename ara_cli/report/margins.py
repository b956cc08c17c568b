"""A claim's arms and checks as tables, for the terminal."""

from collections.abc import Iterator, Sequence
from typing import get_args

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ara_cli.model.words import Role
from ara_cli.report.boxes import WIDEST, new_table, text
from ara_cli.report.console import STYLES, one_line, width
from ara_cli.views import wording
from ara_cli.views.view import ArmValue, CheckView

MOST_ROWS = 24
MOST_TABLES = 2
_NAME_ON_ONE_LINE = 28
_BOUND_WIDTH = 14
_COLUMN_WIDTH = 21  # of "0.9512 ±0.012 (0.01)"
_MARKS = {"pass": "✓", "fail": "✗", "invalid": "!", "undecided": "?", "open": "·"}

Label = dict[str, str]


def short_names(comparisons: Sequence[tuple[Label, Label]]) -> tuple[str, list[str]]:
    """What some comparisons have in common, and what tells each from the others."""
    first = comparisons[0][0]
    shared = [axis for axis in first if all(arm.get(axis) == first[axis] for arm, _ in comparisons)]
    names = []
    for arm, against in comparisons:
        own = [wording.axis_value(axis, value) for axis, value in arm.items() if axis not in shared]
        rival = ["vs", *against.values()] if against else []
        names.append(" ".join([*own, *rival]))
    return " ".join(wording.axis_value(axis, first[axis]) for axis in shared), names


def _arm_cell(value: ArmValue | None) -> Text:
    if value is None or value["mean"] is None:
        return text("-", "dim")
    cell = text(wording.against(value["mean"]))
    if value["sd"]:
        cell.append(f" ±{wording.number(value['sd'], 2)}")
    if value["chosen"]:
        cell.append(f" ({one_line(value['chosen'])})", "dim")
    return cell


def _arms_table(axes: dict[str, list[str]], values: Sequence[ArmValue]) -> Table:
    """The last axis gives the columns, where they fit."""
    last = list(axes)[-1]
    columns = list(dict.fromkeys(value["arm"][last] for value in values))
    is_wide = len(axes) > 1 and len(columns) * _COLUMN_WIDTH + 12 <= min(width(), WIDEST)
    row_axes = [axis for axis in axes if not (is_wide and axis == last)]
    rows: dict[tuple[str, ...], dict[str, ArmValue]] = {}
    for value in values:
        row = rows.setdefault(tuple(value["arm"][axis] for axis in row_axes), {})
        row[value["arm"][last] if is_wide else ""] = value
    headers = [wording.axis_value(last, name) for name in columns] if is_wide else [values[0]["metric"]]
    table = new_table(*map(one_line, [*row_axes, *headers]))
    for names, row in list(rows.items())[:MOST_ROWS]:
        cells = [row.get(name) for name in columns] if is_wide else list(row.values())
        table.add_row(*map(text, names), *map(_arm_cell, cells))
    if len(rows) > MOST_ROWS:
        table.add_row(text(f"and {len(rows) - MOST_ROWS:,} more", "dim"))
    return table


def arm_tables(
    axes: dict[str, list[str]], values: Sequence[ArmValue], checks: Sequence[CheckView]
) -> Iterator[RenderableType]:
    """Methods by datasets, for the first metrics of the outcome. `ara table` has any other."""
    outcomes = list(dict.fromkeys(check["metric"] for check in checks if check["role"] == "outcome"))
    for metric in outcomes[:MOST_TABLES] if axes else ():
        own = [value for value in values if value["metric"] == metric]
        seeds = max((value["seeds"] for value in own), key=len, default=None)
        if not seeds:
            continue
        caption = f"{metric}: mean ±sd over {wording.seed_list(seeds)}"
        if any(value["chosen"] for value in own):
            caption += "; the tuned value in brackets"
        yield from (text(one_line(caption)), _arms_table(axes, own), "")


def _value(check: CheckView) -> Text:
    value = wording.measured(check)
    if check["against"] and value:
        value = f"×{value}" if check["ratio"] else f"+{value}".replace("+-", "-")
    if not wording.pooled_bounds(check) or not check["against"]:
        value = f"{value} {wording.spread(check)}".strip().replace("± ", "±")
    if isinstance(check["value"], list):
        value = value.replace(" ±", "\n±")
    return text(value, STYLES[check["state"]] if check["state"] != "pass" else "")


def _row(check: CheckView, name: str, interval_header: str) -> dict[str, Text]:
    interval = wording.pooled_bounds(check) if check["interval"] else ""
    if check["interval"] != interval_header:
        interval = " ".join(filter(None, [interval, check["interval"].removesuffix(" interval")]))
    is_per_seed = check["values"] and check["over"] == "each"
    return {
        "check": Text.assemble(Text(_MARKS[check["state"]], STYLES[check["state"]]), " ", one_line(name)),
        "value": _value(check),
        interval_header: text(interval),
        "bound": text(check["bound"]),
        "published": text(wording.against(check["reference"]), "dim"),
        "seeds": text(f"{check['passed']}/{len(check['values'])}" if is_per_seed else ""),
    }


def _rows_of_check(views: Sequence[CheckView], interval_header: str) -> Iterator[dict[str, Text]]:
    shared, names = short_names([(view["arm"], view["against"]) for view in views])
    first = views[0]
    title = f"{first['name']}: {shared}" if shared else first["name"]
    if first["across"]:
        title += f" across {', '.join(first['across'])}"
    if first["held"]:
        title += " (held)"
    if len(views) == 1:
        yield _row(first, f"{title} {names[0]}", interval_header)
        return
    yield {"check": text(one_line(title), "bold")}
    pairs = list(zip(views, names, strict=True))
    if len(pairs) > MOST_ROWS:
        pairs.sort(key=lambda pair: pair[0]["state"] == "pass")
    for view, name in pairs[:MOST_ROWS]:
        yield _row(view, name, interval_header)
    if len(pairs) > MOST_ROWS:
        yield {"check": text(f"  and {len(pairs) - MOST_ROWS:,} more (--json has all)", "dim")}


def checks_table(checks: Sequence[CheckView]) -> Table:
    """Grouped by role, which leaves 80 columns enough room for the numbers."""
    intervals = {check["interval"] for check in checks if check["mean_lower"] is not None}
    interval_header = intervals.pop() if len(intervals) == 1 else "interval"
    rows: list[dict[str, Text]] = []
    for role in get_args(Role):
        by_check: dict[int, list[CheckView]] = {}
        for check in (check for check in checks if check["role"] == role):
            by_check.setdefault(check["check"], []).append(check)
        if by_check:
            rows.append({"check": text(role, "dim")})
        for views in by_check.values():
            rows += _rows_of_check(views, interval_header)
    headers = ("check", "value", interval_header, "bound", "published", "seeds")
    used = [header for header in headers if any(row.get(header) for row in rows)]
    table = new_table(*used)
    table.columns[0].no_wrap = max(row["check"].cell_len for row in rows) <= _NAME_ON_ONE_LINE
    table.columns[used.index("bound")].max_width = _BOUND_WIDTH if width() < WIDEST else None
    for row in rows:
        table.add_row(*(row.get(header, "") for header in used))
    return table
