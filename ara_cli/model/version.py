"""A version: everything that decided a trial's result.

`Version.changes` is the one answer to "is this the same code and data?". Counting, replication, loosening
and freezing all ask it.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ara_cli.hashing import hash_bytes
from ara_cli.model.arm import Params, canonical
from ara_cli.model.masks import identities, identity

# How a source came to be known. Those of DECLARED are found without running: see sources/search.py.
Found = Literal["entry", "import", "input", "named", "in folder", "data", "loaded", "opened"]
DECLARED: tuple[Found, ...] = ("entry", "import", "input", "named", "in folder")
MODULES: tuple[Found, ...] = ("import", "loaded")

# What a digest is of: one file, in which line endings do not count; all such files of a folder; the bytes
# of a path under `data`; or the names and sizes of what is too large to read.
Kind = Literal["file", "folder", "data", "listing"]
Key = tuple[str, Kind, str, tuple[str, ...]]


@dataclass(frozen=True)
class Source:
    """One file or folder that a trial used."""

    path: str  # from the project root
    digest: str  # empty if it is absent
    found: Found
    kind: Kind = "file"
    meaning: str = ""  # a digest that leaves out what does not count: comments, layout, side files
    place: str = ""  # if set, only this checkout or host can tell whether it has changed
    without: tuple[str, ...] = ()  # patterns of the files of a folder that its digest leaves out
    partly_ignored: bool = False  # of data: git ignores some of it, so a clone may hold only the rest

    @property
    def key(self) -> Key:
        return self.path, self.kind, self.place, self.without

    def is_same(self, other: "Source") -> bool:
        """A folder's meaning is its digest without side files, so it may equal an earlier digest."""
        if self.digest == other.digest:
            return True
        return bool(other.meaning) and other.meaning in (self.meaning, self.digest)


@dataclass(frozen=True)
class Leftover:
    """A file that was there before a trial, which read it, and that another trial may have left."""

    digest: str = ""  # as it was read; empty if that is not known
    modified: float = 0  # when it was last written; 0 if that cannot tell who wrote it


@dataclass(frozen=True)
class Traffic:
    """What a trial wrote beside its own folder, and what it read that other trials may have written."""

    place: str = ""  # equal for trials that worked in the same folder
    start: float = 0  # by the clock of the file system
    end: float = 0
    written: dict[str, str] = field(default_factory=dict)  # a path or pattern; its digest, if it is small
    leftovers: dict[str, Leftover] = field(default_factory=dict)
    read_back: list[str] = field(default_factory=list)  # read after they had changed during the trial


@dataclass(frozen=True)
class Call:
    """What was run."""

    command: str | None = None  # its words, joined as a shell would quote them, with their placeholders
    function: str | None = None
    params: Params = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)  # a hash of each value


@dataclass(frozen=True)
class Fingerprint:
    """How format 1 knew a probe's code. Its records are judged by it for ever."""

    digest: str
    core: str  # of everything but imported modules: what a freeze holds on to
    probe: dict[str, Any]  # command or function, params, result, and a hash of each env value
    files: dict[str, str]
    data: list[str] | None = None  # the paths under `data`; None where a record does not tell


class Change(NamedTuple):
    subject: Literal["call", "param", "env", "file", "data", "data list", "step"]
    name: str
    how: Literal["added", "removed", "changed"]
    old: Any = None  # of a param
    new: Any = None
    step: str = ""  # the step that changed, if it is not the probe itself


