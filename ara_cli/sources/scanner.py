"""Reads and measures the files of one project, each once, however many claims and arms use it."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ara_cli.hashing import Hasher
from ara_cli.model.version import MODULES, Kind, Source
from ara_cli.portable import globs, trees
from ara_cli.portable.literals import Literals, is_code, literals_in, notebook_as_python, read_source
from ara_cli.portable.places import is_outside
from ara_cli.sources import journal
from ara_cli.sources.checkout import Checkout
from ara_cli.sources.imports import imported_names
from ara_cli.sources.meaning import may_have_meaning, meaning_of
from ara_cli.watch import Watch

Value = TypeVar("Value")

# A cached status looks at each file of a listing up to this size. Of a larger one it looks only at the
# folders, which show a file that is added, removed or replaced.
_WATCHED_ONE_BY_ONE = 20_000


class Scanner:
    """Every look at the disk goes through the watch, since the cache depends on it."""

    def __init__(self, root: str, watch: Watch, hasher: Hasher) -> None:
        self.root, self.watch, self.hasher = root, watch, hasher
        self.checkout = Checkout(root, watch)
        self._of_file: dict[tuple[str, str], Any] = {}
        self._meanings: dict[tuple[str, str], str] = {}
        self._recorded: set[tuple[str, str]] = set()

    def _once(self, what: str, path: str, compute: Callable[[], Value]) -> Value:
        self.watch.will_read(path)
        if (what, path) not in self._of_file:
            self._of_file[what, path] = compute()
        value: Value = self._of_file[what, path]
        return value

    def hash(self, path: str) -> str:
        """As format 1 did."""
        return self._once("hash", path, lambda: self.hasher.source(path))

    def digest(self, path: str) -> str:
        return self._once("digest", path, lambda: trees.file_digest(path, self.hasher))

    def text(self, path: str) -> bytes:
        return self._once("text", path, lambda: read_source(path))

    def python(self, path: str) -> bytes:
        if path.endswith(".ipynb"):
            return self._once("python", path, lambda: notebook_as_python(self.text(path)))
        return self.text(path)

    def imports(self, path: str) -> list[str]:
        return self._once("imports", path, lambda: imported_names(self.python(path)))

    def literals(self, path: str) -> Literals:
        return self._once("literals", path, lambda: literals_in(path, self.text(path)))

    def learn(self, source: Source) -> None:
        """A file whose bytes match a recorded source needs no parsing."""
        if source.kind == "file" and source.meaning:
            self._meanings[source.path, source.digest] = source.meaning
            self._recorded.add((source.path, source.digest))

    def is_recorded(self, key: str, path: str) -> bool:
        return (key, self.digest(path)) in self._recorded

    def meaning(self, key: str, path: str) -> str:
        digest = self.digest(path)
        if not digest or not may_have_meaning(key):
            return ""
        if (key, digest) not in self._meanings:
            content = self.text(path)
            is_too_large = not content and self._size(path) > 0
            self._meanings[key, digest] = "" if is_too_large else meaning_of(key, content)
        return self._meanings[key, digest]

    def _size(self, path: str) -> int:
        return self._once("size", path, lambda: os.path.getsize(path))

    def is_huge(self, path: str) -> bool:
        return self._size(path) > trees.HUGE_FILE

    def files(self, path: str, kind: Kind) -> list[str]:
        """Of a folder that is one source."""

        def find() -> list[str]:
            if kind != "listing":
                self.watch.will_read_tree(path)
            found = list(trees.walk(path, self.watch.will_read if kind == "listing" else lambda folder: None))
            if len(found) <= _WATCHED_ONE_BY_ONE:
                self.watch.will_read_tree(path)
            return found

        return self.watch.shared(("files", path, kind), find)

    def tree(self, key: str, path: str, kind: Kind, without: Sequence[str] = ()) -> str:
        """Empty if it is absent."""

        def compute() -> str:
            if not self.watch.kind(path):
                return ""
            files = trees.files_of(path, key, without, self.files(path, kind))
            return trees.tree_digest(path, files, kind, self.hasher)

        return self.watch.shared(("tree", key, path, kind, *without), compute)

    def is_private(self, key: str) -> bool:
        """Whether only this checkout can tell that it has changed."""
        if self.checkout.is_private(key):
            return True
        written = journal.written_here(self.checkout)
        if self.watch.kind(f"{self.root}/{key}") == "folder":
            return any(globs.is_within(path, key) for path in written)
        return globs.matcher(written)(key)

    def is_kept(self, source: Source) -> bool:
        """Whether evidence may hold a copy: of code, and of other files only if git tracks them."""
        if source.kind != "file" or is_outside(source.path) or self.checkout.ignores(source.path):
            return False
        if source.found in MODULES or self.checkout.tracks(source.path):
            return True
        return is_code(source.path, self.text(f"{self.root}/{source.path}"))
