"""Decides, as a trial is filed, which of the files that it touched are sources, and which it wrote."""

import base64
import contextlib
import os
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from ara_cli.hashing import Hasher
from ara_cli.model.version import Found, Kind, Leftover, Source, Traffic
from ara_cli.portable import globs
from ara_cli.portable.literals import is_config
from ara_cli.portable.places import Places, is_outside
from ara_cli.portable.watching import Folder, Touch, Used
from ara_cli.sources import journal
from ara_cli.sources.meaning import may_have_meaning, meaning_of
from ara_cli.sources.scanner import Scanner
from ara_cli.watch import Watch

Role = Literal["source", "written", "edited", "nothing"]

_meanings: dict[tuple[str, str], str] = {}  # by key and digest: the trials of a run mostly use the same files


@dataclass
class Use:
    sources: list[Source] = field(default_factory=list)
    traffic: Traffic = field(default_factory=Traffic)
    cause: str = ""  # why the trial is void, if a source changed while it ran
    to_keep: dict[str, str] = field(default_factory=dict)  # paths by digest, for the code store


class _Filing:
    def __init__(self, root: str, used: Used) -> None:
        self.used = used
        self.scanner = Scanner(root, Watch(for_a_cache=False), Hasher())
        self.checkout = self.scanner.checkout
        self.places = Places(root)
        self.is_output = globs.matcher(used["job_outputs"])
        self.was_written = globs.matcher(used["job_written"])
        self.is_data = globs.matcher(map(globs.escape, used["data"]))

    def text(self, key: str, digest: str) -> bytes | None:
        if digest in self.used["texts"]:
            return zlib.decompress(base64.b64decode(self.used["texts"][digest]))
        path = self.places.locate(key)
        if digest and self.scanner.digest(path) == digest:
            return self.scanner.text(path) or None
        return None

    def meaning(self, touch: Touch, digest: str) -> str:
        if touch["declared"] and touch["declared"]["digest"] == digest:
            return touch["declared"]["meaning"]
        key = touch["path"]
        if (key, digest) not in _meanings:
            text = self.text(key, digest) if may_have_meaning(key) else None
            if text is None:
                return ""
            _meanings[key, digest] = meaning_of(key, text)
        return _meanings[key, digest]

    def digest_as_used(self, touch: Touch) -> str:
        """Empty if it changed and no copy tells what it was."""
        if touch["seen"]:
            return touch["seen"][0]
        if touch["changed"] and touch["declared"]:
            return touch["declared"]["digest"]
        return "" if touch["changed"] and touch["read_as_found"] else touch["digest"]

    def kept_its_meaning(self, touch: Touch) -> bool:
        digests = {self.digest_as_used(touch), *touch["seen"], touch["digest"]}
        if touch["declared"] and (touch["changed"] or touch["is_code"]):
            digests.add(touch["declared"]["digest"])
        if "" in digests:
            return False
        return len(digests) == 1 or len({self.meaning(touch, digest) or digest for digest in digests}) == 1

    def role(self, touch: Touch) -> Role:
        key = touch["path"]
        is_expected_output = not touch["declared"] and (self.is_output(key) or self.was_written(key))
        if not touch["changed"]:
            if touch["declared"] and not self.kept_its_meaning(touch):
                return "edited"
            is_covered = self.is_output(key) or (self.is_data(key) and not self.was_written(key))
            return "nothing" if is_covered and not touch["declared"] else "source"
        if is_expected_output or not touch["use"]:
            return "written"
        if touch["wrote"]:
            return self._role_of_own_write(touch)
        return self._role_of_unseen_write(touch)

    def _role_of_own_write(self, touch: Touch) -> Role:
        is_declared_code = touch["is_code"] and touch["declared"] is not None
        was_a_source = touch["read_as_found"] or (is_declared_code and touch["read_back"])
        if was_a_source and self.kept_its_meaning(touch):  # a notebook run in place, or a config saved again
            return "source"
        if touch["is_code"] and touch["read_as_found"]:
            return "edited"
        return "written"

    def _role_of_unseen_write(self, touch: Touch) -> Role:
        """Either someone edited it, or the trial wrote it through a shell or C code."""
        key, declared = touch["path"], touch["declared"]
        if not declared and not touch["read_as_found"]:
            return self._role_of_late_arrival(touch)
        if self.kept_its_meaning(touch):
            return "source"
        was_read = touch["read_as_found"] or touch["read_back"]
        if touch["is_code"] or (touch["is_text"] and was_read):
            return "edited"
        if declared and declared["found"] == "input":
            return "edited"
        if touch["read_as_found"]:
            return "written"
        is_tracked = self.checkout.tracks(key)
        if declared and declared["found"] == "entry" and touch["is_text"] and (is_tracked or is_config(key)):
            return "edited"
        # Nothing tells which it was. As a source it is stale, and `outputs` mends that with no rerun.
        return "source" if is_tracked else "written"

    def _role_of_late_arrival(self, touch: Touch) -> Role:
        """It changed during the trial, but before the trial first used it."""
        key = touch["path"]
        if is_outside(key) or not touch["digest"]:
            return "written"
        is_read_config = touch["read_back"] and is_config(key)
        if not (touch["is_code"] or is_read_config or self.checkout.tracks(key)):
            return "written"
        return "source" if self.kept_its_meaning(touch) else "edited"

    def place(self, key: str) -> str:
        if self.used["package"] and globs.is_within(key, self.used["package"][0]):
            return ""
        if is_outside(key) and self.used["host"]:
            return "@" + self.used["host"]
        return self.used["checkout"] if self.scanner.is_private(key) else ""

    def source(self, touch: Touch) -> Source | None:
        key, declared = touch["path"], touch["declared"]
        digest = self.digest_as_used(touch)
        found: Found = "loaded" if touch["use"] == "loaded" else "opened"
        if declared is None:
            if touch["huge"]:
                return Source(key, digest, found, "listing", place=self.used["checkout"])
            return Source(key, digest, found, meaning=self.meaning(touch, digest), place=self.place(key))
        if declared["found"] != "in folder":
            if digest == declared["digest"]:
                return None  # the run has it
            found = cast(Found, declared["found"])
        elif touch["use"] == "named":
            found = "in folder"
        return Source(key, digest, found, meaning=self.meaning(touch, digest), place=declared["place"])

    def folder(self, folder: Folder) -> Source:
        key, kind, without = folder["path"], cast(Kind, folder["kind"]), tuple(folder["without"])
        if kind != "data":
            place = self.place(key)
            if kind == "listing":
                place = "@" + self.used["host"] if self.used["host"] else self.used["checkout"]
            return Source(key, folder["digest"], "opened", kind, place=place, without=without)
        if self.used["host"]:
            return Source(key, folder["digest"], "data", kind, place="@" + self.used["host"], without=without)
        is_partial = self.checkout.ignores_part_of(key)
        return Source(key, folder["digest"], "data", kind, without=without, partly_ignored=is_partial)

    def leftover(self, touch: Touch, role: Role) -> Leftover | None:
        key = touch["path"]
        if not touch["read_as_found"] or (touch["is_code"] and not self.was_written(key)):
            return None
        is_recent = touch["modified"] >= self.used["since"]
        if role != "written" and not is_recent and not self.was_written(key):
            return None
        # People edit and check out these while trials run, so their time does not tell who wrote them.
        is_authored = touch["is_text"] or self.checkout.tracks(key)
        has_known_writer = globs.matcher(journal.written_here(self.checkout))(key)
        digest = "" if touch["huge"] else self.digest_as_used(touch)
        return Leftover(digest, 0 if is_authored or has_known_writer else touch["modified"])

    def use(self) -> Use:
        used = self.used
        traffic = Traffic(used["folder"], used["start"], used["end"], dict(used["written"]))
        sources = [self.folder(folder) for folder in used["folders"] if folder["digest"]]
        edited = []
        for touch in used["touches"]:
            key, role = touch["path"], self.role(touch)
            if is_outside(key) and role == "written" and not (touch["read_as_found"] or touch["read_back"]):
                continue
            if leftover := self.leftover(touch, role):
                traffic.leftovers[key] = leftover
            if touch["read_back"] and not touch["is_code"]:
                traffic.read_back.append(key)
            if role == "written":
                traffic.written[key] = touch["digest"]
            elif role == "edited":
                edited.append(key)
            elif role == "source" and (source := self.source(touch)):
                sources.append(source)
        return Use(sorted(sources, key=lambda source: source.path), traffic, _cause(edited))


def _cause(edited: list[str]) -> str:
    if not edited:
        return ""
    names = ", ".join(sorted(edited)[:3])
    return f"source changed: {names}, during the run (if the probe writes it, add it to probe.outputs)"


@contextlib.contextmanager
def filed(root: str, claim: str, trial: str, used: Any) -> Iterator[Use]:
    """`used` is what the worker observed, or None. The paths in `to_keep` last as long as the context."""
    if not used:
        yield Use()
        return
    filing = _Filing(root, used)
    use = filing.use()
    kept = [
        source for source in use.sources if source.digest in used["texts"] and filing.scanner.is_kept(source)
    ]
    with tempfile.TemporaryDirectory() if kept else contextlib.nullcontext("") as folder:
        for number, source in enumerate(kept):
            use.to_keep[source.digest] = path = f"{folder}/{number}{os.path.splitext(source.path)[1]}"
            with open(path, "wb") as file:
                file.write(filing.text(source.path, source.digest) or b"")
        yield use
    journal.add(filing.checkout, claim, trial, use.traffic)
