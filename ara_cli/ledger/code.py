"""The code of each version, kept once a file, so that it can be had back whether or not it was committed."""

import contextlib
import os
from collections.abc import Iterable, Mapping

from ara_cli.hashing import hash_bytes
from ara_cli.ledger import files, git, layout, placing
from ara_cli.ledger.secrets import secrets_here
from ara_cli.ledger.store import find_store
from ara_cli.model.version import Source
from ara_cli.portable import redact

MAX_BYTES = 1_000_000
# With a NUL in it and no ending to its name, formatters, pre-commit's fixers and pytest all pass it by.
HEADER = b"ara code\0\n"


def _folders(root: str) -> list[str]:
    """In evidence/, and then in the store."""
    store = find_store(root)
    return [f"{root}/{layout.CODE}", *([f"{store.folder}/code"] if store else [])]


def _paths_in(folder: str, digest: str) -> list[str]:
    if not digest.isalnum():
        return []
    names = layout.visible(f"{folder}/{digest[:2]}")
    return [f"{folder}/{digest[:2]}/{name}" for name in names if name.partition("-")[0] == digest]


def _read_from(folder: str, digest: str) -> bytes | None:
    for path in _paths_in(folder, digest):
        content = (files.read_if_there(path) or b"").removeprefix(HEADER)
        if hash_bytes(content) == digest:
            return content
    return None


def _write_to(root: str, folder: str, digest: str, content: bytes) -> None:
    # Git refuses a merge or a checkout that brings a file which is here untracked, even an equal one.
    # So two branches never give the same code the same name.
    name = f"{digest}-{os.urandom(3).hex()}"
    damaged = _paths_in(folder, digest)
    placing.write_to(root, HEADER + content, damaged[0] if damaged else f"{folder}/{digest[:2]}/{name}")


def _as_hashed(content: bytes, digest: str) -> bytes | None:
    """A digest leaves line endings out. None if this is not the content that it was made of."""
    for spelling in (content, content.replace(b"\r\n", b"\n")):
        if hash_bytes(spelling) == digest:
            return spelling
    return None


def _small_file(path: str, digest: str) -> bytes | None:
    with contextlib.suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
            return _as_hashed(files.read_bytes(path), digest)
    return None


def keep_code(root: str, sources: Mapping[str, str]) -> None:
    """`sources` gives the path of each file by its digest. One that holds a credential is left out."""
    folders = _folders(root)
    for digest, path in sources.items():
        lacking = [folder for folder in folders if not _paths_in(folder, digest)]
        content = _small_file(path, digest) if lacking else None
        if content is not None and not redact.holds_secret(content, secrets_here(root)):
            for folder in lacking:
                _write_to(root, folder, digest, content)


def read_code(root: str, digest: str) -> bytes | None:
    for folder in _folders(root):
        content = _read_from(folder, digest)
        if content is not None:
            return content
    return None


def find_code(root: str, source: Source, commit: str | None) -> bytes | None:
    """Kept; or else unchanged in the project, or in the run's commit. Format 1 kept no code."""
    content = read_code(root, source.digest)
    if content is None:
        content = _small_file(f"{root}/{source.path}", source.digest)
    if content is None and commit and commit.isalnum():
        shown = git.call(root, "cat-file", "blob", f"{commit}:./{source.path}")
        content = _as_hashed(shown.stdout, source.digest)
    return content


def put_code_back(root: str, digests: Iterable[str]) -> int:
    """From the store into evidence/. Returns how many files that was."""
    count = 0
    for digest in digests:
        if _read_from(f"{root}/{layout.CODE}", digest) is None and (content := read_code(root, digest)):
            _write_to(root, f"{root}/{layout.CODE}", digest, content)
            count += 1
    return count


def remove_code(root: str, digest: str) -> None:
    for folder in _folders(root):
        for path in _paths_in(folder, digest):
            files.remove(path)
