"""Takes the result out of what a probe wrote or printed."""

from __future__ import annotations

import json
import os
from collections import deque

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


def result_in_output(path: str) -> bytes:
    """The last JSON object printed on a line of its own."""
    candidates: deque[bytes] = deque(maxlen=100)
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - MAX_BYTES))
        for line in file:
            shown = line.rstrip().rpartition(b"\r")[2].lstrip()  # a progress bar may precede it
            if shown.startswith(b"{"):
                candidates.append(shown)
    for line in reversed(candidates):
        if _is_json(line):
            return line + b"\n"
    raise NoResult("no result: it printed no line of JSON")
