"""After a trial, finds what became of each file that it used or wrote. The client decides what that means."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter

from ...hashing import Hasher
from ...portable import globs, literals, trees
from ...portable.places import Places, is_litter, is_outside
from ...portable.watching import Folder, SourcesJob, Touch
from . import crowds
from .hook import sitecustomize as hook
from .notes import Notes, Sighting, Stamp, as_stamp
from .texts import Texts

_MAX_HASHED_OUTPUT, _ALL_HASHED_OUTPUTS = 32 << 20, 256 << 20
_LEFTOVERS_OF_A_CROWD = 3  # enough to tell that another trial filled the folder
_COMPILED = re.compile(r"\.(so|dylib|pyd)(\.\d+)*$")
_CHECKPOINT_ENDINGS = (".pt", ".pth", ".ckpt", ".safetensors")


def _stamp_of(path: str) -> Stamp | None:
    return as_stamp(hook.stamp(path))


def _head(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(8000)
    except OSError:
        return b""


class _Story:
    """What the hook and the file system tell of one file."""

    def __init__(self, path: str, sightings: list[Sighting], start: int, declared_stamp: str | None) -> None:
        self.path = path
        self.now = _stamp_of(path)
        self.uses = {each.use for each in sightings}
        self.reads = [each for each in sightings if each.use in ("read", "loaded")]
        self.was_written_first = not sightings or sightings[0].use == "wrote"
        self.is_new = self.now is not None and self.now.changed >= start
        self.as_found = sightings[0].stamp if sightings else None  # None if it was absent, or is not known
        if self.as_found is None or self.as_found.changed >= start:
            self.as_found = as_stamp(declared_stamp or "")
        self.is_declared = declared_stamp is not None

    @property
    def changed(self) -> bool:
        if self.as_found:
            return not self.as_found.has_content_of(self.now)
        return self.is_new or "wrote" in self.uses

    @property
    def use(self) -> str:
        for use in ("loaded", "read"):
            if use in self.uses:
                return use
        return "named" if "started" in self.uses or self.is_declared else ""

    def _stamps_read(self) -> list[Stamp]:
        """An empty file, such as a lock, feeds nobody."""
        return [each.stamp for each in self.reads if each.stamp and each.stamp.size]

    @property
    def read_as_found(self) -> bool:
        return any(stamp.has_content_of(self.as_found) for stamp in self._stamps_read())

    @property
    def read_back(self) -> bool:
        return self.changed and not all(stamp.has_content_of(self.as_found) for stamp in self._stamps_read())

    @property
    def modified(self) -> float:
        return self.as_found.modified / 1e9 if self.as_found else 0


class Survey:
    """`start` is when the trial began, by the file system's clock. `stamps` are the declared files' then."""

    def __init__(
        self, job: SourcesJob, places: Places, hasher: Hasher, start: int, stamps: dict[str, str]
    ) -> None:
        self.job, self.places, self.hasher, self.start, self.stamps = job, places, hasher, start, stamps
        self.touches: dict[str, Touch] = {}
        self.folders: list[Folder] = []
        self.texts = Texts(hasher)
        self.written: dict[str, str] = {}
        self.variables = set(job["variables"])
        self._sightings: dict[str, list[Sighting]] = {key: [] for key in job["declared"]}
        self._paths: dict[str, str] = {}
        self._crowded: list[str] = []
        self._leftovers_told: Counter[str] = Counter()
        self._hashed = 0
        self._is_output = globs.matcher(job["outputs"])
        self._is_data = globs.matcher(map(globs.escape, job["data"]))
        self._was_written = globs.matcher(job["written"])

    def key(self, path: str) -> str:
        key = self.places.key(path)
        if not is_outside(key):
            return key
        # The project may be reached by another path, or its original from a copy.
        origin = Places(self.job["origin"] or self.places.root, self.places.package)
        for places in (self.places, origin):
            key = places.key(os.path.realpath(path))
            if not is_outside(key):
                return key
        return origin.key(path)

    def _path(self, key: str) -> str:
        return self._paths.get(key) or self.places.locate(key)

    def _story(self, key: str) -> _Story:
        return _Story(self._path(key), self._sightings[key], self.start, self.stamps.get(key))

    def look(self, notes: Notes) -> None:
        for path, sightings in notes.sightings.items():
            key = self.key(path)
            if self.places.may_count(key):
                self._paths[key] = path
                self._sightings.setdefault(key, []).extend(sightings)
        self._find_crowds(notes)
        if self.job["resets_path"] and not notes.was_watching:
            self._assume_all_code()
        self._find_unseen_writes(notes.was_watching)
        self._group_many_writes()
        queue = list(self._sightings)
        for key in queue:
            story = self._story(key)
            touch = self._touch(key, story) if self._is_worth_telling(key, story) else None
            if touch:
                self.touches[key] = touch
                queue += filter(self._take_as_named, self._named_by(touch))

    def _take_as_named(self, key: str) -> bool:
        """Returns whether it is new."""
        if key in self._sightings:
            return False
        self._sightings[key] = [Sighting("started", _stamp_of(self._path(key)), "")]
        return True

    def _find_crowds(self, notes: Notes) -> None:
        """No one process need have read many files of a folder for all of them together to have."""
        crowd = hook.Crowd(self.places.root)
        found = list(notes.crowded)
        for key, path in self._paths.items():
            first = self._sightings[key][0]
            if first.use == "read" and first.stamp and first.stamp.changed < self.start:
                found.append(crowd.add(path))
        keys = {self.key(path) for path in found if path}
        for key in sorted(keys):
            is_inner = any(key.startswith(other + "/") for other in keys)
            if key and not is_inner and not is_outside(key) and self.places.may_count(key):
                self._crowded.append(key)
                self._sum_up(key)

    def _sum_up(self, key: str) -> None:
        if not self._is_data(key):
            listing = crowds.list_folder(key, self._path(key), self.start)
            self.folders.append(crowds.sum_up(listing, self.job, self.places.root, self.hasher))
            for new in listing.new:
                self._sightings.setdefault(new, [])

    def _assume_all_code(self) -> None:
        for folder in self.job["if_unwatched"]:
            for key in map(self.key, trees.walk(self.places.locate(folder).rstrip("/"))):
                is_source = key.endswith(".py") or (literals.is_config(key) and not key.startswith("claims/"))
                if is_source and self.places.may_count(key) and not self._was_written(key):
                    self._take_as_named(key)

    def _matches(self, patterns: list[str]) -> list[str]:
        root = globs.escape(self.places.root)
        return [path for pattern in patterns for path in glob.glob(f"{root}/{pattern}", recursive=True)]

    def _files_a_trial_may_write(self, folder: str, was_watching: bool) -> list[str]:
        key = self.key(folder)
        if self._is_data(key) or not self.places.may_count(key):
            return []
        paths = [path for path in trees.walk(folder) if not is_litter(path[len(folder) :])]
        if was_watching and any(globs.is_within(each, key) for each in self.job["declared"]):
            # A config that appears among others, and that no Python of the trial wrote, is someone's work.
            return [path for path in paths if not literals.is_code(path) and not literals.is_config(path)]
        return paths

    def _find_unseen_writes(self, was_watching: bool) -> None:
        """A shell or C code raises no audit event, but the sources mostly name what it writes."""
        paths = self._matches(self.job["names"])
        for folder in filter(os.path.isdir, self._matches(self.job["folders"])):
            paths += self._files_a_trial_may_write(folder, was_watching)
        for path in paths:
            stamp = _stamp_of(path)
            if stamp and stamp.changed >= self.start and self.places.may_count(self.key(path)):
                self._sightings.setdefault(self.key(path), [])

    def _is_only_output(self, key: str) -> bool:
        story = self._story(key)
        return story.is_new and story.was_written_first and not story.is_declared and not is_outside(key)

    def _group_many_writes(self) -> None:
        for pattern, keys in trees.patterns_for(filter(self._is_only_output, self._sightings)).items():
            if len(keys) > 1 and not self._would_hide_a_source(pattern):
                self.written[pattern] = ""
                for key in keys:
                    del self._sightings[key]

    def _would_hide_a_source(self, pattern: str) -> bool:
        """Whether a file that is older than every trial of the probe matches it too."""
        for path in self._matches([pattern]):
            stamp = _stamp_of(path)
            if stamp and stamp.changed / 1e9 < self.job["since"] and not self._was_written(self.key(path)):
                return True
        return False

    def _is_as_declared(self, key: str) -> bool:
        declared = self.job["declared"].get(key)
        return declared is not None and trees.file_digest(self._path(key), self.hasher) == declared["digest"]

    def _is_worth_telling(self, key: str, story: _Story) -> bool:
        if story.changed:
            return bool(story.now or story.as_found)  # not if it was made, used and removed
        if not story.use or not story.as_found:
            return False
        is_recent = story.modified >= self.job["since"]
        may_be_left_over = story.use == "read" and (is_recent or self._was_written(key))
        if story.is_declared:
            was_opened_in_folder = self.job["declared"][key]["found"] == "in folder" and story.use != "named"
            return may_be_left_over or was_opened_in_folder or not self._is_as_declared(key)
        crowd = next((folder for folder in self._crowded if globs.is_within(key, folder)), "")
        if crowd and story.use != "loaded" and not literals.is_code(key):
            self._leftovers_told[crowd] += may_be_left_over
            return may_be_left_over and self._leftovers_told[crowd] <= _LEFTOVERS_OF_A_CROWD
        return may_be_left_over or not (self._is_data(key) or self._is_output(key))

    def _touch(self, key: str, story: _Story) -> Touch | None:
        head = _head(story.path)
        is_code = literals.is_code(key, head) or bool(_COMPILED.search(key))
        if is_outside(key) and not (is_code or story.is_declared or story.changed):
            return None
        copies = [each.copy for each in story.reads if each.copy]
        if not story.changed and self._is_as_declared(key):
            copies = []
        return Touch(
            path=key,
            use=story.use,
            declared=self.job["declared"].get(key),
            seen=list(dict.fromkeys(self.texts.add(key, copy) for copy in copies)),
            digest=self._digest(key, story, is_code),
            huge=self._is_huge(key, story),
            read_as_found=story.read_as_found,
            read_back=story.read_back,
            wrote="wrote" in story.uses and story.changed,
            changed=story.changed,
            modified=story.modified,
            is_text=b"\0" not in head and not key.endswith(_CHECKPOINT_ENDINGS),
            is_code=is_code,
        )

    def _is_huge(self, key: str, story: _Story) -> bool:
        if story.changed or story.is_declared or self.job["host"] or self._was_written(key):
            return False
        return story.now is not None and story.now.size > trees.HUGE_FILE

    def _digest(self, key: str, story: _Story, is_code: bool) -> str:
        if story.now is None:
            return ""
        if self._is_huge(key, story):
            return trees.tree_digest(story.path, [story.path], "listing", self.hasher)
        if is_code or not story.changed:
            return self.texts.add(key, story.path)
        self._hashed += story.now.size
        if story.now.size > _MAX_HASHED_OUTPUT or self._hashed > _ALL_HASHED_OUTPUTS:
            return ""
        if story.was_written_first and not story.is_declared:
            return trees.file_digest(story.path, self.hasher)
        return self.texts.add(key, story.path)

    def _named_by(self, touch: Touch) -> list[str]:
        """The project files that the literals of a source name, which only running revealed."""
        key = touch["path"]
        was_searched = touch["declared"] and touch["declared"]["found"] != "in folder"
        if was_searched or touch["changed"] or not (touch["is_code"] or literals.is_config(key)):
            return []
        if is_outside(key) or self._is_data(key) or self._was_written(key):
            return []
        content = literals.read_source(self._path(key))
        texts = literals.literals_in(key, content).texts
        self.variables |= literals.variables_in(key, content, texts)
        if not touch["is_code"]:
            texts = list(filter(literals.looks_like_a_path, texts))
        bases = (self.places.root, os.path.dirname(self._path(key)))
        paths = [os.path.normpath(os.path.join(base, text)) for text in texts for base in bases]
        keys = dict.fromkeys(self.key(path) for path in paths if os.path.isfile(path))
        named = [each for each in keys if not is_outside(each) and self.places.may_count(each)]
        return named if len(named) <= trees.MANY_FILES else []
