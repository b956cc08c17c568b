"""Which files a name, or the text of one source, refers to."""

import os
import posixpath
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from ara_cli.portable.literals import file_like_literals, is_code, is_config, looks_like_a_path
from ara_cli.portable.places import Places, is_outside
from ara_cli.portable.trees import MANY_FILES
from ara_cli.sources import modules, words
from ara_cli.sources.imports import guessed_names
from ara_cli.sources.modules import Imported
from ara_cli.sources.scanner import Scanner

Folders = tuple[str, ...]
Value = TypeVar("Value")


def unique(*groups: Iterable[str]) -> Folders:
    return tuple(dict.fromkeys(name for group in groups for name in group))


class References:
    """Its answers are keys, and are shared between all claims and arms.

    `is_no_news` tells the files that need not be found again. Given that, a Python file whose bytes a record
    has is parsed only if a quick guess finds another.
    """

    def __init__(self, scanner: Scanner, places: Places, is_no_news: Callable[[str], bool] | None) -> None:
        self.scanner, self.watch, self.places = scanner, scanner.watch, places
        self._is_no_news = is_no_news

    def _shared(self, compute: Callable[[], Value], *question: object) -> Value:
        return self.watch.shared((*question, *self.places.package), compute)

    def keys(self, names: Iterable[str], bases: Folders) -> list[str]:
        """What those names would be called, from each of those folders."""
        keys = []
        for name in dict.fromkeys(names):
            if not name or len(name) > 1000 or "\n" in name:
                continue
            if name.startswith("~/"):
                name = os.path.expanduser(name)
            for base in bases:
                path = name if name.startswith("/") else f"{self.places.locate(base)}/{name}"
                keys.append(self.places.key(posixpath.normpath("/" + path.lstrip("/"))))
        return list(dict.fromkeys(keys))

    def existing(self, names: Iterable[str], bases: Folders, kind: str) -> list[str]:
        """The files, or the folders, that those words of a command stand for."""
        found = []
        usable = (name for name in names if words.is_a_name(name))
        for key in self.keys(usable, bases):
            path = self.places.locate(key)
            if not words.has_stand_ins(key):
                found += [key] if self.watch.kind(path) == kind else []
            else:
                matches = self.watch.paths(words.as_glob(path))
                found += [self.places.key(match) for match in matches if self.watch.kind(match) == kind]
        return found

    def names_in_script(self, key: str) -> words.Names:
        def read() -> words.Names:
            text = self.scanner.text(self.places.locate(key)).decode("utf-8-sig", "replace")
            names = words.Names()
            words.read_words(words.shell_words(text), names)
            return names

        return self._shared(read, "script", key)

    def module(self, name: str, roots: Folders, importer: str = "") -> Imported:
        folder = posixpath.dirname(importer) if name.startswith(".") else ""
        resolve = partial(modules.resolve, name, importer, roots, self.places, self.watch)
        return self._shared(resolve, "module", name, folder, roots)

    def _modules(self, names: Iterable[str], importer: str, roots: Folders) -> list[Imported]:
        resolved = (self.module(name, roots, importer) for name in names)
        return list({tuple(each.files): each for each in resolved if each.files}.values())

    def _may_guess(self, key: str) -> bool:
        return self._is_no_news is not None and self.scanner.is_recorded(key, self.places.locate(key))

    def _holds_no_news(self, keys: Iterable[str]) -> bool:
        return self._is_no_news is not None and all(map(self._is_no_news, keys))

    def imported_by(self, key: str, roots: Folders) -> list[Imported]:
        path = self.places.locate(key)

        def guess() -> list[Imported]:
            return self._modules(guessed_names(self.scanner.python(path)), key, roots)

        def parse() -> list[Imported]:
            return self._modules(self.scanner.imports(path), key, roots)

        if self._may_guess(key):
            guessed = self._shared(guess, "guessed imports", key, roots)
            if self._holds_no_news(file for each in guessed for file in each.files):
                return guessed
        return self._shared(parse, "imports", key, roots)

    def _files_called(self, texts: list[str], source: str, bases: Folders) -> list[str]:
        keys = self.keys(texts, unique(bases, [posixpath.dirname(source)])) if texts else []
        inside = (key for key in keys if not is_outside(key) or is_code(key))
        found = [key for key in inside if self.watch.kind(self.places.locate(key)) == "file"]
        return found if len(found) <= MANY_FILES else []  # more is the index of a data set

    def named_by(self, key: str, bases: Folders) -> list[str]:
        """By a whole string literal, or by a value of a config."""
        path = self.places.locate(key)

        def guess() -> list[str]:
            return self._files_called(file_like_literals(self.scanner.python(path)), key, bases)

        def parse() -> list[str]:
            texts = self.scanner.literals(path).texts
            if is_config(key):  # most of its words are keys and numbers
                texts = list(filter(looks_like_a_path, texts))
            return self._files_called(texts, key, bases)

        if key.endswith((".py", ".ipynb")) and self._may_guess(key):
            guessed = self._shared(guess, "guessed literals", key, bases)
            if self._holds_no_news(guessed):
                return guessed
        return self._shared(parse, "literals", key, bases)
