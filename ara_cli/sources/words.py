"""Guesses which files, folders and modules the words of a command or of a shell script name."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ara_cli.portable import globs
from ara_cli.spec.command import Template

# Stand-ins, inside a name, for what is known only when it runs.
ANY_NUMBER, ANY_TEXT = "\0", "\1"
NOWHERE = "/dev/null"  # for {out} and the files of steps, which are no project files

_VARIABLE = re.compile(r"\$(\w+|\{[^}]*\})")
_ASSIGNMENT = re.compile(r"(?m)^\s*(?:export\s+)?(\w+)=([\"']?)([\w./~-]+)\2\s*(?:#.*|;.*)?$")
_OWN_FOLDER = re.compile(r"""\$\(dirname\s+(?:--\s+)?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)""")
_WRITES_NEXT = re.compile(r"\d?>>?|&>|tee|--(out|output|log|save)([-_]?(file|path|to|dir))?")
_TOKEN = re.compile(r"""\d?>>?|[;&|\n]|(?:"[^"\n]*"|'[^'\n]*'|[^\s;&|<>()`])+""")
_COMMENT = re.compile(r"""(\\.|"[^"\n]*"|'[^'\n]*')|(?<!\S)#.*""")
_PLAIN = re.compile(r"[\w.-][\w./-]*")
_SEPARATORS = (";", "&", "|", "\n")
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
_CHANGES_FOLDER = ("cd", "pushd", "-C", "--directory", "--project")
_READS_NO_FOLDER = ("mkdir", "rmdir", "echo", "printf")
_MAX_NESTING = 3


@dataclass
class Names:
    """Only those that turn out to exist matter."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # whose files may be read
    targets: list[str] = field(default_factory=list)  # that are plainly written to
    scripts: list[str] = field(default_factory=list)  # handed to a shell, whatever they are called
    modules: list[str] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)  # that `cd` names
    import_folders: list[str] = field(default_factory=list)  # that PYTHONPATH names
    resets_path: bool = False  # it sets PYTHONPATH, which may drop the hook


def with_stand_ins(template: Template) -> str:
    """Seeds and devices are no part of a version, so `{seed}.yaml` stands for every such file."""
    slots = {"seed": ANY_NUMBER, "device": ANY_TEXT, "port": "0", "python": "python"}
    parts = list(template)
    parts[1::2] = [slots.get(name, NOWHERE) for name in template[1::2]]
    return "".join(parts)


def without_stand_ins(code: str) -> str:
    return code.replace(ANY_NUMBER, "0").replace(ANY_TEXT, "0")


def is_a_name(name: str) -> bool:
    """A bare {seed} or * is none."""
    return not has_stand_ins(name) or any(map(str.isalpha, name))


def has_stand_ins(name: str) -> bool:
    return ANY_NUMBER in name or ANY_TEXT in name or "*" in name


def as_glob(name: str) -> str:
    escaped = globs.escape(re.sub(f"[*{ANY_TEXT}]+", ANY_TEXT, name))
    return escaped.replace(ANY_NUMBER, "[0-9]*").replace(ANY_TEXT, "*")


def shell_words(text: str) -> list[str]:
    text = _COMMENT.sub(lambda match: match[1] or "", re.sub(r"\\\r?\n", " ", text))
    text = _OWN_FOLDER.sub(".", text)
    known = {name: value for name, _, value in _ASSIGNMENT.findall(text)}
    words = []
    for token in _TOKEN.findall(text):
        if token not in _SEPARATORS:
            with contextlib.suppress(ValueError):
                token = "".join(shlex.split(token))
        words.append(_VARIABLE.sub(lambda match: known.get(match[1].strip("{}"), match[0]), token))
    return words


def _spellings(word: str) -> Iterator[str]:
    if _PLAIN.fullmatch(word):
        yield word
        return
    for value in dict.fromkeys((word, word.partition("=")[2], *re.split(r"[=,:\[\]{}]-?", word))):
        yield value
        yield value.lstrip("@")  # argparse reads more arguments from @file
        yield re.sub(r"^(.*[)}]|\$\w+|)/", "", value, count=1)  # $HERE/train.py
    for value in (word, word.partition("=")[2]):
        if "$" in value[1:] and value[0] != "$":
            yield _VARIABLE.sub(ANY_TEXT, value)  # configs/$NAME.yaml


def _whole_values(word: str) -> list[str]:
    """A folder takes in many files, so a piece of a word is too weak a hint."""
    value = word.rpartition("=")[2]
    return re.sub(r"^\$(\w+|\{\w+\})/", "", value).split(",")


def _read_word(word: str, before: str, program: str, names: Names) -> None:
    if before in ("-m", "--module"):
        names.modules += [word, f"{word}.__main__"]
    elif before in _CHANGES_FOLDER:
        names.bases += _whole_values(word)
    elif word.startswith("PYTHONPATH="):
        names.import_folders += _spellings(word)
    elif re.fullmatch(r"-[a-z]*c", before) and program not in _SHELLS:
        names.code.append(word)
        names.folders += _whole_values(word)
    elif program in _SHELLS:
        names.scripts += _spellings(word)
    elif word == "make":
        names.files.append("Makefile")
    elif before not in _SEPARATORS and word != "python":  # a program is no folder, even if one has its name
        names.folders += _whole_values(word)
    names.files += _spellings(word)


def read_words(words: list[str], names: Names, depth: int = 0) -> None:
    program = ""  # the latest word that is no option
    first = ""  # the first word of the shell command that we are in
    for before, word, after in zip(["\n", *words], words, [*words[1:], "\n"], strict=False):
        if not before.startswith("-"):
            program = before.rpartition("/")[2]
        if before in _SEPARATORS:
            first = word
        if word.startswith(NOWHERE) and " " not in word:
            continue
        names.resets_path |= "PYTHONPATH" in word
        is_replaced = first == "rm" or (first in ("cp", "mv") and after in _SEPARATORS)
        if is_replaced or _WRITES_NEXT.fullmatch(before) or _WRITES_NEXT.fullmatch(word.partition("=")[0]):
            names.targets += _whole_values(word)
        elif first in _READS_NO_FOLDER:
            names.files += _spellings(word)
        elif word not in _SEPARATORS:
            _read_word(word, before, program, names)
            if depth < _MAX_NESTING and re.search(r"\s", word):
                read_words(shell_words(word), names, depth + 1)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)
