"""Claims in Markdown tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from markdown_it.token import Token

from ara_cli.interop.entries import CODE_SPAN, Listed, Registry, bare, kind_of
from ara_cli.views.wording import listing, plural

# Markdown ends a cell at every pipe and drops the cells that are then too many, but writers put pipes in
# code and in formulas. A row is read in the first of these ways that gives as many cells as its header has.
_TEXT = r"\\.|\([^()\s]*\)"  # an escape, or P(a|b)
_BORDERS = [
    re.compile(rf"{_TEXT}|{CODE_SPAN}|(?P<border>\|)"),
    re.compile(rf"{_TEXT}|{CODE_SPAN}|\$[^$]+\$|(?P<border>\|)"),
    re.compile(rf"{_TEXT}|{CODE_SPAN}|(?P<border>^\||\|$|(?<=\s)\|(?=\s))"),
    re.compile(rf"{_TEXT}|(?P<border>\|)"),
]
_RULE = re.compile(r"[\s:|-]*-\s*:?\s*\|[\s:|-]*")


class _Table(NamedTuple):
    line: int
    heading: str
    labels: list[str]
    rows: list[tuple[int, str]]


def _split(row: str, borders: re.Pattern[str]) -> list[str]:
    cuts = [found.start() for found in borders.finditer(row) if found["border"]]
    cells = [row[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
    if 0 in cuts:
        cells = cells[1:]
    if len(row) - 1 in cuts:
        cells = cells[:-1]
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _cells(row: str, count: int) -> list[str]:
    readings = [_split(row, borders) for borders in _BORDERS]
    return next((cells for cells in readings if len(cells) == count), readings[0])


def _tables(tokens: Sequence[Token], lines: Sequence[str], registry: Registry) -> Iterator[_Table]:
    heading, last = "", None
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = bare(tokens[index + 1].content)
        if token.type not in ("table_open", "paragraph_open", "html_block", "code_block") or not token.map:
            continue
        rows = [(number + 1, lines[number].lstrip("> \t").rstrip()) for number in range(*token.map)]
        if token.type == "table_open":
            last = _Table(rows[0][0], heading, [*map(bare, _split(rows[0][1], _BORDERS[0]))], rows[2:])
            yield last
        elif token.type == "html_block" and "<table" in token.content.lower():
            registry.remark(rows[0][0], "not imported: an HTML table", "write it as a Markdown table")
        elif any(_RULE.fullmatch(row) for _, row in rows):
            message = f"not imported: {plural(len(rows), 'line')} that Markdown does not read as a table"
            registry.remark(
                rows[0][0], message, "do not indent it, and give |---| as many cells as the header"
            )
        elif strays := [(number, row) for number, row in rows if row.startswith("|")]:
            # A blank line ends a table, but not for the person who went on adding rows.
            continues = token.type == "paragraph_open" and len(strays) == len(rows)
            if last and continues and last.heading == heading:
                yield last._replace(line=strays[0][0], rows=strays)
            else:
                message = f"not imported: {plural(len(strays), 'row')} outside any table"
                registry.remark(strays[0][0], message, "put a header and a |---| line above")


def _id_column(kinds: list[str], columns: list[list[str]], known: set[str]) -> int | None:
    headed = [index for index, kind in enumerate(kinds) if kind == "id"]
    if headed:  # a row number is a last resort
        return min(headed, key=lambda index: all(cell.isdigit() for cell in columns[index]))
    first = [bare(cell) for cell in columns[0]]
    look_like_ids = all(re.fullmatch(r"(?=.*[\d_-])[!-~]+", name) for name in first if name)
    return 0 if look_like_ids or any(name.casefold() in known for name in first) else None


def _kinds(table: _Table, rows: Sequence[Sequence[str]], known: set[str]) -> list[str]:
    """What each column holds; empty if this is not a table of claims."""
    headed = [kind_of(label) for label in table.labels]
    padded = [[*row, *[""] * len(headed)] for row in rows]
    columns = [[row[index] for row in padded] for index in range(len(headed))]
    ids = _id_column(headed, columns, known)
    kinds = ["" if kind == "id" else kind for kind in headed]
    if ids is not None:
        kinds[ids] = "id"
    judges = "status" in kinds or "falsified_if" in kinds
    if "statement" in kinds:
        return kinds if ids is not None or judges else []
    if ids is None:
        return []
    if any(bare(cell).casefold() in known for cell in columns[ids]):  # more about claims listed earlier
        return kinds
    others = [index for index, kind in enumerate(kinds) if not kind]
    if not others or not (judges or headed[ids] == "statement"):
        return []
    wordiest = max(others, key=lambda index: sum(map(len, columns[index])))
    kinds[wordiest] = "statement"
    return kinds


def _read_table(table: _Table, registry: Registry) -> None:
    count = len(table.labels)
    rows = [_cells(row, count) for _, row in table.rows]
    kinds = _kinds(table, rows, {entry.name.casefold() for entry in registry.entries})
    if not kinds:
        message = f"not imported: {plural(len(rows), 'row')} under  {listing(table.labels)}"
        registry.remark(table.line, message, "if they are claims, head two columns ID and Claim")
        return
    if "statement" in kinds and not kind_of(guessed := table.labels[kinds.index("statement")]):
        registry.remark(table.line, f"no column is headed Claim, so '{guessed}' gave the statements")
    for (line, row), cells in zip(table.rows, rows, strict=True):
        if "|" not in row or not any(cells[1:]):
            registry.remark(line, f"not imported, as it says nothing of a claim: {row}")
            continue
        entry = Listed("", line)
        for label, kind, cell in zip_longest(table.labels, kinds, cells[:count], fillvalue=""):
            if kind == "id":
                entry.name = bare(cell).strip("—–") if cell != "-" else ""
            if kind != "id" or "~~" in cell or "](" in cell:  # a struck id or a link says something too
                entry.take(label, kind, cell)
        if len(cells) != count:
            entry.notes.append(f"The row as written: {row}")
            message = f"{plural(len(cells), 'cell')} under {count} headers; the whole row is in the notes"
            registry.remark(line, message, "check that the statement is whole")
        if table.heading:
            entry.notes.append(f"Listed under: {table.heading}")
        registry.entries.append(entry)


def read_tables(tokens: Sequence[Token], lines: Sequence[str], registry: Registry) -> None:
    for table in _tables(tokens, lines, registry):
        if table.rows:
            _read_table(table, registry)
