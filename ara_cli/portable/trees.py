"""Digests of files and folders, the same in the client and on a host."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
from typing import Callable, Iterable, Iterator, Sequence

from ..hashing import Hasher, hash_bytes, signature
from .globs import escape, matcher
from .places import ENVIRONMENT_MARKS, never_counts

MANY_FILES = 200  # a folder with more is one source, and not one for each file
HUGE_FILE = 256 << 20  # a larger one that git ignores is known by its size and by samples
_SAMPLED_ABOVE = 16 << 20
_SAMPLES, _SAMPLE_SIZE = 32, 16 << 10
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})\s+size \d+\s*")


def walk(path: str, on_folder: Callable[[str], None] = lambda folder: None) -> Iterator[str]:
    """The paths of the files below a folder, in order, hidden ones too; or the file itself."""
    if os.path.isfile(path):
        yield path
        return
    visited = set()
    folders = [path]
    while folders:
        folder = folders.pop()
        real = os.path.realpath(folder)
        if real in visited:  # a link that loops
            continue
        visited.add(real)
        on_folder(folder)
        try:
            with os.scandir(folder) as listed:
                entries = {entry.name: entry for entry in listed}
        except OSError:
            continue
        if any(mark in entries for mark in ENVIRONMENT_MARKS):
            continue
        for name in sorted(entries):
            if never_counts(name):
                continue
            if entries[name].is_file():
                yield entries[name].path
            elif entries[name].is_dir():
                folders.append(entries[name].path)


def files_of(path: str, key: str, without: Sequence[str], files: Iterable[str]) -> list[str]:
    if not without:
        return list(files)
    left_out = matcher(without)
    return [file for file in files if not left_out(key + file[len(path) :])]


def _combined(path: str, files: Iterable[str], describe: Callable[[str], str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with contextlib.suppress(FileNotFoundError):
            digest.update(os.fsencode(f"{file[len(path) :]}\0{describe(file)}\n"))
    return digest.hexdigest()


def signature_of(path: str, files: Iterable[str]) -> str:
    return _combined(path, files, signature)


def _behind_pointer(path: str) -> str:
    """A clone made without Git LFS holds a pointer, which gives the hash of the real file."""
    if not 120 < os.path.getsize(path) < 150:
        return ""
    with open(path, "rb") as file:
        pointer = _LFS_POINTER.fullmatch(file.read())
    return pointer[1].decode() if pointer else ""


def file_digest(path: str, hasher: Hasher) -> str:
    """Empty if there is no such file."""
    if not os.path.isfile(path):
        return ""
    try:
        return _behind_pointer(path) or hasher.source(path)
    except FileNotFoundError:
        return ""
    except PermissionError:
        return hash_bytes(b"unreadable")


def _size_and_samples(path: str) -> str:
    """Checkpoints of one model all have the same size, so a size alone would miss a retraining."""
    size = os.stat(path).st_size
    if size <= _SAMPLED_ABOVE:
        return str(size)
    with open(path, "rb", buffering=0) as file:
        offsets = (step * (size - _SAMPLE_SIZE) // (_SAMPLES - 1) for step in range(_SAMPLES))
        samples = b"".join(os.pread(file.fileno(), _SAMPLE_SIZE, offset) for offset in offsets)
    return f"{size} {hash_bytes(samples)}"


def tree_digest(path: str, files: list[str], kind: str, hasher: Hasher) -> str:
    """Of these files, which are `path` or below it. `kind` is that of a Source."""
    if kind == "listing":
        return _combined(path, files, _size_and_samples)

    def describe(file: str) -> str:
        if kind == "data":
            return _behind_pointer(file) or hasher.content(file)
        return file_digest(file, hasher)

    # By the real path, since a host links the same data into the folder of each run.
    key = f"{kind}:{len(files)}:{os.path.realpath(path)}"
    return hasher.recall(key, signature_of(path, files), lambda: _combined(path, files, describe))


def patterns_for(keys: Iterable[str], few: int = 50) -> dict[str, list[str]]:
    """Groups files, so that a great many take one line of a record: each name or pattern, and its files."""
    groups: dict[tuple[str, str], list[str]] = {}
    for key in keys:
        groups.setdefault((key.partition("/")[0] if "/" in key else "", ending_of(key)), []).append(key)
    found = {}
    for (_, ending), members in groups.items():
        if len(members) <= few:
            found.update({key: [key] for key in members})
            continue
        folder = os.path.commonpath([os.path.dirname(key) for key in members])
        name = _name_pattern([os.path.basename(key) for key in members], ending)
        if folder:
            found[f"{escape(folder)}/**/{name}"] = members
        elif name != f"*{ending}":
            found[name] = members
        else:  # `*.json` in the project root would take in a config that is added later
            found.update({key: [key] for key in members})
    return found


def _name_pattern(names: list[str], ending: str) -> str:
    """Keeps the letters that all of them start with. Digits are mostly a seed or a step."""
    start = re.split(r"[\d.]", os.path.commonprefix(names))[0]  # noqa: RUF071
    return f"{escape(start)}*{escape(ending)}"


def ending_of(key: str) -> str:
    ending = os.path.splitext(key)[1]
    return ending if ending[1:2].isalpha() else ""
