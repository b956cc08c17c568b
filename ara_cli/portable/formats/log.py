"""A log as evidence stores it: the last value of each name, and apart from that the rows.

Most checks read only last values, so judging them does not depend on the length of the log.
"""

from __future__ import annotations

import io
import json
from itertools import islice
from typing import Container, Iterable, Iterator, NamedTuple

from .base import MAX_BYTES, TOO_LARGE, Row, Unreadable, unreadable

HISTORY = "history"
MAX_NAMES = 100_000

_NUMBERS = {int, float}
_compact = json.JSONEncoder(separators=(",", ":")).encode
_APPENDED = "the log still begins with what an earlier run wrote; write it under {out}"


class Content(NamedTuple):
    summary: bytes  # JSON
    rows: bytes = b""  # empty for a document, and for a log of one row
    is_log: bool = False


def as_json(data: object) -> bytes:
    # Half an emoji cannot be UTF-8. Its escape is the same in Python and in JSON.
    return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def summed_up(rows: Iterable[Row], if_none: str, earlier_rows: int = 0) -> Content:
    """A row of numbers with the same names as the row before is stored as a list."""
    last: Row = {}
    stored = io.BytesIO()
    names: list[str] = []
    count = 0
    for row in islice(rows, earlier_rows, None):
        count += 1
        last.update(row)
        if len(last) > MAX_NAMES:
            raise Unreadable(f"the log has more than the limit of {MAX_NAMES:,} names")
        if stored.tell() <= MAX_BYTES:
            before, names = names, list(row)
            is_short = before == names and _NUMBERS.issuperset(map(type, row.values()))
            stored.write((_compact(list(row.values()) if is_short else row) + "\n").encode())
    if not count:
        raise Unreadable(if_none)
    too_many = stored.tell() > MAX_BYTES
    if earlier_rows:
        last.setdefault(HISTORY, unreadable(_APPENDED))
    elif too_many:
        last.setdefault(HISTORY, unreadable("the log's rows are larger than the limit of 100 MB"))
    summary = as_json(last)
    if len(summary) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    has_rows = count > 1 and not too_many and not earlier_rows
    return Content(summary, stored.getvalue() if has_rows else b"", is_log=True)


def last_rows_with(stored: bytes, names: Iterable[str]) -> dict[str, int]:
    """For each name, the number of the last row that has it. It parses only the rows that name theirs."""
    found: dict[str, int] = {}
    left, end, number = set(names), len(stored), stored.count(b"\n")
    while left and end:
        start = stored.rfind(b"\n{", 0, end) + 1
        for name in left.intersection(json.loads(stored[start : stored.index(b"\n", start)])):
            found[name] = number
            left.remove(name)
        number -= stored.count(b"\n", start, end)
        end = start
    return found


def stored_rows(lines: Iterable[bytes], only: Container[str] | None = None) -> Iterator[Row]:
    """`only` leaves the other names out, to save memory."""
    places: list[tuple[int, str]] = []
    shared: dict[str, str] = {}  # or each row would hold a copy of each name
    remaining = iter(lines)
    for batch in iter(lambda: list(islice(remaining, 200)), []):
        for row in json.loads(b"[" + b",".join(batch) + b"]"):
            if type(row) is dict:
                names = (shared.setdefault(name, name) for name in row)
                places = [(index, name) for index, name in enumerate(names) if only is None or name in only]
                row = list(row.values())
            yield {name: row[index] for index, name in places}
