"""Which files a `result` means."""

from __future__ import annotations

import os
from typing import Iterable

from .. import globs
from .base import Unreadable
from .events import is_events

RESULT_ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def is_log_by_name(name: str) -> bool:
    return is_events(name) or name.lower().endswith(RESULT_ENDINGS[1:])


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """A folder stands only for the event files in it."""
    found = filter(globs.matcher([wanted]), names)
    if "**" in wanted:
        return sorted(found)
    depth = wanted.count("/")
    return sorted(name for name in found if name.count("/") <= (depth + 1 if is_events(name) else depth))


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
