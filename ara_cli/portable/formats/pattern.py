"""The matches of a regular expression in what a probe printed. Each named group is a metric."""

from __future__ import annotations

import re
from typing import Iterator

from .base import Row, number_or_text

_CHUNK = 1 << 20
_LONGEST_MATCH = 1 << 16
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _matches(path: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """A match near the end of the window waits for the text that follows, which may lengthen it."""
    with open(path, encoding="utf-8", errors="replace") as file:
        held, position = "", 0
        while True:
            more = file.read(_CHUNK) + file.readline(_LONGEST_MATCH)
            held += _COLOUR.sub("", more)
            settled = len(held) - _LONGEST_MATCH if more else len(held)
            for found in pattern.finditer(held, position):
                if found.start() > settled:
                    break
                position = found.end()
                yield found
            if not more:
                return
            position = max(position, settled)
            dropped = max(0, position - _LONGEST_MATCH)  # the rest stays, for ^ and for looking behind
            held, position = held[dropped:], position - dropped


def rows(path: str, pattern: str) -> Iterator[Row]:
    for found in _matches(path, re.compile(pattern, re.MULTILINE)):
        row = {name: number_or_text(text.strip()) for name, text in found.groupdict().items() if text}
        if row:
            yield row
