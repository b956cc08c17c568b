"""The objects that a probe printed: on one line or many, after a prefix, as JSON or as Python dicts.

The text may be gigabytes, of one line too. Only the object in hand is held in memory.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
from typing import Iterator, Sequence, TextIO

from .base import DECODER, MAX_BYTES, TOO_LARGE, LogFormat, Row, Unreadable
from .objects import parse_object, unreadable_row

_CHUNK = 1 << 20
_LOOKAHEAD = 1000
_OPENING = re.compile(r"""\{\s{0,900}(?:["']|-?\d{1,30}:)""")
# Brackets within quotes do not count. A line that starts unindented, and not as a member would, ends an
# object that was never closed.
_TOKEN = re.compile(r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'|[{}]|\n(?=[^\s"'}\]])""")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _end_of(text: str, start: int) -> int | None:
    """Where the object that opens at `start` ends, or breaks off. None if the text ends first."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        mark = text[token.start()]
        if mark == "{":
            depth += 1
        elif mark == "}":
            depth -= 1
        if depth == 0 or mark == "\n":
            return token.end()
    return None


class _Text:
    """A window on the file."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.held = ""
        self.is_whole = False

    def advance(self, keep_from: int) -> None:
        kept = self.held[keep_from:]
        if len(kept) > MAX_BYTES:
            raise Unreadable(TOO_LARGE)
        more = self.file.read(max(_CHUNK, min(len(kept), MAX_BYTES + 1 - len(kept))))
        more += self.file.readline(_CHUNK)
        self.is_whole = not more
        self.held = kept + (_COLOUR.sub("", more) if "\x1b" in more else more)


def _row_at(text: _Text, start: int) -> tuple[Row, int] | None:
    """With where it ends. None if more text is needed to tell."""
    held = text.held
    line_end = held.find("\n", start, start + _CHUNK)
    if line_end > 0:
        line = held[start:line_end]
        if (
            '"' not in line and "\\" not in line
        ):  # then most Python dicts differ from JSON only in their quotes
            line = line.replace("'", '"')
        with contextlib.suppress(ValueError, RecursionError):  # by far the commonest case, and the quickest
            row, length = DECODER.raw_decode(line)
            return row, start + length
    end = _end_of(held, start)
    # A quote that is still open in the last line held could hide the bracket that seemed to close it.
    if not text.is_whole and (end is None or held.find("\n", end - 1) < 0):
        whole = None if end is None else parse_object(held[start:end])
        return None if end is None or whole is None else (whole, end)
    end = end or len(held)
    parsed = parse_object(held[start:end])
    return unreadable_row(held[start:end]) if parsed is None else parsed, end


def _rows_in(file: TextIO) -> Iterator[Row]:
    text, position = _Text(file), 0
    while True:
        opening = _OPENING.search(text.held, position)
        if opening is None:
            if text.is_whole:
                return
            text.advance(max(position, len(text.held) - _LOOKAHEAD))
            position = 0
            continue
        found = _row_at(text, opening.start())
        if found is None:
            text.advance(opening.start())
            position = 0
            continue
        row, position = found
        if row:
            yield row


def rows(paths: Sequence[str]) -> Iterator[Row]:
    with open(paths[0], encoding="utf-8", errors="replace") as file:
        yield from _rows_in(file)


def _recognises(name: str, path: str) -> bool:
    """A log that someone saved, unless it is just JSON under another name."""
    if not name.endswith((".log", ".out", ".txt")):
        return False
    if os.path.getsize(path) > MAX_BYTES:
        return True
    try:
        with open(path, "rb") as file:
            json.load(file)
    except (ValueError, RecursionError):
        return True
    return False


FORMAT = LogFormat("printed text", _recognises, rows)
