"""The table of formats, and the reading of a result in any of them. `run` and `adopt` both come here."""

from __future__ import annotations

import os
from typing import Sequence

from . import delimited, events, json_lines, pattern, printed
from .base import EMPTY, MAX_BYTES, TOO_LARGE, LogFormat, Unreadable
from .log import Content, summed_up

# The first that recognises a file reads it. What none recognises is one JSON document.
FORMATS = (events.FORMAT, delimited.FORMAT, printed.FORMAT, json_lines.FORMAT)


def log_format(name: str, path: str) -> LogFormat | None:
    name = os.path.basename(name).lower()
    for candidate in FORMATS:
        try:
            if candidate.recognises(name, path):
                return candidate
        except Unreadable:  # not text that it knows; JSON may still be, in another encoding
            continue
    return None


def _document(path: str) -> Content:
    if os.path.getsize(path) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    with open(path, "rb") as file:
        content = file.read()
    if not content or content.isspace():
        raise Unreadable(EMPTY)
    return Content(content)


def read_files(name: str, paths: Sequence[str], earlier_rows: int = 0) -> Content:
    """`name` is what the first was called. There are several only in a format that spans files."""
    found = log_format(name, paths[0])
    if found is None:
        return _document(paths[0])
    if_none = EMPTY if os.path.getsize(paths[0]) == 0 else f"read as {found.name}, it holds no values"
    return summed_up(found.rows(paths), if_none, earlier_rows)


def read_printed(path: str, expression: str | None) -> Content:
    if expression is None:
        return summed_up(printed.rows([path]), "it printed no object; use print(json.dumps(...))")
    return summed_up(pattern.rows(path, expression), f"nothing that it printed matches {expression}")
