"""CSV and TSV, as frameworks write them and as spreadsheets save them."""

from __future__ import annotations

import csv
import functools
import re
from itertools import chain, islice
from typing import Any, Iterator, Sequence

from .base import MAX_BYTES, LogFormat, Row, Unreadable, lines_of, number_or_text, unreadable

_SEPARATORS = ",\t;|"
_LINES_SAMPLED = 60
_COMMA_NUMBER = re.compile(r"[-+]?\d[\d.' \xa0\u202f]*,[\d,.]*\d([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(map(_is_number, cells[1:]))


def _is_number(cell: str) -> bool:
    return type(number_or_text(cell)) in (int, float)


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each that is not empty, with its line."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise Unreadable(f"line {reader.line_num} is not CSV: {error}") from None


def _looks_like_data(cells: list[str]) -> bool:
    return any(_is_number(cell) or _COMMA_NUMBER.fullmatch(cell) for cell in cells)


def _header_index(sample: list[list[str]]) -> int:
    """Titles and comments may stand above it. They have fewer cells than the rows of data."""
    candidates = [index for index, cells in enumerate(sample) if not re.match(r"#[^ ]|sep=", cells[0])]
    candidates = candidates or [0]
    widest = max(_filled(sample[index]) for index in candidates)
    for index in candidates:
        cells = sample[index]
        below = sample[index + 1 : index + 2]
        if below and cells[0].startswith("# ") and not _looks_like_data(below[0]):
            continue
        if _filled(cells) >= widest:
            return index
        # A column may have no name, as pandas leaves its index; and a row may have too many cells.
        heads_data = below and _looks_like_data(below[0]) and not _looks_like_data(cells)
        if heads_data and (_filled(cells) > 1 or widest <= 2):
            return index
    return candidates[0]


def _layout(lines: list[str]) -> tuple[str, int]:
    """The separator that gives the best header, and the header's place among the records.

    Names beat numbers, or decimal commas would make a header of a row. Then more cells beat fewer.
    """
    best = ((False, 0), ",", 0)
    for separator in _SEPARATORS:
        sample = [cells for _, cells in _records(iter(lines), separator)]
        if not sample:
            continue
        index = _header_index(sample)
        header = sample[index]
        splits_data = any(len(cells) > 1 for cells in sample[index + 1 :])
        width = len(header) if splits_data and not all(map(_is_number, filter(None, header))) else 1
        merit = (width > 1 and not _looks_like_data(header), width)
        if merit > best[0]:
            best = (merit, separator, index)
    return best[1], best[2]


def _names(header: list[str], line: int) -> list[str]:
    if all(map(_is_number, filter(None, header))):
        raise Unreadable(f"line {line} holds only numbers; put a row of column names above it")
    header = [header[0][2:] if header[0].startswith("# ") else header[0], *header[1:]]  # as numpy writes it
    return [name or f"column {number}" for number, name in enumerate(header, 1)]


def _has_decimal_commas(path: str, separator: str) -> bool:
    if separator == ",":
        return False
    cell = re.compile(rf'(^|[{separator}])[ "]*[-+]?[\d.]+,\d+([eE][-+]?\d+)?[ "]*([{separator}\r]|$)')
    return any("," in line and cell.search(line) for line in lines_of(path))


def _value(cell: str, line: int, decimal_commas: bool) -> Any:
    if ("," in cell and _COMMA_NUMBER.fullmatch(cell)) or (decimal_commas and _GROUPED.fullmatch(cell)):
        why = f"line {line} has {cell}, with a decimal comma or a thousands separator; write it like 1234.5"
        return unreadable(why, cell)
    return number_or_text(cell)


def _unended_line(path: str) -> int:
    """The number of the last line, if no line end follows it."""
    count, last = 0, "\n"
    for last in lines_of(path):  # noqa: B007
        count += 1
    return 0 if last.endswith("\n") else count


def _rows(paths: Sequence[str]) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    lines = lines_of(paths[0], newline="")
    sampled = list(islice(lines, _LINES_SAMPLED))
    separator, index = _layout(sampled)
    decimal_commas = _has_decimal_commas(paths[0], separator)
    records = islice(_records(chain(sampled, lines), separator), index, None)
    line, header = next(records, (0, []))
    if not header:
        return
    names = _names(header, line)
    unended_line = functools.lru_cache(None)(lambda: _unended_line(paths[0]))
    twice = {name for name in names if names.count(name) > 1}
    for line, cells in records:
        if cells == header or _is_comment(cells):  # a resumed run writes its header again
            continue
        if any(cells[len(names) :]):
            raise Unreadable(
                f"line {line} has {len(cells)} cells under {len(names)} names; "
                "is it a decimal comma, or text that needs quotes?"
            )
        row = {name: _value(cell, line, decimal_commas) for name, cell in zip(names, cells) if cell}
        for name in twice.intersection(row):
            if len({cell for other, cell in zip(names, cells) if other == name}) > 1:
                row[name] = unreadable("two columns have that name; rename one")
        if len(cells) < _filled(header) and line == unended_line():
            # The cell that it ends in may have lost digits, and the later ones are not known to be empty.
            why = f"line {line} has {len(cells)} cells under {len(names)} names; was it cut short?"
            row.update(dict.fromkeys(names[len(cells) - 1 :], unreadable(why)))
        yield row


FORMAT = LogFormat("CSV", lambda name, _: name.endswith((".csv", ".tsv", ".tab")), _rows)
