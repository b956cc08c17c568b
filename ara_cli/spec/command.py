"""Splits a probe's command into words and fills in its params."""

import functools
import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from ara_cli.errors import did_you_mean
from ara_cli.spec.fields import refuse

# Known only once a seed starts, so the worker fills them in.
SLOTS = ("seed", "out", "device", "python")

# Text and slot names by turns: "{out}/a.json" is ["", "out", "/a.json"].
Template = list[str]

_PLACEHOLDER = re.compile(r"\{(\{[^\W\d][\w.-]*\})\}|(?<!\$)\{([^\W\d][\w.-]*)\}")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"&&|\|\||[|&;<>`]|\$[({]?\w*")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def template(text: str, params: Mapping[str, Any]) -> Template:
    parts = [""]
    position = 0
    for match in _PLACEHOLDER.finditer(text):
        escaped, name = match.groups()
        parts[-1] += text[position : match.start()]
        position = match.end()
        if name in SLOTS:
            parts += [name, ""]
        else:
            parts[-1] += as_text(params[name]) if name in params else escaped or match[0]
    parts[-1] += text[position:]
    return parts


@functools.cache
def _split(command: str) -> tuple[str, ...]:
    return tuple(shlex.split(command.replace("\\\n", " ")))


def words(command: str, params: Mapping[str, Any]) -> list[Template]:
    """A list param that stands alone as a word becomes one word for each item."""
    filled: list[Template] = []
    for word in _split(command):
        value = params.get(word[1:-1]) if word[:1] + word[-1:] == "{}" else None
        filled += [[as_text(item)] for item in value] if isinstance(value, list) else [template(word, params)]
    return filled


def check_placeholders(text: str, params: Mapping[str, Any], key: str) -> None:
    known = [*SLOTS, *params]
    for _, name in _PLACEHOLDER.findall(text):
        if name and name not in known:
            hint = did_you_mean(name, known) or f"add it to params, or write {{{{{name}}}}} for the braces"
            raise refuse(f"unknown placeholder {{{name}}}", hint, key)


def check_command(command: str, params: Mapping[str, Any]) -> None:
    try:
        split = _split(command)
    except ValueError as error:
        raise refuse(f"cannot be split into words: {error}", "balance its quotes", "command") from None
    if not split:
        raise refuse("is empty", key="command")
    if operator := _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
        raise refuse(
            f"'{operator[0]}' needs a shell, and the command runs without one",
            "put it in a script, or write  sh -c '...'",
            "command",
        )
    if re.match(r"\w+=", split[0]):
        raise refuse(f"'{split[0]}' needs a shell", "set the variable under probe.env", "command")
    check_placeholders(command, params, "command")
