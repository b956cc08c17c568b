"""Reads YAML into plain data, with the line of every value.

Unquoted scalars stay as written (`Plain`): only the schema knows whether `001` or `no` is text.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ara_cli.errors import AraError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 50

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"

Place = tuple[str | int, ...]

_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9_]{0,100})")
_FLOAT = re.compile(r"[-+]?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# To YAML, `command: {python} train.py` is a broken mapping. Its writer can only have meant text.
_STARTS_WITH_PLACEHOLDER = re.compile(
    rb"(?m)^( +(?:command|result): +)(\{\w+\}[^#\r\n]*[^#\s])(?= +#[^'\"\n]*$| *\r?$)"
)
_NULLS = ("", "~", "null", "Null", "NULL")


class Plain(str):
    """An unquoted scalar."""


def typed(value: Any) -> Any:
    """What a value means where the schema allows any type."""
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, Plain):
        return value
    if _INTEGER.fullmatch(value):
        return int(value.replace("_", ""))
    if _FLOAT.fullmatch(value):
        return float(value)
    return _BOOLEANS.get(value.lower(), str(value))


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self.events = events
        self.file = file
        self.lines: dict[Place, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0

    def error(self, event: Any, message: str, *hints: str) -> AraError:
        return AraError(message, *hints, file=self.file, line=_line(event))

    def value(self, event: Any, place: Place) -> Any:
        self.lines.setdefault(place, _line(event))
        before = self.count
        if len(place) > MAX_DEPTH:
            raise self.error(event, _TOO_DEEP)
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            quoted = event.style or event.tag
            value = event.value if quoted else None if event.value in _NULLS else Plain(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(event, f"*{event.anchor} names no anchor", "quote text that starts with *")
            value, size = self.anchors[event.anchor]
            self.count += size
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(item, (*place, index)) for index, item in enumerate(self.items())]
        else:
            value = self.mapping(place)
        self.count += 1
        if self.count > MAX_VALUES:
            raise self.error(event, f"expands to more than the limit of {MAX_VALUES:,} values")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = (value, self.count - before)
        return value

    def items(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def mapping(self, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        event: Any
        for event in self.items():
            if not isinstance(event, yaml.ScalarEvent):
                raise self.error(event, "a key must be text", "quote a value that starts with { or [")
            key = event.value
            if key in own:
                first = self.lines[(*place, key)]
                raise self.error(event, f"duplicate key '{key}'", f"line {first} has it too; keep one")
            self.lines[(*place, key)] = _line(event)
            own[key] = self.value(next(self.events), (*place, key))
        merged = own.get("<<")
        bases: list[Any] = merged if isinstance(merged, list) else [merged]
        if all(isinstance(base, dict) for base in bases):
            del own["<<"]
            for base in bases:
                own = base | own
        return own


def parse(text: bytes | str, file: str) -> tuple[Any, dict[Place, int]]:
    events = yaml.parse(text, Loader=yaml.CSafeLoader)
    builder = _Builder(events, file)
    document = None
    try:
        for event in events:
            if isinstance(event, yaml.NodeEvent):
                value = builder.value(event, ())
                if document is not None and value is not None:
                    raise builder.error(event, "a second YAML document", "keep one claim in each file")
                document = document if value is None else value
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise AraError(
            _TOO_DEEP if "nesting depth" in str(error.problem) else f"not valid YAML: {error.problem}",
            "indent with spaces, and quote a value that holds ': ' or starts with one of { [ ` @ % *",
            file=file,
            line=mark.line + 1 if mark else 1,
        ) from None
    except yaml.YAMLError as error:
        cause = str(error).splitlines()[0]
        raise AraError(f"not readable as text: {cause}", "save it as UTF-8", file=file) from None
    return document, builder.lines


def _as_quoted(line: re.Match[bytes]) -> bytes:
    return line[1] + b"'" + line[2].replace(b"'", b"''") + b"'"


def read(path: str | Path, file: str) -> tuple[Any, dict[Place, int]]:
    """`file` is the name that errors show."""
    try:
        with open(path, "rb") as stream:
            text = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", file=file) from None
    if len(text) > MAX_BYTES:
        raise AraError("larger than the limit of 1 MB for a spec", file=file)
    return parse(_STARTS_WITH_PLACEHOLDER.sub(_as_quoted, text), file)
