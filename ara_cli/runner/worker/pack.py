"""Sorts what a seed left into files fit to commit and files that stay on this machine. Nothing is dropped.

Packing can be repeated, so a seed whose worker was killed half-way is packed by whoever finds it.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
from typing import Any, Iterator

from ...hashing import hash_file
from ...portable.redact import redact, without_local_paths
from .batch import SeedFolder

RESULT = "summary.json"
LOG = "log.txt"
STDOUT = "stdout.txt"
MAX_COMMITTED = 5_000_000
LOG_HEAD, LOG_TAIL = 250_000, 750_000
_OURS = (RESULT, LOG, STDOUT, "record.json")
_SPECIAL_TO_GIT = re.compile(r"_*(\.git|git~1$|\.ds_store$|__pycache__$)", re.IGNORECASE)


def entries(folder: str) -> Iterator[str]:
    """Everything but folders, by its path from `folder`. Links are not followed."""
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (os.path.relpath(os.path.join(parent, name), folder) for name in sorted(names + links))


def is_plain(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _make_movable(folder: str) -> None:
    """A probe may copy read-only things into its outputs."""
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        mode = os.lstat(path).st_mode
        needed = 0o700 if stat.S_ISDIR(mode) else 0o400 if stat.S_ISREG(mode) else 0
        if mode & needed != needed:
            with contextlib.suppress(PermissionError):
                os.chmod(path, mode | needed)
        if stat.S_ISDIR(mode):
            _make_movable(path)


def _evidence_name(name: str) -> str:
    """An output must not pass for one of ours, instruct git or be ignored by it. No two names map to one."""
    parts = printable(name).split("/")
    return "/".join(
        "_" + part
        if _SPECIAL_TO_GIT.match(part) or (depth == 0 and part.lstrip("_").lower() in _OURS)
        else part
        for depth, part in enumerate(parts)
    )


def _place(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _excerpt(path: str) -> bytes:
    left_out = os.path.getsize(path) - LOG_HEAD - LOG_TAIL
    if left_out <= 0:
        return _read(path)
    with open(path, "rb") as file:
        head = file.read(LOG_HEAD)
        file.seek(left_out, os.SEEK_CUR)
        end = file.read(LOG_TAIL)
    # Cut at line ends, so that half a secret is not left behind.
    note = f"\n[ara: about {left_out:,} bytes left out; the record says where the whole log is]\n"
    return head.rpartition(b"\n")[0] + note.encode() + (end.partition(b"\n")[2] or end[1000:])


def _outputs(seed: SeedFolder) -> list[str]:
    if os.path.islink(seed.out) or not os.path.isdir(seed.out):
        return []
    _make_movable(seed.out)
    return list(entries(seed.out))


def pack(seed: SeedFolder, result: bytes | None, large: str, root: str, secrets: list[bytes] | None) -> None:
    """With `secrets` unknown, nothing is fit to commit."""
    os.makedirs(seed.files, exist_ok=True)
    outputs = _outputs(seed)
    if result is not None:
        clean = redact(result, secrets or [])
        _write(os.path.join(seed.files, RESULT), clean)
        original = os.path.join(seed.out, RESULT)
        same_size = RESULT in outputs and is_plain(original) and os.path.getsize(original) == len(clean)
        if same_size and _read(original) == clean:
            os.remove(original)
            outputs.remove(RESULT)
        elif clean != result:
            _write(_place(large, RESULT), result)
    for name, path in ((LOG, seed.log), (STDOUT, seed.stdout)):
        if is_plain(path):
            clean = b"" if secrets is None else redact(_excerpt(path), secrets)
            _write(os.path.join(seed.files, name), without_local_paths(clean, root))
            if len(clean) != os.path.getsize(path):
                shutil.move(path, _place(large, name))
    for name in outputs:
        path = os.path.join(seed.out, name)
        content = _read(path) if is_plain(path) and os.path.getsize(path) <= MAX_COMMITTED else None
        if content is not None and secrets is not None and redact(content, secrets) == content:
            # A copy: a hard link, or a process that has the file open, could change it after it is hashed.
            _write(_place(seed.files, _evidence_name(name)), content)
            os.remove(path)
        else:
            shutil.move(path, _place(large, _evidence_name(name)))


def manifest(seed: SeedFolder, large: str, large_label: str) -> dict[str, Any]:
    files = {name: hash_file(os.path.join(seed.files, name)) for name in entries(seed.files)}
    kept, refused = {}, []
    for name in entries(large):
        path = os.path.join(large, name)
        if is_plain(path):
            place = f"{large_label}/{name}"
            kept[name] = {"place": place, "size": os.path.getsize(path), "sha256": hash_file(path)}
        else:
            refused.append(name)
    return {"files": files, "kept": kept, "refused": refused}
