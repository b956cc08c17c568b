"""Notes what a computation saw of the file system, so that a cache can tell when to do it again."""

import os
import stat
from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Any, TypeVar

from ara_cli.hashing import hash_bytes, signature, tree_files, tree_signature
from ara_cli.portable import trees

Value = TypeVar("Value")


def _kind(path: str) -> str:
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return ""
    if stat.S_ISDIR(mode):
        return "folder"
    return "file" if stat.S_ISREG(mode) else ""


def _paths(pattern: str) -> str:
    import glob

    return "\0".join(sorted(glob.glob(pattern, recursive=True)))


def _visible_files(pattern: str) -> str:
    files = {file for match in _paths(pattern).split("\0") if match for file in tree_files(match)}
    return "\0".join(sorted(file for file in files if os.path.isfile(file)))


def _first_files(folder: str) -> str:
    return "\0".join(islice(trees.walk(folder), trees.MANY_FILES + 1))


def _whole_tree(path: str) -> str:
    return trees.signature_of(path, trees.walk(path))


# A question is one of these letters followed by a path.
_ANSWERS: dict[str, Callable[[str], str]] = {
    "c": signature,
    "t": _whole_tree,
    "1": tree_signature,
    "k": _kind,
    "p": _paths,
    "g": _visible_files,
    "f": _first_files,
}


class Watch:
    """One look at the file system. Each question is answered once, before the file concerned is read."""

    def __init__(self, for_a_cache: bool = True) -> None:
        self._for_a_cache = for_a_cache
        self._answers: dict[str, str] = {}
        self._shared: dict[Hashable, tuple[Any, set[str]]] = {}
        self.asked: set[str] = set()

    def _answer(self, question: str) -> str:
        answer = self._answers.get(question)
        if answer is None:
            answer = self._answers[question] = _ANSWERS[question[0]](question[1:])
        return answer

    def answers_to(self, questions: Iterable[str]) -> dict[str, str]:
        return {question: self._answer(question) for question in questions}

    def learn(self, answers: dict[str, str]) -> None:
        """From a fork. An earlier answer stays, since its file may have been read already."""
        self._answers = answers | self._answers

    def _ask(self, question: str) -> str:
        self.asked.add(question)
        return self._answer(question)

    def _note(self, question: str) -> None:
        """A question whose answer only a cache needs."""
        if self._for_a_cache:
            self._ask(question)

    def _ask_for_paths(self, question: str) -> list[str]:
        return [path for path in self._ask(question).split("\0") if path]

    def will_read(self, path: str) -> None:
        """A file's content, or the names in a folder."""
        self._note("c" + path)

    def will_read_tree(self, path: str) -> None:
        self._note("t" + path)

    def will_read_format1_tree(self, path: str) -> None:
        self._note("1" + path)

    def kind(self, path: str) -> str:
        """'file', 'folder' or ''."""
        return self._ask("k" + path)

    def paths(self, pattern: str) -> list[str]:
        """The files and folders that match."""
        return self._ask_for_paths("p" + pattern)

    def glob(self, pattern: str) -> list[str]:
        """The files that match, and those below the folders that match, unless they are hidden."""
        return self._ask_for_paths("g" + pattern)

    def first_files(self, folder: str) -> list[str]:
        """All the files below a folder; or, if it has many, one more than MANY_FILES."""
        return self._ask_for_paths("f" + folder)

    def shared(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Computes once. Whoever asks again is taken to have asked the same questions."""
        if key not in self._shared:
            outer, self.asked = self.asked, set()
            try:
                self._shared[key] = compute(), self.asked
            finally:
                outer |= self.asked
                self.asked = outer
        value: Value = self._shared[key][0]
        self.asked |= self._shared[key][1]
        return value

    def digest(self, questions: Iterable[str]) -> str:
        return hash_bytes(os.fsencode("\n".join(map(self._answer, questions))))
