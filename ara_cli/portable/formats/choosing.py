"""Which files a `result` means."""

from __future__ import annotations

import os
import re
from typing import Iterable

from .base import Unreadable
from .events import is_events

RESULT_ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_WILDCARD = re.compile(r"(\*\*/?|\*|\?)")


def is_pattern(path: str) -> bool:
    return _WILDCARD.search(path) is not None


def is_log_by_name(name: str) -> bool:
    return is_events(name) or name.lower().endswith(RESULT_ENDINGS[1:])


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """`*` stops at a slash, and `**` does not. A folder stands for the event files in it."""
    parts = [_WILDCARDS.get(part) or re.escape(part) for part in _WILDCARD.split(wanted)]
    matches = re.compile("".join(parts), re.DOTALL).fullmatch
    return sorted(
        name for name in names if matches(name) or (is_events(name) and matches(os.path.dirname(name)))
    )


def require_one(wanted: str, names: list[str]) -> None:
    is_one_log = all(map(is_events, names)) and len(set(map(os.path.dirname, names))) == 1
    if len(names) > 1 and not is_one_log:
        more = ", ..." if len(names) > 3 else ""
        raise Unreadable(f"{wanted} matches {len(names)} files, not one: {', '.join(names[:3])}{more}")


def not_written(wanted: str, outputs: Iterable[str]) -> str:
    """The cause, with the outputs that could be meant."""
    readable = []
    for name in sorted(outputs):
        if is_events(name):
            readable.append(os.path.dirname(name))
        elif name.endswith(RESULT_ENDINGS):
            readable.append(name)
    mend = " or ".join(list(dict.fromkeys(readable))[:3]) or "the file that it writes, or to stdout"
    return f"it did not write {wanted}; set probe.result to {mend}"
