"""Puts files in place so that each appears whole, even after a power cut."""

import contextlib
import errno
import os
import shutil


def read_bytes(path: str) -> bytes:
    """Without a file object, which would double the cost of reading a ledger's many small files."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        pieces = []
        while piece := os.read(descriptor, 1 << 16):
            pieces.append(piece)
        return b"".join(pieces)
    finally:
        os.close(descriptor)


def read_if_there(path: str) -> bytes | None:
    try:
        return read_bytes(path)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def files_below(path: str) -> list[str]:
    """The file itself, or all the files in a folder."""
    if os.path.isfile(path):
        return [path]
    return [f"{parent}/{name}" for parent, _, names in os.walk(path) for name in names]


def write_durably(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def draft_in(folder: str) -> str:
    os.makedirs(folder, exist_ok=True)
    return f"{folder}/.draft-{os.urandom(6).hex()}"


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)


def copy(source: str, target: str) -> None:
    """A file or a folder."""
    if os.path.isdir(source):
        os.mkdir(target)
    for file in files_below(source):
        path = target + file[len(source) :]
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_durably(path, read_bytes(file))


def _rename(source: str, target: str) -> None:
    """Git may remove an empty folder at any moment, so making the parent is tried more than once."""
    for attempts_left in (2, 1, 0):
        try:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(source, target)
        except FileNotFoundError:
            if not attempts_left:
                raise
        else:
            return


def move(source: str, target: str, drafts: str) -> None:
    """`drafts` is a folder on the target's disk, which is used if the source is on another."""
    try:
        _rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        draft = draft_in(drafts)
        try:
            copy(source, draft)
            _rename(draft, target)
        finally:
            remove(draft)
        remove(source)
