"""File hashing, shared by the client and the worker."""

from __future__ import annotations

import hashlib
import os
import time
from typing import Callable, Iterator

CHUNK = 1 << 20
SECOND = 10**9


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb", buffering=0) as file:
        yield from iter(lambda: file.read(CHUNK), b"")


def hash_file(path: str) -> str:
    digest = hashlib.sha256()
    for chunk in chunks(path):
        digest.update(chunk)
    return digest.hexdigest()


def hash_source(path: str) -> str:
    """Like hash_file, but text hashes the same with either line ending."""
    digest = hashlib.sha256()
    held = b""
    for number, chunk in enumerate(chunks(path)):
        if number == 0 and b"\0" in chunk[:8000]:  # git's test for a binary file
            return hash_file(path)
        text = held + chunk
        held = b"\r" if text.endswith(b"\r") else b""  # its \n may open the next chunk
        text = text[: len(text) - len(held)]
        digest.update(text.replace(b"\r\n", b"\n") if b"\r" in text else text)
    digest.update(held)
    return digest.hexdigest()


def tree_files(path: str) -> list[str]:
    """The file itself, or the files below a folder that format 1 counted: no caches or hidden entries."""
    if not os.path.isdir(path):
        return [path]
    found: list[str] = []
    visited = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited:  # a link that loops
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        found += (os.path.join(folder, name) for name in sorted(names) if name[0] != ".")
    return [file for file in found if os.path.isfile(file)]


def _over_tree(path: str, describe: Callable[[str], str]) -> str:
    lines = (f"{file[len(path) :]}\0{describe(file)}\n" for file in tree_files(path))
    return hash_bytes(os.fsencode("".join(lines)))


def signature(path: str) -> str:
    """Differs whenever the content may differ, at the cost of one stat.

    An editor can restore size and mtime, but not ctime. A file changed within the clock's last tick could
    change again unseen, so it gets a signature that equals no other.
    """
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return ""
    tick = SECOND // 20 if stat.st_ctime_ns % SECOND else 2 * SECOND
    if time.time_ns() - stat.st_ctime_ns < tick:
        return os.urandom(8).hex()
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def tree_signature(path: str) -> str:
    return _over_tree(path, signature)


class Hasher:
    """Hashes files, and remembers the costly ones for as long as their signatures hold."""

    def __init__(self, memo: dict[str, list[str]] | None = None) -> None:
        self.memo = {} if memo is None else memo

    def source(self, path: str) -> str:
        """Empty if there is no such file."""
        try:
            return self._file("source", path, hash_source)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return ""

    def content(self, path: str) -> str:
        return self._file("content", path, hash_file)

    def format1_data(self, path: str) -> str:
        def compute() -> str:
            return _over_tree(path, hash_file) if os.path.isdir(path) else hash_file(path)

        return self.recall(f"format1:{path}", tree_signature(path), compute)

    def recall(self, key: str, stamp: str, compute: Callable[[], str]) -> str:
        if self.memo.get(key, [""])[0] != stamp:
            self.memo[key] = [stamp, compute()]
        return self.memo[key][1]

    def _file(self, kind: str, path: str, compute: Callable[[str], str]) -> str:
        if os.path.getsize(path) < CHUNK:
            return compute(path)
        return self.recall(f"{kind}:{os.path.realpath(path)}", signature(path), lambda: compute(path))
