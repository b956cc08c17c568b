"""The one dialect of file patterns: `*` and `?` stop at `/`, and `**` crosses it.

A pattern that matches a folder covers all that is below it.
"""

from __future__ import annotations

import functools
import re
from typing import Callable, Iterable

_MAGIC = re.compile(r"[*?\[]")
_TOKEN = re.compile(r"\*\*/|\*\*|\*|\?|\[!?[^\]/][^\]/]*\]|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def is_pattern(text: str) -> bool:
    return _MAGIC.search(text) is not None


def escape(path: str) -> str:
    return _MAGIC.sub(r"[\g<0>]", path)


def _translate(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if len(token) == 1:
        return re.escape(token)
    negated = token.startswith("[!") and len(token) > 3
    members = token[2:-1] if negated else token[1:-1]
    ranges = re.findall(r"(.)(?:-(.))?", members, re.DOTALL)
    spelled = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in ranges)
    return f"[^/{spelled}]" if negated else f"[{spelled}]"


@functools.lru_cache(maxsize=4096)
def _compiled(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    # A name such as `run[1].log` also stands for itself.
    literal = {pattern.rstrip("/") for pattern in patterns}
    wild = ["".join(map(_translate, _TOKEN.findall(each))) for each in literal if is_pattern(each)]
    expression = re.compile(f"(?:{'|'.join(wild)})(?:/.*)?", re.DOTALL) if wild else None

    def matches(path: str) -> bool:
        if expression and expression.fullmatch(path):
            return True
        while path and literal:
            if path in literal:
                return True
            path = path.rpartition("/")[0]
        return False

    return matches


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    return _compiled(tuple(patterns))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")
