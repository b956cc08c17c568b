"""Sorts what a trial left into files fit to commit and files that stay on this machine. Nothing is dropped.

Packing can be repeated, so a trial whose worker was killed, or whose disk was full, is packed by whoever
finds it.
"""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import shutil
import stat
from typing import Iterator, TypedDict

from ...hashing import hash_bytes, hash_file
from ...portable import credentials, redact
from ...portable.names import LOG, OURS, RESULT, ROWS, STDOUT
from .files import read_json, write_bytes, write_json
from .trial import TrialFolder

MAX_COMMITTED = 5_000_000
LOG_HEAD, LOG_TAIL = 250_000, 750_000
MAX_NAME_BYTES, MAX_PATH_BYTES = 200, 700  # with room for the folders above it, on any file system
_SPECIAL_TO_GIT = re.compile(r"_*(\.git|git~1$|\.ds_store$|__pycache__$)", re.IGNORECASE)
_CLUES = "secrets.json"


class PackJob(TypedDict):
    secrets: list[str]  # those in the probe's own command, params and env
    homes: list[str]  # the user's, on the machine that asked for the run


class Kept(TypedDict):
    place: str
    size: int
    sha256: str


class Packed(TypedDict):
    files: dict[str, str]
    kept: dict[str, Kept]
    refused: list[str]
    cause: str


def entries(folder: str) -> Iterator[str]:
    """Everything but folders, by its path from `folder`. Links are not followed."""
    for parent, folders, names in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (os.path.relpath(os.path.join(parent, name), folder) for name in sorted(names + links))


