"""Takes the result out of what a probe wrote or printed."""

from __future__ import annotations

import json
import os
from typing import Iterator

from ...hashing import CHUNK

MAX_BYTES = 100_000_000
TOO_LARGE = "the result is larger than the limit of 100 MB"


class NoResult(Exception):
    pass


def _is_json(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), (dict, list))
    except (ValueError, RecursionError):
        return False


def result_in_file(path: str) -> bytes:
    """The whole file, or the last line of JSON Lines."""
    if os.path.getsize(path) > MAX_BYTES:
        raise NoResult(TOO_LARGE)
    with open(path, "rb") as file:
        content = file.read()
    first, _, rest = content.strip().partition(b"\n")
    if not first:
        raise NoResult("no result: the file is empty")
    return rest.rpartition(b"\n")[2] + b"\n" if rest and _is_json(first) else content


def _line_spans(path: str) -> Iterator[tuple[int, int]]:
    """Where each line that opens with { begins and ends, last first. A log may be gigabytes of one line."""
    with open(path, "rb") as file:
        end = position = os.path.getsize(path)
        opening = b""  # the first character seen so far of the line that ends at `end`
        while position:
            start = max(0, position - CHUNK)
            file.seek(start)
            block = file.read(position - start).replace(b"\r", b"\n")  # a progress bar may precede it
            first, *lines = block.split(b"\n")
            for line in reversed(lines):
                position -= len(line) + 1
                if (line.lstrip()[:1] or opening) == b"{":
                    yield position + 1, end
                end, opening = position, b""
            position, opening = start, first.lstrip()[:1] or opening
        if opening == b"{":
            yield 0, end


def result_in_output(path: str) -> bytes:
    """The last JSON object printed on a line of its own."""
    with open(path, "rb") as file:
        for start, end in _line_spans(path):
            if end - start > MAX_BYTES:
                raise NoResult(TOO_LARGE)
            file.seek(start)
            line = file.read(end - start).strip()
            if _is_json(line):
                return line + b"\n"
    raise NoResult("no result: it printed no JSON object on a line of its own; use print(json.dumps(...))")
