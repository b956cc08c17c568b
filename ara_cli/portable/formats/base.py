"""What all the readers share."""

from __future__ import annotations

import json
from typing import Any, Callable, Dict, Iterator, NamedTuple, Sequence

MAX_BYTES = 100_000_000
TOO_LARGE = "the result is larger than the limit of 100 MB"
EMPTY = "the file is empty"

Row = Dict[str, Any]

_UNREADABLE = "ara cannot read this"


class Unreadable(Exception):
    """A file gives no result. The argument is the cause."""


class MissingLibrary(Exception):
    """The arguments are what cannot be read, and the library that reads it."""


class LogFormat(NamedTuple):
    name: str
    recognises: Callable[[str, str], bool]  # given a file's name, and a path to its content
    rows: Callable[[Sequence[str]], Iterator[Row]]
    library: str = ""  # if it needs one, the client reads it, and not the host
    spans_files: bool = False  # all its files in one folder are one log


def unreadable(why: str, text: str = "") -> dict[str, str]:
    """Stands in for one value. A check that meets it is invalid, and elsewhere it is harmless."""
    return {_UNREADABLE: why, "text": text}


def why_unreadable(value: Any) -> str:
    """Empty for an ordinary value."""
    return str(value.get(_UNREADABLE, "")) if type(value) is dict else ""


def json_object(pairs: list[tuple[str, Any]]) -> Row:
    """A key with two values gets neither: a check on it is invalid, and elsewhere it is harmless."""
    found = dict(pairs)
    if len(found) < len(pairs):
        twice = [key for key, value in pairs if found[key] is not value and found[key] != value]
        found.update(dict.fromkeys(twice, "ambiguous: the key is there twice"))
    return found


DECODER = json.JSONDecoder(object_pairs_hook=json_object)


def lines_of(path: str, newline: str | None = None) -> Iterator[str]:
    with open(path, encoding="utf-8-sig", errors="replace", newline=newline) as file:
        for line in iter(lambda: file.readline(MAX_BYTES + 1), ""):
            if len(line) > MAX_BYTES:
                raise Unreadable(TOO_LARGE)
            if "\0" in line:
                raise Unreadable("it is not UTF-8 text; save it as UTF-8")
            yield line


def number_or_text(text: str) -> Any:
    """What a cell, or a match of a pattern, means."""
    if "_" not in text and text.isascii():  # Python would read 1_0 as ten
        try:
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        except ValueError:
            pass
    return {"true": True, "false": False}.get(text.lower(), text)
