"""Splits a probe's command into words and fills in its params."""

import functools
import re
import shlex
from collections.abc import Collection, Mapping
from typing import Any

from ara_cli.errors import did_you_mean
from ara_cli.model.arm import as_text
from ara_cli.spec.fields import refuse

# Known only once a seed starts, so the worker fills them in.
SLOTS = ("seed", "out", "device", "python", "port")

# Text and slot names by turns: "{out}/a.json" is ["", "out", "/a.json"].
Template = list[str]

_PLACEHOLDER = re.compile(r"\{(\{[^\W\d][\w.-]*\})\}|(?<!\$)\{([^\W\d][\w.-]*)\}")
_PLAIN_WORDS = re.compile(r"[\w@%+=:,./{} \t\n-]*", re.ASCII)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_SHELL_SYNTAX = re.compile(r"&&|\|\||[|&;<>`]|\$[({]?\w*")


def placeholders(text: str) -> list[str]:
    return [name for _, name in _PLACEHOLDER.findall(text) if name]


def template(text: str, params: Mapping[str, Any], slots: Collection[str] = ()) -> Template:
    """`slots` are the probe's own: the names of its `needs`."""
    parts = [""]
    position = 0
    for match in _PLACEHOLDER.finditer(text):
        escaped, name = match.groups()
        parts[-1] += text[position : match.start()]
        position = match.end()
        if name in params:  # first, as a param may be called `port`
            parts[-1] += as_text(params[name])
        elif name in SLOTS or name in slots:
            parts += [name, ""]
        else:
            parts[-1] += escaped or match[0]
    parts[-1] += text[position:]
    return parts


@functools.cache
def split(command: str) -> tuple[str, ...]:
    if _PLAIN_WORDS.fullmatch(command):  # most commands, and far quicker than shlex
        return tuple(command.split())
    return tuple(shlex.split(command.replace("\\\n", " ")))


def words(command: str, params: Mapping[str, Any], slots: Collection[str] = ()) -> list[Template]:
    """A list param that stands alone as a word becomes one word for each item."""
    filled: list[Template] = []
    for word in split(command):
        value = params.get(word[1:-1]) if word[:1] + word[-1:] == "{}" else None
        if isinstance(value, list):
            filled += [[as_text(item)] for item in value]
        else:
            filled.append(template(word, params, slots))
    return filled


def check_placeholders(text: str, names: Collection[str], key: str) -> None:
    known = [*SLOTS, *names]
    for name in placeholders(text):
        if name not in known:
            hint = did_you_mean(name, known) or f"add it to params, or write {{{{{name}}}}} for the braces"
            raise refuse(f"unknown placeholder {{{name}}}", hint, key)


def check_command(command: str, names: Collection[str]) -> None:
    try:
        its_words = split(command)
    except ValueError as error:
        raise refuse(f"cannot be split into words: {error}", "balance its quotes", "command") from None
    if not its_words:
        raise refuse("is empty", key="command")
    if operator := _SHELL_SYNTAX.search(_QUOTED.sub("", command)):
        raise refuse(
            f"'{operator[0]}' needs a shell, and the command runs without one",
            "put it in a script, or write  sh -c '...'",
            "command",
        )
    if re.match(r"\w+=", its_words[0]):
        raise refuse(f"'{its_words[0]}' needs a shell", "set the variable under probe.env", "command")
    check_placeholders(command, names, "command")
