"""The logs among a trial's files, for drawing. What cannot be read is left out."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ara_cli.portable import names
from ara_cli.portable.formats import table
from ara_cli.portable.formats.base import MissingLibrary, Row, Unreadable
from ara_cli.portable.formats.choosing import RESULT_ENDINGS
from ara_cli.portable.formats.events import is_events
from ara_cli.portable.formats.log import stored_rows
from ara_cli.readers.metrics import STEP_NAMES
from ara_cli.readers.parse import parse_result
from ara_cli.readers.reread import SCALARS

MOST_ROWS = 200_000


def _thinned(rows: Iterator[Row]) -> list[Row]:
    """Past the limit, of each set of names every second row is kept, then every fourth, and so on."""
    kept: list[tuple[int, Row]] = []
    counts: dict[tuple[str, ...], int] = {}
    stride, last = 1, None
    with contextlib.suppress(Unreadable, MissingLibrary, OSError, ValueError):
        for last in rows:
            shape = tuple(last)
            index = counts[shape] = counts.get(shape, -1) + 1
            if index % stride == 0:
                kept.append((index, last))
            if len(kept) > MOST_ROWS and stride < MOST_ROWS:
                stride *= 2
                kept = [(index, row) for index, row in kept if index % stride == 0]
    found = [row for _, row in kept]
    return found if last is None or found[-1] is last else [*found, last]


def _stored(path: str) -> Iterator[Row]:
    with open(path, "rb") as file:
        yield from stored_rows(file)


def _in_a_document(path: str) -> Iterator[Row]:
    """The first list of rows with a step, such as Trainer's `log_history`."""
    raw = Path(path).read_bytes()
    if not any(f'"{name}"'.encode() in raw for name in STEP_NAMES):
        return
    data = parse_result(raw)
    for rows in data.values() if isinstance(data, dict) else [data]:
        are_rows = isinstance(rows, list) and len(rows) > 1 and all(isinstance(row, dict) for row in rows)
        if are_rows and any(name in rows[0] for name in STEP_NAMES):
            yield from rows
            return


def _rows(folder: str, name: str, files: list[str]) -> Iterator[Row]:
    path = f"{folder}/{name}"
    if name == names.ROWS or name.endswith(SCALARS):
        yield from _stored(path)
    elif is_events(name):
        parent = os.path.dirname(name)
        together = [each for each in files if is_events(each) and os.path.dirname(each) == parent]
        found = table.log_format(name, path)
        if found and name == together[0] and os.path.join(parent, SCALARS) not in files:
            yield from found.rows([f"{folder}/{each}" for each in together])
    elif name.endswith(RESULT_ENDINGS):
        found = table.log_format(name, path)
        yield from found.rows([path]) if found else _in_a_document(path)


def histories(folder: str, files: Iterable[str]) -> list[list[Row]]:
    """The rows of each. A log that is also the result is given once."""
    listed = sorted(files)
    found: list[list[Row]] = []
    for name in listed:
        rows = _thinned(_rows(folder, name, listed))
        ends = repr((rows[:1], rows[-1:]))
        if rows and not any(
            len(other) == len(rows) and repr((other[:1], other[-1:])) == ends for other in found
        ):
            found.append(rows)
    return found