def is_plain(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _known_secrets(job: PackJob, trial: TrialFolder) -> list[bytes]:
    return redact.spellings(job["secrets"]) + redact.known_secrets(trial.root, os.environ)


def warm_up(root: str) -> None:
    """Fills the caches of patterns and codecs, which each forked keeper would otherwise fill anew."""
    codecs.lookup("utf-8-sig")
    with contextlib.suppress(OSError):
        redact.known_secrets(root, os.environ)


def before(job: PackJob, trial: TrialFolder) -> None:
    """Leaves enough to recognise this environment's secrets by, for a packer that has another."""
    clues = [[secret[:2].hex(), len(secret), hash_bytes(secret)] for secret in _known_secrets(job, trial)]
    write_json(trial.path(_CLUES), clues, durable=bool(clues))


class _Cleaner:
    """Knows what must not be committed of one trial."""

    def __init__(self, job: PackJob, trial: TrialFolder, result: bytes) -> None:
        self.root, self.homes = trial.root, job["homes"]
        # A field of the result that is named like a credential gives its value away everywhere else.
        in_fields = redact.spellings(credentials.in_text(result))
        self.known = {*_known_secrets(job, trial), *in_fields}
        clues = read_json(trial.path(_CLUES)) if os.path.exists(trial.path(_CLUES)) else []
        digests = set(map(hash_bytes, self.known))
        self.clues = [clue for clue in clues if clue[2] not in digests]

    def secrets_for(self, content: bytes) -> list[bytes]:
        found = set(self.known)
        for opening, length, digest in self.clues:
            for match in re.finditer(b"(?=" + re.escape(bytes.fromhex(opening)) + b")", content):
                candidate = content[match.start() : match.start() + length]
                if hash_bytes(candidate) == digest:
                    found.add(candidate)
                    break
        return sorted(found, key=len, reverse=True)

    def without_secrets(self, content: bytes) -> bytes:
        return redact.redact(content, self.secrets_for(content))

    def without_paths(self, content: bytes) -> bytes:
        return redact.without_local_paths(content, self.root, self.homes)


def _make_movable(folder: str) -> None:
    """A probe may copy read-only things into its outputs."""
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        mode = os.lstat(path).st_mode
        needed = 0o700 if stat.S_ISDIR(mode) else 0o400
        if mode & needed != needed:
            with contextlib.suppress(PermissionError):
                os.chmod(path, mode | needed)
        if stat.S_ISDIR(mode):
            _make_movable(path)


def _shortened(name: str, original: str) -> str:
    """It keeps its ending, and gains a hash that tells it from others."""
    stem, ending = os.path.splitext(name)
    head = stem.encode()[:100].decode(errors="ignore")
    return f"{head}-{hash_bytes(os.fsencode(original))[:12]}{ending[:12]}"


def evidence_name(name: str) -> str:
    """An output must not pass for one of ours, instruct git or be ignored by it. No two names map to one."""
    parts: list[str] = []
    for original in name.split("/"):
        part = printable(original)
        if _SPECIAL_TO_GIT.match(part) or (not parts and part.lstrip("_").lower() in OURS):
            part = "_" + part
        if len(part.encode()) > MAX_NAME_BYTES:
            part = _shortened(part, original)
        parts.append(part)
    if len("/".join(parts).encode()) > MAX_PATH_BYTES:
        return _shortened(parts[-1], name)
    return "/".join(parts)


def _place(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _commit(trial: TrialFolder, name: str, content: bytes) -> None:
    # Written in place: the draft of a packer that was killed would pass for an output.
    with open(_place(trial.files, name), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _keep(trial: TrialFolder, name: str, path: str) -> None:
    shutil.move(path, _place(trial.large, name))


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


def _pack_result(trial: TrialFolder, name: str, content: bytes, cleaner: _Cleaner) -> None:
    """It is committed whatever its size."""
    clean = cleaner.without_paths(cleaner.without_secrets(content))
    _commit(trial, name, clean)
    if clean != content:
        write_bytes(_place(trial.large, name), content, durable=True)
    output = os.path.join(trial.out, name)
    if is_plain(output) and os.path.getsize(output) == len(content) and _read(output) == content:
        os.remove(output)


def _pack_log(trial: TrialFolder, name: str, path: str, cleaner: _Cleaner) -> None:
    excerpt = _excerpt(path)
    redacted = cleaner.without_secrets(excerpt)
    _commit(trial, name, cleaner.without_paths(redacted))
    if redacted != excerpt or os.path.getsize(path) > LOG_HEAD + LOG_TAIL:
        _keep(trial, name, path)


def _pack_output(trial: TrialFolder, output: str, cleaner: _Cleaner) -> None:
    path = os.path.join(trial.out, output)
    name = evidence_name(output)
    harmless_name = cleaner.without_secrets(name.encode()).decode(errors="ignore")
    if harmless_name != name:
        name = _shortened(harmless_name, output)
    if not is_plain(path) or os.path.getsize(path) > MAX_COMMITTED:
        _keep(trial, name, path)
        return
    content = _read(path)
    if cleaner.without_secrets(content) != content:  # it may well hold others, which are not recognised
        _keep(trial, name, path)
        return
    clean = cleaner.without_paths(content) if redact.is_text(content) else content
    # A copy: a hard link, or a process that has the file open, could change it after it is hashed.
    _commit(trial, name, clean)
    if clean == content:
        os.remove(path)
    else:
        _keep(trial, name, path)


def _manifest(trial: TrialFolder, cause: str) -> Packed:
    files = {name: hash_file(os.path.join(trial.files, name)) for name in entries(trial.files)}
    packed = Packed(files=files, kept={}, refused=[], cause=cause)
    for name in entries(trial.large):
        path = os.path.join(trial.large, name)
        if is_plain(path):
            place = f"{trial.large_label}/{name}"
            packed["kept"][name] = Kept(place=place, size=os.path.getsize(path), sha256=hash_file(path))
        else:
            packed["refused"].append(name)
    return packed


def pack(job: PackJob, trial: TrialFolder, result: bytes | None, cause: str) -> Packed:
    """On a full disk it raises, having lost nothing."""
    cleaner = _Cleaner(job, trial, result or b"")
    os.makedirs(trial.files, exist_ok=True)
    has_outputs = os.path.isdir(trial.out) and not os.path.islink(trial.out)
    if has_outputs:
        _make_movable(trial.out)
    if result is not None:
        _pack_result(trial, RESULT, result, cleaner)
        if os.path.exists(trial.path(ROWS)):
            _pack_result(trial, ROWS, _read(trial.path(ROWS)), cleaner)
    for name, path in ((LOG, trial.log), (STDOUT, trial.stdout)):
        if is_plain(path):
            _pack_log(trial, name, path, cleaner)
    if has_outputs:
        for output in list(entries(trial.out)):
            _pack_output(trial, output, cleaner)
    cause = cause.replace(trial.out, "{out}")
    secrets = cleaner.secrets_for(cause.encode(errors="backslashreplace"))
    return _manifest(trial, redact.fit_for_a_record(cause, trial.root, secrets))
