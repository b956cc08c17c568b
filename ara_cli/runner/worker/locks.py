"""Locks between the processes of one machine.

A lock dies with the last process that holds it, which a recorded pid cannot promise. The lock files are in the
machine's own temporary folder, because a cluster's file system may have no locks, or locks that hold on one
node only. So a lock says nothing of what another machine does.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
from typing import Iterator

from ...hashing import hash_bytes


class NoLocks(OSError):
    """Not even this machine's own disk has locks."""


def _file(name: str) -> str:
    folder = f"/tmp/ara-locks-{os.getuid()}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.join(folder, hash_bytes(os.fsencode(name))[:24])


def try_lock(name: str, wait: bool = False) -> int | None:
    handle = os.open(_file(name), os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(handle)
        return None
    return handle


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    with open(path, "a") as file:
        with contextlib.suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
