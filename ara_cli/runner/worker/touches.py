"""After a trial, finds what became of each file that it used or wrote. The client decides what that means."""

from __future__ import annotations

import base64
import glob
import json
import os
import re
import zlib
from collections import Counter

from ...hashing import Hasher
from ...portable import globs, literals, trees
from ...portable.places import Places, is_litter, is_outside
from ...portable.watching import Folder, SourcesJob, Touch
from .hook import sitecustomize as hook
from .notes import Notes, Sighting, Stamp, as_stamp

_MAX_HASHED_OUTPUT, _HASHED_OUTPUTS = 32 << 20, 256 << 20
_MAX_TEXT, _ALL_TEXTS = 1 << 20, 4 << 20  # the second, once compressed
_COMPILED = re.compile(r"\.(so|dylib|pyd)(\.\d+)*$")


def stamp_of(path: str) -> Stamp | None:
    return as_stamp(hook.stamp(path))


def _head(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(8000)
    except OSError:
        return b""


class Survey:
    """`start` is when the trial began, by the file system's clock. `stamps` are the declared files' then."""

    def __init__(
        self, job: SourcesJob, places: Places, hasher: Hasher, start: int, stamps: dict[str, str]
    ) -> None:
        self.job, self.places, self.hasher, self.start, self.stamps = job, places, hasher, start, stamps
        self.touches: dict[str, Touch] = {}
        self.folders: list[Folder] = []
        self.texts: dict[str, str] = {}
        self.written: dict[str, str] = {}
        self.variables = set(job["variables"])
        self._sightings: dict[str, list[Sighting]] = {}
        self._paths: dict[str, str] = {}
        self._hashed = self._carried = 0
        self._is_output = globs.matcher(job["outputs"])
        self._is_data = globs.matcher(map(globs.escape, job["data"]))
        self._was_written = globs.matcher(job["written"])

    def key(self, path: str) -> str:
        key = self.places.key(path)
        if is_outside(key):  # the project may be reached by another path, or its original from a copy
            real = os.path.realpath(path)
            own = Places(self.job["origin"] or self.places.root, self.places.package)
            inside = [each for each in (self.places.key(real), own.key(real)) if not is_outside(each)]
            return inside[0] if inside else own.key(path)
        return key

    def _path(self, key: str) -> str:
        return self._paths.get(key) or self.places.locate(key)

    def _is_new(self, stamp: Stamp | None) -> bool:
        return stamp is not None and stamp.changed >= self.start

    def look(self, notes: Notes) -> None:
        for path, sightings in notes.sightings.items():
            key = self.key(path)
            if self.places.may_count(key):
                self._paths[key] = path
                self._sightings.setdefault(key, []).extend(sightings)
        crowded = self._crowded(notes)
        for key in self.job["declared"]:
            self._sightings.setdefault(key, [])
        if self.job["resets_path"] and not notes.was_watching:
            self._assume_all_code()
        self._find_unseen_writes(notes.was_watching)
        listings = {folder: self._list(folder) for folder in crowded}
        self._group_many_writes()
        in_crowded = globs.matcher(map(globs.escape, crowded))
        queue = list(self._sightings)
        for key in queue:
            touch = self._touch(key, in_crowded(key))
            if touch:
                self.touches[key] = touch
                named = [each for each in self._named_by(touch) if each not in self._sightings]
                self._sightings.update(
                    {each: [Sighting("started", stamp_of(self._path(each)), "")] for each in named}
                )
                queue += named
        self.folders = [self._sum_up(folder, *listing) for folder, listing in listings.items()]

    def _crowded(self, notes: Notes) -> list[str]:
        """No one process need have read many files of a folder for all of them together to have."""
        crowd = hook.Crowd(self.places.root)
        found = list(notes.crowded)
        for key, sightings in self._sightings.items():
            if any(each.use == "read" for each in sightings) and not self._is_new(sightings[0].stamp):
                found.append(crowd.add(self._paths[key]))
        keys = {self.key(path) for path in found if path}
        outermost = [key for key in keys if not any(key.startswith(other + "/") for other in keys)]
        usable = [key for key in outermost if key and not is_outside(key) and self.places.may_count(key)]
        return sorted(usable)

    def _assume_all_code(self) -> None:
        for folder in self.job["if_unwatched"]:
            for path in trees.walk(self.places.locate(folder).rstrip("/")):
                key = self.key(path)
                is_source = key.endswith(".py") or (literals.is_config(key) and not key.startswith("claims/"))
                if is_source and self.places.may_count(key) and not self._was_written(key):
                    self._sightings.setdefault(key, [Sighting("started", stamp_of(path), "")])

    def _matches(self, patterns: list[str]) -> list[str]:
        root = globs.escape(self.places.root)
        return [path for pattern in patterns for path in glob.glob(f"{root}/{pattern}")]

    def _find_unseen_writes(self, was_watching: bool) -> None:
        """A shell or C code raises no audit event, but the sources mostly name what it writes."""
        paths = self._matches(self.job["names"])
        for folder in filter(os.path.isdir, self._matches(self.job["folders"])):
            key = self.key(folder)
            if self._is_data(key) or not self.places.may_count(key):
                continue
            # A config that appears among others, and that no Python of the trial wrote, is someone's work.
            holds_sources = was_watching and any(globs.is_within(each, key) for each in self.job["declared"])
            for path in trees.walk(folder):
                is_authored = holds_sources and (literals.is_code(path) or literals.is_config(path))
                if not is_authored and not is_litter(path[len(folder) :]):
                    paths.append(path)
        for path in paths:
            if self._is_new(stamp_of(path)) and self.places.may_count(self.key(path)):
                self._sightings.setdefault(self.key(path), [])

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        """The paths of its files that are older than the trial, and the keys of the others."""
        if self._is_data(folder):
            return [], []
        old, new = [], []
        for path in trees.walk(self._path(folder)):
            try:
                is_new = os.stat(path).st_ctime_ns >= self.start
            except OSError:
                continue
            if is_new:
                new.append(self.key(path))
                self._sightings.setdefault(new[-1], [])
            else:
                old.append(path)
        return old, new

    def _sum_up(self, folder: str, old: list[str], new: list[str]) -> Folder:
        path = self._path(folder)
        earlier = [each for each in self.job["written"] if globs.is_within(each, folder)]
        endings = Counter(map(trees.ending_of, old[:: len(old) // 1000 + 1]))
        without = set(self.job["outputs"])
        for name in (*trees.patterns_for(new), *earlier):
            # The next trial's side file may have another name, but it will have the same ending.
            ending = trees.ending_of(name)
            is_rare = ending and endings[ending] * 10 < sum(endings.values())
            without.add(f"{globs.escape(folder)}/**/*{ending}" if is_rare else name)
        left_over = [name for name in earlier if globs.is_pattern(name) and endings[trees.ending_of(name)]]
        is_ignored = any(globs.is_within(folder, each) for each in self.job["ignored"])
        kind = "listing" if is_ignored else "folder"
        relevant = sorted(
            each for each in without if each.startswith("*") or each.split("/")[0] == folder.split("/")[0]
        )
        files = trees.files_of(path, folder, relevant, old)
        digest = trees.tree_digest(path, files, kind, self.hasher) if files else ""
        return Folder(path=folder, kind=kind, digest=digest, without=relevant, left_over=left_over)

    def _group_many_writes(self) -> None:
        def is_only_output(key: str) -> bool:
            sightings = self._sightings[key]
            if key in self.job["declared"] or is_outside(key) or not self._is_new(stamp_of(self._path(key))):
                return False
            return not sightings or sightings[0].use == "wrote"

        for pattern, keys in trees.patterns_for(filter(is_only_output, self._sightings)).items():
            if len(keys) > 1 and not self._would_hide_a_source(pattern):
                self.written[pattern] = ""
                for key in keys:
                    del self._sightings[key]

    def _would_hide_a_source(self, pattern: str) -> bool:
        """Whether a file that is older than every trial of the probe matches it too."""
        for path in glob.iglob(f"{globs.escape(self.places.root)}/{pattern}", recursive=True):
            stamp = stamp_of(path)
            if stamp and stamp.changed / 1e9 < self.job["since"] and not self._was_written(self.key(path)):
                return True
        return False

    def _touch(self, key: str, is_summed_up: bool) -> Touch | None:
        path, sightings = self._path(key), self._sightings[key]
        now = stamp_of(path)
        uses = {each.use for each in sightings}
        reads = [
            (each.stamp, each.copy) for each in sightings if each.use in ("read", "loaded") and each.stamp
        ]
        first = self._stamp_before(key)
        changed = not first.has_content_of(now) if first else self._is_new(now) or "wrote" in uses
        as_found = [stamp for stamp, _ in reads if stamp.has_content_of(first) and stamp.size]
        use = _strongest(uses, key in self.job["declared"])
        if not changed and not self._is_worth_telling(key, use, first, is_summed_up):
            return None
        if changed and now is None and first is None:  # made, used and removed
            return None
        head = _head(path)
        is_code = literals.is_code(key, head) or bool(_COMPILED.search(key))
        if is_outside(key) and not is_code and key not in self.job["declared"] and not changed:
            return None
        huge = not changed and now is not None and now.size > trees.HUGE_FILE and self._may_be_ignored(key)
        seen = [
            self._carry(key, copy) for _, copy in reads if copy and not self._is_declared_as_is(key, changed)
        ]
        return Touch(
            path=key,
            use=use,
            declared=self.job["declared"].get(key),
            seen=list(dict.fromkeys(seen)),
            digest=self._digest(
                key, now, changed, huge, is_source=is_code or (bool(use) and "wrote" not in uses)
            ),
            huge=huge,
            read_as_found=bool(as_found),
            read_back=changed and any(stamp.size and not stamp.has_content_of(first) for stamp, _ in reads),
            wrote="wrote" in uses and changed,
            changed=changed,
            modified=first.modified / 1e9 if first else 0,
            is_text=b"\0" not in head and not key.endswith((".pt", ".pth", ".ckpt", ".safetensors")),
            is_code=is_code,
        )

    def _stamp_before(self, key: str) -> Stamp | None:
        """As the trial found it, if that is known."""
        sightings = self._sightings[key]
        if sightings and sightings[0].stamp and not self._is_new(sightings[0].stamp):
            return sightings[0].stamp
        if key in self.stamps:
            return as_stamp(self.stamps[key])
        return None

    def _is_declared_as_is(self, key: str, changed: bool) -> bool:
        declared = self.job["declared"].get(key)
        return bool(declared and not changed and self.hasher.source(self._path(key)) == declared["digest"])

    def _is_worth_telling(self, key: str, use: str, stamp: Stamp | None, is_summed_up: bool) -> bool:
        """Of a file that did not change."""
        if not use or stamp is None:
            return False
        may_be_left_over = use == "read" and (
            self._was_written(key) or stamp.modified / 1e9 >= self.job["since"]
        )
        declared = self.job["declared"].get(key)
        if declared:
            is_as_declared = trees.file_digest(self._path(key), self.hasher) == declared["digest"]
            was_opened_in_folder = declared["found"] == "in folder" and use != "named"
            return may_be_left_over or was_opened_in_folder or not is_as_declared
        if self._is_data(key) or self._is_output(key):
            return may_be_left_over
        return use == "loaded" or not is_summed_up or literals.is_code(key) or self._was_written(key)

    def _may_be_ignored(self, key: str) -> bool:
        return not self.job["host"] and not self._was_written(key)

    def _digest(self, key: str, now: Stamp | None, changed: bool, huge: bool, is_source: bool) -> str:
        path = self._path(key)
        if now is None:
            return ""
        if huge:
            return trees.tree_digest(path, [path], "listing", self.hasher)
        if changed and not key.endswith(".ipynb"):
            self._hashed += now.size
            if now.size > _MAX_HASHED_OUTPUT or (self._hashed > _HASHED_OUTPUTS and not is_source):
                return ""
        if is_source or (self._sightings[key][:1] and self._sightings[key][0].use != "wrote"):
            return self._carry(key, path)
        return trees.file_digest(path, self.hasher)

    def _carry(self, key: str, path: str) -> str:
        """Returns its digest."""
        digest = trees.file_digest(path, self.hasher)
        if not digest or digest in self.texts or self._carried > _ALL_TEXTS:
            return digest
        if os.path.getsize(path) > _MAX_TEXT and not key.endswith(".ipynb"):
            return digest
        content = literals.read_source(path)
        if key.endswith(".ipynb") and len(content) > _MAX_TEXT:
            content = json.dumps({"cells": literals.code_cells(content)}).encode()
        if b"\0" not in content[:8000]:
            self.texts[digest] = base64.b64encode(zlib.compress(content, 1)).decode()
            self._carried += len(self.texts[digest])
        return digest

    def _named_by(self, touch: Touch) -> list[str]:
        """The project files that the literals of a source name, which only running revealed."""
        key = touch["path"]
        is_scanned = touch["declared"] and touch["declared"]["found"] != "in folder"
        if is_scanned or touch["changed"] or not (touch["is_code"] or literals.is_config(key)):
            return []
        if is_outside(key) or self._is_data(key) or self._was_written(key):
            return []
        content = literals.read_source(self._path(key))
        found = literals.literals_in(key, content)
        self.variables |= literals.variables_in(key, content, found.texts)
        texts = [text for text in found.texts if touch["is_code"] or literals.looks_like_a_path(text)]
        bases = (self.places.root, os.path.dirname(self._path(key)))
        paths = [os.path.normpath(os.path.join(base, text)) for text in texts for base in bases]
        keys = dict.fromkeys(self.key(path) for path in paths if os.path.isfile(path))
        named = [each for each in keys if not is_outside(each) and self.places.may_count(each)]
        return named if len(named) <= trees.MANY_FILES else []


def _strongest(uses: set[str], is_declared: bool) -> str:
    for use in ("loaded", "read"):
        if use in uses:
            return use
    return "named" if "started" in uses or is_declared else ""
