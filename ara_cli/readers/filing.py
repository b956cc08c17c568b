"""Reads, on the client, what a host has no library for. What is then committed needs no library."""

import contextlib
import os
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from ara_cli.hashing import hash_bytes
from ara_cli.model.records import TrialRecord
from ara_cli.portable import names, redact
from ara_cli.portable.formats import table
from ara_cli.portable.formats.base import MissingLibrary, Unreadable
from ara_cli.portable.formats.events import is_events
from ara_cli.readers.job import missing_library
from ara_cli.readers.reread import SCALARS

_QUICKLY_READ = 500_000  # bytes of events


def _add(record: TrialRecord, folder: str, name: str, content: bytes) -> TrialRecord:
    content = redact.redact(content, redact.secrets_in(os.environ))  # its only text is the scalars' names
    Path(folder, name).write_bytes(content)
    return replace(record, files=record.files | {name: hash_bytes(content)})


def _with_its_result(record: TrialRecord, folder: str, unread: list[str]) -> TrialRecord:
    record = replace(
        record, files={name: digest for name, digest in record.files.items() if name not in unread}
    )
    try:
        content = table.read_files(unread[0], [f"{folder}/{name}" for name in unread])
    except MissingLibrary as missing:
        error = missing_library(*missing.args)
        error.hints.append("the results are kept; then  ara collect")
        raise error from None
    except Unreadable as problem:
        return replace(record, state="no_result", cause=record.cause or f"no result: {problem}")
    record = _add(record, folder, names.RESULT, content.summary)
    return _add(record, folder, names.ROWS, content.rows) if content.rows else record


def _with_scalars(record: TrialRecord, folder: str) -> TrialRecord:
    """For the day that `result` is mended to name these events, and for the report's curves."""
    logs = defaultdict(list)
    for name in filter(is_events, record.files):
        logs[os.path.dirname(name)].append(f"{folder}/{name}")
    incomplete = {os.path.dirname(name) for name in record.kept if is_events(name)}
    for parent, paths in logs.items():
        is_slow = sum(map(os.path.getsize, paths)) > _QUICKLY_READ
        if parent in incomplete or (is_slow and record.state == "finished"):
            continue
        with contextlib.suppress(Unreadable, MissingLibrary):
            content = table.read_files(paths[0], paths)
            rows = content.rows or content.summary.replace(b"\n", b"") + b"\n"
            record = _add(record, folder, os.path.join(parent, SCALARS), rows)
    return record


def _as_a_mere_output(record: TrialRecord, folder: str) -> TrialRecord:
    """The trial was voided after its result was taken. That file must not pass for a result."""
    output = f"_{names.RESULT}"
    if names.RESULT not in record.files or output in record.files:
        return record
    with contextlib.suppress(FileNotFoundError):  # an earlier attempt to file it got this far
        os.rename(f"{folder}/{names.RESULT}", f"{folder}/{output}")
    files = dict(record.files)
    files[output] = files.pop(names.RESULT)
    return replace(record, files=files)


def completed(record: TrialRecord, folder: str) -> TrialRecord:
    """`folder` holds the record's files, and is about to be filed."""
    if record.state != "finished" and not record.ran_through:
        record = _as_a_mere_output(record, folder)
    unread = sorted(name for name in record.files if name.startswith(f"{names.UNREAD}/"))
    if not unread:
        return _with_scalars(record, folder)
    if not os.path.isdir(f"{folder}/{names.UNREAD}"):  # an earlier attempt to file it got this far
        return _read_already(record, folder, unread)
    record = _with_its_result(record, folder, unread)
    shutil.rmtree(f"{folder}/{names.UNREAD}")
    return record


def _read_already(record: TrialRecord, folder: str, unread: list[str]) -> TrialRecord:
    files = {name: digest for name, digest in record.files.items() if name not in unread}
    for name in (names.RESULT, names.ROWS):
        with contextlib.suppress(FileNotFoundError):
            files[name] = hash_bytes(Path(folder, name).read_bytes())
    if names.RESULT in files:
        return replace(record, files=files)
    return replace(record, files=files, state="no_result", cause="no result: its events cannot be read")
