"""Reads what the hook wrote in the processes of one trial."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from ...portable.watching import Crash
from .hook.sitecustomize import END_OF_NOTE

_USES = ("read", "loaded", "started", "wrote")


class Stamp(NamedTuple):
    size: int
    modified: int
    changed: int

    def has_content_of(self, other: Stamp | None) -> bool:
        return other is not None and (self.size, self.modified) == (other.size, other.modified)


def as_stamp(text: str) -> Stamp | None:
    return Stamp(*map(int, text.split())) if text else None


class Sighting(NamedTuple):
    use: str
    stamp: Stamp | None  # just before
    copy: str  # the path of a copy of it, if one was made


class Notes:
    def __init__(self, path: str) -> None:
        self.sightings: dict[str, list[Sighting]] = {}
        self.crowded: list[str] = []
        self.crashes: list[Crash] = []
        self.facts: dict[str, str] = {}
        self.libraries: dict[str, str] = {}
        self.was_watching = False
        self._installed: dict[str, dict[str, str]] = {}
        try:
            with open(path, "rb") as file:
                notes = file.read().split(END_OF_NOTE)[:-1]
        except FileNotFoundError:
            return
        for note in dict.fromkeys(notes):
            try:
                self._take(*os.fsdecode(note).split("\0"))
            except (TypeError, ValueError, IndexError):  # cut short by a kill or a full disk
                continue

    def _take(self, kind: str, *fields: str) -> None:
        if kind in _USES:
            path, stamp, copy = fields
            self.sightings.setdefault(path, []).append(Sighting(kind, as_stamp(stamp), copy))
        elif kind == "crowded":
            self.crowded.append(fields[0])
        elif kind == "crash":
            script, is_outermost, in_own_code, code, message = fields
            self.crashes.append(Crash(script, is_outermost == "True", in_own_code == "True", code, message))
        elif kind == "library":
            name, version, file = fields
            version = version or self._distributions(file).get(name.lower(), "")
            if version:
                self.libraries[name] = version
        elif kind == "watching":
            self.was_watching = True
        elif kind in ("python", "threads"):
            self.facts[kind] = fields[0]

    def _distributions(self, file: str) -> dict[str, str]:
        """For a library that has no __version__."""
        folder = file[: file.rindex("-packages/")] + "-packages"
        if folder not in self._installed:
            names = os.listdir(folder) if os.path.isdir(folder) else []
            matches = (re.fullmatch(r"(.+?)-(.+)\.dist-info", name) for name in names)
            self._installed[folder] = {match[1].lower(): match[2] for match in matches if match}
        return self._installed[folder]
