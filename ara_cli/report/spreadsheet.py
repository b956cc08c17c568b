"""CSV. Numbers stay numbers, and users' text is never taken for a formula."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ara_cli.report.console import plain

if TYPE_CHECKING:
    from ara_cli.report.arm_table import ArmTable

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def _field(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + plain(value)
    return plain(value)


def _document(rows: Iterable[Sequence[Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for row in rows:
        writer.writerow(map(_field, row))
    return out.getvalue()


def of_rows(rows: Sequence[Mapping[str, Any]], first: Sequence[str]) -> str:
    """With a column for each name in any row."""
    names = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    return _document([names, *([row.get(name) for name in names] for row in rows)])


def of_table(table: "ArmTable", rounded: bool) -> str:
    """The mean and the deviation have a column each, so that a spreadsheet can compute with them."""
    columns = table.columns()
    headers = list(table.row_axes)
    for heading, _, _ in columns:
        headers += [heading, f"{heading} sd"]
    ends = {"seeds": table.seeds}
    if table.warning:
        ends["does not stand"] = table.warning
    rows: list[list[Any]] = [[*headers, *ends]]
    for row in table.rows:
        fields: list[Any] = list(row)
        for _, col, metric in columns:
            series = metric.cells.get((row, col))
            if series is None or series.gap:
                fields += [series and series.gap, None]
            elif rounded:
                fields += [None if each is None else metric.digits.text(each) for each in series.mean_and_sd]
            else:
                fields += series.mean_and_sd
        rows.append([*fields, *ends.values()])
    return _document(rows)
