"""Takes the result out of what a probe wrote or printed."""

from __future__ import annotations

import contextlib
import hashlib
import os
import shutil
import stat
from typing import Dict, Iterator, Mapping, TypedDict

from ...hashing import chunks, hash_file
from ...portable import globs, names
from ...portable.formats import choosing, table
from ...portable.formats.base import Unreadable
from ...portable.formats.events import is_events
from ...portable.formats.job import ResultJob as ResultJob
from ...portable.formats.log import Content
from .files import fill, read_json, write_bytes, write_json
from .trial import NoResult, TrialFolder

_OUT = "{out}"
_TAKEN = "taken.json"


class OldFile(TypedDict):
    stamp: list[int]
    size: int
    copy: str  # empty if none was needed


Before = Dict[str, OldFile]


class TakenFrom(TypedDict, total=False):
    result_file: str


def _is_printed(job: ResultJob) -> bool:
    return job["pattern"] is not None or job["path"] == ["stdout"]


def takes_turns(job: ResultJob) -> bool:
    """Whether trials that fill the path alike would take each other's results."""
    return not _is_printed(job) and "out" not in job["path"][1::2]


def _wanted(job: ResultJob, slots: Mapping[str, str]) -> str:
    return fill(job["path"], {**slots, "out": _OUT})


def _real(name: str, trial: TrialFolder) -> str:
    return os.path.join(trial.root, name.replace(_OUT, trial.out, 1))


def _below(folder: str, trial: TrialFolder, depth: float) -> Iterator[str]:
    """What is no folder, down to that depth."""
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(_real(folder, trial))):
            name = os.path.join(folder, entry.name)
            if not entry.is_dir(follow_symlinks=False):
                yield name
            elif depth > 1 and name not in (".git", "evidence"):
                yield from _below(name, trial, depth - 1)


def _candidates(wanted: str, trial: TrialFolder) -> list[str]:
    parts = wanted.split("/")
    fixed = next((index for index, part in enumerate(parts) if globs.is_pattern(part)), len(parts))
    depth = float("inf") if "**" in wanted else len(parts) - fixed + 1
    found = choosing.matching(wanted, _below("/".join(parts[:fixed]), trial, depth))
    if not found and os.path.lexists(_real(wanted, trial)):
        return [wanted]
    return found


def _stamp(path: str) -> list[int]:
    status = os.lstat(path)
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def _is_plain(name: str, trial: TrialFolder) -> bool:
    path = _real(name, trial)
    if (
        name.startswith(_OUT)
        and os.path.realpath(path) != os.path.realpath(trial.folder) + path[len(trial.folder) :]
    ):
        return False
    return stat.S_ISREG(os.lstat(path).st_mode)


def before(job: ResultJob, trial: TrialFolder, slots: Mapping[str, str]) -> Before:
    """The probe may be about to overwrite a result that exists nowhere else, so that is kept."""
    if not takes_turns(job):
        return {}
    wanted = _wanted(job, slots)
    found: Before = {}
    for name in _candidates(wanted, trial):
        path, copy = _real(name, trial), ""
        if _is_plain(name, trial) and name == wanted:
            os.makedirs(os.path.join(trial.large, "previous"), exist_ok=True)
            copy = shutil.copy2(path, os.path.join(trial.large, "previous"))
        elif _is_plain(name, trial) and not is_events(name):
            # A pattern may match the results of hundreds of earlier trials. Only one that is then
            # overwritten is worth keeping.
            os.makedirs(trial.path("earlier"), exist_ok=True)
            copy = shutil.copy2(path, trial.path("earlier", str(len(found))))
        found[name] = OldFile(stamp=_stamp(path), size=os.lstat(path).st_size, copy=copy)
    return found


def _keep_overwritten(name: str, old: OldFile, trial: TrialFolder) -> None:
    kept = os.path.join(trial.large, "previous", os.path.basename(name))
    if old["copy"] and not os.path.exists(kept):
        os.makedirs(os.path.dirname(kept), exist_ok=True)
        shutil.copy2(old["copy"], kept)


def _starts_with(path: str, old: OldFile) -> bool:
    digest, left = hashlib.sha256(), old["size"]
    for chunk in chunks(path):
        digest.update(chunk[:left])
        left -= len(chunk)
        if left < 0:
            return digest.hexdigest() == hash_file(old["copy"])
    return False


def _earlier_rows(name: str, old: OldFile | None, trial: TrialFolder) -> int:
    """How many rows of a log were there before this trial added to it."""
    if not old or not old["copy"] or not _starts_with(_real(name, trial), old):
        return 0
    found = table.log_format(name, _real(name, trial))
    count = 0
    with contextlib.suppress(Unreadable):
        for _ in found.rows([old["copy"]]) if found else ():
            count += 1
    return count


def _written(wanted: str, trial: TrialFolder, old: Before) -> list[str]:
    present = _candidates(wanted, trial)
    if not present:
        raise Unreadable(choosing.not_written(wanted, _below(_OUT, trial, float("inf"))))
    written = [
        name for name in present if name not in old or old[name]["stamp"] != _stamp(_real(name, trial))
    ]
    for name in set(written).intersection(old):
        _keep_overwritten(name, old[name], trial)
    for name in written or present:
        if not _is_plain(name, trial):
            raise Unreadable(f"{name} is a link or a folder, not a plain file")
    if not written:
        raise Unreadable(f"{present[-1]} is an old file that this run did not write")
    choosing.require_one(wanted, written)
    return written


def _from_files(wanted: str, trial: TrialFolder, old: Before) -> Content | None:
    written = _written(wanted, trial, old)
    name, paths = written[0], [_real(each, trial) for each in written]
    write_json(trial.path(_TAKEN), TakenFrom(result_file=os.fsencode(name).decode(errors="replace")))
    found = table.log_format(name, paths[0])
    if found and found.library:
        unread = os.path.join(trial.files, names.UNREAD)
        os.makedirs(unread, exist_ok=True)
        for path in paths:
            shutil.copyfile(path, os.path.join(unread, os.path.basename(path)))
        return None
    return table.read_files(name, paths, _earlier_rows(name, old.get(name), trial))


def take(job: ResultJob, trial: TrialFolder, slots: Mapping[str, str], old: Before) -> bytes | None:
    """None if it is left for the client to read. The rows of a log are left in the trial's folder."""
    content: Content | None
    try:
        if _is_printed(job):
            content = table.read_printed(trial.log if job["pattern"] else trial.stdout, job["pattern"])
        else:
            content = _from_files(_wanted(job, slots), trial, old)
    except Unreadable as problem:
        raise NoResult(f"no result: {problem}") from None
    except RecursionError:
        raise NoResult("no result: it is nested too deeply") from None
    if content is None:
        return None
    if content.rows:
        write_bytes(trial.path(names.ROWS), content.rows, durable=True)
    return content.summary


def taken_from(trial: TrialFolder) -> TakenFrom:
    path = trial.path(_TAKEN)
    return TakenFrom(result_file=read_json(path)["result_file"]) if os.path.exists(path) else TakenFrom()