@dataclass(frozen=True, eq=False)
class Version:
    call: Call
    sources: list[Source] = field(default_factory=list)
    steps: dict[str, "Version"] = field(default_factory=dict)  # of the trials whose outputs it needs
    fingerprint: Fingerprint | None = None  # of a format 1 record, and of today where there is one to judge
    data: list[str] = field(default_factory=list)  # the paths under `data` that a result needs a hash of
    place: str = ""  # the checkout that began the run

    @cached_property
    def by_key(self) -> dict[Key, Source]:
        return {source.key: source for source in self.sources}

    @cached_property
    def digest(self) -> str:
        """A name to show and to refer to. It is never used to compare."""
        if self.fingerprint:
            return self.fingerprint.digest
        files = sorted((source.path, source.meaning or source.digest) for source in self.sources)
        steps = {name: step.digest for name, step in self.steps.items()}
        call = self.call
        parts = [identity(call.command), call.function, identities(call.params), call.env, files, steps]
        return hash_bytes(canonical(parts).encode())

    def as_run(self, sources: Iterable[Source], steps: dict[str, "Version"]) -> "Version":
        """A run's version, with what one of its trials was seen to use."""
        merged = self.by_key | {source.key: source for source in sources}
        return replace(self, sources=list(merged.values()), steps=steps)

    def changes(self, now: "Version") -> Iterator[Change]:
        """What differs from this version to `now`. What `now` does not know, it does not contradict."""
        if self.fingerprint and now.fingerprint:
            yield from _fingerprint_changes(self.fingerprint, now.fingerprint)
            told = self.fingerprint.files
            yield from (change for change in self.source_changes(now) if change.name not in told)
        else:
            yield from _call_changes(self.call, now.call)
            if not self.fingerprint:
                yield from self._sources_added(now)
            yield from self.source_changes(now)
        yield from self._step_changes(now)

    def is_same(self, now: "Version") -> bool:
        return self is now or next(self.changes(now), None) is None

    def source_changes(self, now: "Version") -> Iterator[Change]:
        for source in self.sources:
            other = now.by_key.get(source.key)
            if other is None or source.is_same(other):
                continue
            if not source.digest:
                yield _change_of(source, "added")
            elif not other.digest:
                yield _change_of(source, "removed")
            else:
                yield _change_of(source, "changed")

    def _sources_added(self, now: "Version") -> Iterator[Change]:
        """A result says nothing of a declared file that was not hashed for it."""
        used = {source.path for source in self.sources}
        for source in now.sources:
            is_new = source.found in DECLARED and source.digest and source.path not in used
            if is_new and source.place in ("", self.place) and not self._sums_up(source.path):
                yield _change_of(source, "added")
        if not used.union(self.data).issuperset(now.data):
            yield Change("data list", "", "changed")

    def _sums_up(self, path: str) -> bool:
        return any(source.kind != "file" and path.startswith(source.path + "/") for source in self.sources)

    def _step_changes(self, now: "Version") -> Iterator[Change]:
        for name in self.steps | now.steps:
            if name not in now.steps:
                yield Change("step", name, "removed")
            elif name not in self.steps:
                yield Change("step", name, "added")
            else:
                for change in self.steps[name].changes(now.steps[name]):
                    yield change._replace(step=name)

    def filled_from(self, others: Iterable["Version"]) -> "Version":
        """With what it does not know taken from the others, of which the first has the last word."""
        others = list(others)
        sources = dict(self.by_key)
        for other in others:
            for key, source in other.by_key.items():
                if key not in sources:
                    sources[key] = replace(source, found="loaded" if source.found in MODULES else "opened")
        steps = {}
        for name, step in self.steps.items():
            steps[name] = step.filled_from(other.steps[name] for other in others if name in other.steps)
        return replace(self, sources=list(sources.values()), steps=steps)

    def without_modules(self) -> "Version":
        """All that a frozen claim still answers to."""
        sources = [source for source in self.sources if source.found not in MODULES]
        steps = {name: step.without_modules() for name, step in self.steps.items()}
        return replace(self, sources=sources, steps=steps, fingerprint=None)


def _change_of(source: Source, how: Literal["added", "removed", "changed"]) -> Change:
    return Change("data" if source.kind == "data" else "file", source.path, how)


def _are_equal(old: Any, new: Any) -> bool:
    return canonical(identity(old)) == canonical(identity(new))


def _differences(
    subject: Literal["call", "param", "env", "file"], old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[Change]:
    for name in sorted(old.keys() | new.keys()):
        if name not in new:
            yield Change(subject, name, "removed")
        elif name not in old:
            yield Change(subject, name, "added")
        elif old[name] is not new[name] and not _are_equal(old[name], new[name]):
            yield Change(subject, name, "changed", old[name], new[name])


def _call_changes(old: Call, new: Call) -> Iterator[Change]:
    if not _are_equal(old.command, new.command):
        yield Change("call", "command", "changed")
    if old.function != new.function:
        yield Change("call", "function", "changed")
    yield from _differences("param", old.params, new.params)
    yield from _differences("env", old.env, new.env)


def _fingerprint_changes(old: Fingerprint, new: Fingerprint) -> Iterator[Change]:
    if old.digest != new.digest:
        for name in ("command", "function", "result"):
            if old.probe.get(name) != new.probe.get(name):
                yield Change("call", name, "changed")
        yield from _differences("param", old.probe["params"], new.probe["params"])
        yield from _differences("env", old.probe["env"], new.probe["env"])
        yield from _differences("file", old.files, new.files)
    if old.data is not None and new.data is not None and set(old.data) != set(new.data):
        yield Change("data list", "", "changed")
