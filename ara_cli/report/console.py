"""The one way out to a terminal. Users' text passes through `plain`, so it stays text."""

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

from ara_cli.errors import AraError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ANSI = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}

STYLES = {
    "verified": "bold green",
    "pilot_pass": "green",
    "pass": "green",
    "failed": "red",
    "fail": "red",
    "invalid": "red",
    "misdirected": "magenta",
    "mixed": "yellow",
    "inconclusive": "yellow",
    "undecided": "yellow",
    "open": "cyan",
    "downgraded": "dim",
}


def plain(text: str) -> str:
    """Control characters are shown, not obeyed."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(plain(text).split())


def in_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str, colour: bool) -> str:
    codes = ";".join(str(_ANSI[word]) for word in style.split())
    return f"\x1b[{codes}m{text}\x1b[0m" if colour and codes and text else text


def width() -> int:
    import shutil

    return shutil.get_terminal_size((80, 24)).columns


def cells(text: str) -> int:
    if text.isascii():
        return len(text)
    import unicodedata

    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def emit(lines: Iterable[str], stream: TextIO | None = None) -> None:
    text = "".join(f"{line.rstrip()}\n" for line in lines)
    if os.environ.get("GITHUB_ACTIONS"):  # the runner obeys these wherever it sees them
        text = re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", text).replace("##[", "## [")
    stream = stream or sys.stdout
    stream.write(text)
    stream.flush()


def note(text: str) -> None:
    emit([plain(text)], sys.stderr)


def emit_json(value: object) -> None:
    import json

    text = json.dumps(value, ensure_ascii=sys.stdout.encoding.lower() != "utf-8", allow_nan=False)
    sys.stdout.write(
        _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text).replace("##[", "##\\u005b") + "\n"
    )


def error_lines(headline: str, hints: Iterable[str], colour: bool) -> list[str]:
    return [styled(plain(headline), "red", colour), *(f"  {plain(hint)}" for hint in hints)]


def emit_error(error: AraError) -> None:
    emit(error_lines(str(error), error.hints, in_colour(sys.stderr)), sys.stderr)
