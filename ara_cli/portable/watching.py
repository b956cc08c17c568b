"""The documents that pass between the client and the worker about a trial's files."""

from __future__ import annotations

from typing import NamedTuple, TypedDict


class Declared(TypedDict):
    digest: str
    meaning: str
    found: str
    place: str


class SourcesJob(TypedDict):
    """Files are known by their keys: see portable/places.py."""

    declared: dict[str, Declared]
    package: list[str]  # the key and folder of the function's own package, if it is not in the project
    import_roots: list[str]
    data: list[str]
    outputs: list[str]  # patterns
    written: list[str]  # names and patterns of what earlier trials of the probe wrote
    names: list[str]  # patterns of the files that the sources name, whether or not they exist yet
    folders: list[str]  # likewise, of the folders that the command names
    ignored: list[str]  # folders that git ignores
    variables: list[str]  # that the declared sources name
    set_by_spec: list[str]  # the names in probe.env
    resets_path: bool  # a wrapper sets PYTHONPATH
    if_unwatched: list[str]  # folders whose code counts if Python should still start without the hook
    since: float  # when the probe's first trial began
    origin: str  # the project's own folder, if the trial runs on its machine
    checkout: str
    host: str  # empty for the project's own machine


class Touch(TypedDict):
    """What became of one file during a trial."""

    path: str
    use: str  # loaded, read or named; empty if it was only written
    declared: Declared | None
    seen: list[str]  # its digest each time that it was read, where that is known
    digest: str  # at the end; empty if it is gone, or is a large file that changed
    huge: bool  # the digest is that of a listing
    read_as_found: bool  # it was read before anything in this trial changed it
    read_back: bool  # it was read after that
    wrote: bool  # the hook saw this trial write it
    changed: bool
    modified: float  # when it had last been written, as it was first read
    is_text: bool
    is_code: bool


class Folder(TypedDict):
    """One that is a single source."""

    path: str
    kind: str
    digest: str
    without: list[str]


class Used(TypedDict):
    touches: list[Touch]
    folders: list[Folder]
    texts: dict[str, str]  # small sources by digest, compressed, since they may be edited before filing
    written: dict[str, str]  # patterns for files that are too many to be touches
    job_outputs: list[str]
    job_written: list[str]
    data: list[str]
    package: list[str]
    since: float
    start: float
    end: float
    folder: str  # equal for trials that worked in the same folder
    checkout: str
    host: str


class Crash(NamedTuple):
    script: str  # empty for `python -c`
    is_outermost: bool  # no Python process of the trial started it
    in_own_code: bool
    exit_code: str  # if it was caught only in order to exit
    message: str
