"""Finds the `<!-- ara:... -->` markers of a Markdown file, and fills them."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

from ara_cli.errors import AraError, did_you_mean
from ara_cli.report.words import KINDS

CLOSE = "<!-- /ara -->"

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT = r"<!--(?P<body>.*?)-->"
# Whichever opens first wins, as in CommonMark: an escape, a code span or a comment.
_IN_PROSE = re.compile(rf"\\.|(?P<ticks>`+)(?!`)(?:.*?(?<!`)(?P=ticks)(?!`))?|{_COMMENT}", re.S)
_SCANNERS = {"inline": _IN_PROSE, "html_block": re.compile(_COMMENT, re.S)}


class Marker(NamedTuple):
    kind: str
    arguments: str
    line: int
    start: int  # of what it holds
    end: int
    indent: str  # that keeps a block inside its list item or quotation
    newline: str


def _comments(source: str, lines: list[str]) -> Iterator[tuple[int, str, re.Match[str]]]:
    """Those outside code, each with its line and what precedes it there."""
    offsets = [0, *accumulate(map(len, lines))]
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(source.removeprefix("\ufeff"))
    blocks = {(t.map[0], t.map[1]): _SCANNERS[t.type] for t in tokens if t.map and t.type in _SCANNERS}
    for (line, last), scanner in blocks.items():
        for found in scanner.finditer(source, offsets[line], offsets[min(last, len(lines))]):
            while offsets[line + 1] <= found.start():
                line += 1
            if found["body"] is not None:
                yield line + 1, source[offsets[line] : found.start()].removeprefix("\ufeff"), found


def find(source: str, file: str) -> list[Marker]:
    lines = _LINE.findall(source)
    markers: list[Marker] = []
    opened: Marker | None = None
    for line, before, found in _comments(source, lines):
        body = found["body"].strip()
        if body == "/ara":
            if opened is None:
                raise AraError(f"{CLOSE} closes no marker", "remove it", file=file, line=line)
            if opened.kind == "value" and line != opened.line:  # filling it would delete the text between
                break
            markers.append(opened._replace(end=found.start()))
            opened = None
        elif named := re.fullmatch(r"ara:\s*(\S*)\s*(.*)", body, re.S):
            if opened:
                break
            if named[1] not in KINDS:
                hint = did_you_mean(named[1], KINDS) or f"the markers are  {'  '.join(KINDS)}"
                raise AraError(f"no marker 'ara:{named[1]}'", hint, file=file, line=line)
            if named[1] != "value" and not re.fullmatch(r"(?:[\s>]|[-*+] |\d+[.)] )*", before):
                hint = "a table cannot stand inside a line; ara:value can"
                raise AraError(f"ara:{named[1]} must start its line", hint, file=file, line=line)
            newline = re.search(r"\r\n|\r|\n", lines[line - 1] + lines[0] + "\n")
            indent = re.sub(r"[^\s>]", " ", before)
            opened = Marker(named[1], named[2], line, found.end(), 0, indent, newline[0] if newline else "\n")
    if opened:
        where = "on the same line" if opened.kind == "value" else "on a line after it"
        raise AraError(
            f"ara:{opened.kind} is not closed", f"put {CLOSE} {where}", file=file, line=opened.line
        )
    return markers


def laid_out(marker: Marker, content: str | Sequence[str]) -> str:
    """Text stays in its line. Lines become a block, with the blank lines that Markdown needs around it."""
    if isinstance(content, str):
        return content
    lines = [(marker.indent + line).rstrip() for line in ("", *content, "")]
    return marker.newline.join(["", *lines, marker.indent])


def filled(source: str, fillings: Sequence[tuple[Marker, str]]) -> str:
    parts, position = [], 0
    for marker, content in fillings:
        parts += [source[position : marker.start], content]
        position = marker.end
    return "".join([*parts, source[position:]])
