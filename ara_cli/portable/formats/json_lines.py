"""JSON Lines: an object on each line."""

from __future__ import annotations

from typing import Iterator, Sequence

from .base import DECODER, LogFormat, Row, Unreadable, lines_of
from .objects import unreadable_row


def _object(line: str) -> Row | None:
    try:
        found = DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _recognises(name: str, path: str) -> bool:
    """Some frameworks call it metrics.json, so a whole object with more below it also tells."""
    lines = (line for line in lines_of(path) if not line.isspace())
    first, second = next(lines, ""), next(lines, "")
    if name.endswith((".jsonl", ".ndjson")) and first.strip() != "{" and not first.lstrip().startswith("["):
        return True
    return bool(second) and _object(first) is not None


def _rows(paths: Sequence[str]) -> Iterator[Row]:
    broken = 0
    for number, line in enumerate(lines_of(paths[0]), 1):
        if line.isspace() or line.lstrip().startswith(("#", "//")):
            continue
        row = _object(line)
        broken = number if row is None else 0
        if row is None:
            row = unreadable_row(line)
        if row:
            yield row
    if broken:
        raise Unreadable(f"line {broken}, its last, is not valid JSON or not an object; was it cut short?")


FORMAT = LogFormat("JSON Lines", _recognises, _rows)
