"""Finds the project files and modules that a command, a param or a wrapper script names."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

# Stand-ins, inside a name, for what is known only when it runs.
ANY_NUMBER, ANY_TEXT = "\0", "\1"

_VARIABLE = re.compile(r"\$(\w+|\{[^}]*\})")
_WRITES_NEXT = re.compile(r"\d?>>?|&>|tee|--(out|output|log|save)([-_]?(file|path|to|dir))?")
_SHELL_TOKEN = re.compile(r"""\d?>>?|(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|<>()`])+""")
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_MAX_NESTING = 3


@dataclass
class Names:
    """Guesses: only those that turn out to exist matter."""

    paths: list[str] = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)  # handed to a shell, whatever they are called
    modules: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # that `cd` or PYTHONPATH names


def shell_words(text: str) -> list[str]:
    words = []
    for token in _SHELL_TOKEN.findall(re.sub(r"(?m)^\s*#.*|\\\r?\n", " ", text)):
        with contextlib.suppress(ValueError):
            token = "".join(shlex.split(token))
        words.append(token)
    return words


def _spellings(word: str) -> Iterator[str]:
    for value in dict.fromkeys((word, word.partition("=")[2], *re.split(r"[=,:\[\]{}]-?", word))):
        yield value
        yield value.lstrip("@")  # argparse reads more arguments from @file
        yield re.sub(r"^(.*[)}]|\$\w+|)/", "", value, count=1)  # $HERE/train.py
    for value in (word, word.partition("=")[2]):
        if "$" in value[1:] and value[0] != "$":
            yield _VARIABLE.sub(ANY_TEXT, value)  # configs/$NAME.yaml


def read_words(words: list[str], names: Names, depth: int = 0) -> None:
    program = ""  # the latest word that is no option
    for before, word in zip(["", *words], words, strict=False):
        program = program if before.startswith("-") else before.rpartition("/")[2]
        if _WRITES_NEXT.fullmatch(before) or _WRITES_NEXT.fullmatch(word.partition("=")[0]):
            continue
        names.paths += _spellings(word)
        if before in ("-m", "--module"):
            names.modules += [word, f"{word}.__main__"]
        elif before in ("cd", "pushd") or word.startswith("PYTHONPATH="):
            names.folders += _spellings(word)
        elif program in _SHELLS:
            names.scripts += _spellings(word)
        elif word == "make":
            names.paths.append("Makefile")
            names.scripts.append("Makefile")
        elif re.fullmatch(r"-[a-z]*c", before):
            names.code.append(word)
        if depth < _MAX_NESTING and re.search(r"\s", word):
            read_words(shell_words(word), names, depth + 1)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
