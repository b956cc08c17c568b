"""Notes what a computation saw of the file system, so that a cache can tell when to do it again."""

import os
import stat
from collections.abc import Callable, Iterable

from ara_cli.hashing import hash_bytes, signature, tree_files, tree_signature


def _kind(path: str) -> str:
    try:
        mode = os.stat(path).st_mode
    except (OSError, ValueError):
        return ""
    return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else ""


def _matches(pattern: str) -> str:
    import glob

    files = {file for match in glob.glob(pattern, recursive=True) for file in tree_files(match)}
    return "\0".join(sorted(file for file in files if os.path.isfile(file)))


# A question is one of these letters followed by a path.
_ANSWERS: dict[str, Callable[[str], str]] = {"c": signature, "t": tree_signature, "k": _kind, "g": _matches}


class Watch:
    """One look at the file system. Each question is answered once, before the file concerned is read."""

    def __init__(self) -> None:
        self._answers: dict[str, str] = {}
        self.asked: set[str] = set()

    def _answer(self, question: str) -> str:
        answer = self._answers.get(question)
        if answer is None:
            answer = self._answers[question] = _ANSWERS[question[0]](question[1:])
        return answer

    def _ask(self, question: str) -> str:
        self.asked.add(question)
        return self._answer(question)

    def will_read(self, path: str) -> None:
        self._ask("c" + path)

    def will_read_tree(self, path: str) -> None:
        self._ask("t" + path)

    def kind(self, path: str) -> str:
        """'file', 'folder' or ''."""
        return self._ask("k" + path)

    def glob(self, pattern: str) -> list[str]:
        """The files that match, and those below the folders that match."""
        return [path for path in self._ask("g" + pattern).split("\0") if path]

    def digest(self, questions: Iterable[str]) -> str:
        return hash_bytes(os.fsencode("\n".join(map(self._answer, questions))))
