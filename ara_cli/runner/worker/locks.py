"""Locks that are safe in a folder which several machines share.

`flock` dies with the last process that holds it, which a recorded pid cannot promise. But on some cluster
file systems it holds on one machine only, and others lack it. So each machine has lock files of its own, and
machines keep out of each other's way with a `Lease`.
"""

from __future__ import annotations

import contextlib
import errno
import fcntl
import os
import time
from typing import Iterator

from ...portable.places import machine_id
from .files import pauses

LEASE_SECONDS = 300


class NoLocks(OSError):
    def __init__(self, path: str) -> None:
        super().__init__(errno.ENOLCK, "its file system has no locks (flock)", os.path.dirname(path))


def try_lock(path: str, shared: bool = False) -> int | None:
    """Among the processes of this machine. The lock is held until every copy of the handle is closed."""
    handle = os.open(f"{path}.{machine_id()}", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        return None
    except OSError:
        os.close(handle)
        raise NoLocks(path) from None
    return handle


class Lease:
    """A lock among machines: a link that names the holder's machine. Making a link is atomic everywhere."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.handle: int | None = None

    def take(self) -> bool:
        is_alone_here = True
        try:
            self.handle = try_lock(self.path)
            if self.handle is None:
                return False
        except NoLocks:
            is_alone_here = False
        with contextlib.suppress(FileNotFoundError):
            holder_died_here = is_alone_here and os.readlink(self.path) == machine_id()
            if holder_died_here or time.time() - os.lstat(self.path).st_mtime > LEASE_SECONDS:
                os.remove(self.path)
        try:
            os.symlink(machine_id(), self.path)
        except FileExistsError:
            self.hand_over()
            return False
        except OSError:
            self.hand_over()
            raise
        return True

    def wait(self) -> None:
        for pause in pauses(0.005, 0.5):
            if self.take():
                return
            time.sleep(pause)

    def renew(self) -> None:
        """Another machine may take a lease that has not been renewed for LEASE_SECONDS."""
        with contextlib.suppress(OSError):
            os.utime(self.path, follow_symlinks=False)

    def hand_over(self) -> None:
        """Leaves it to a forked child."""
        if self.handle is not None:
            os.close(self.handle)
        self.handle = None

    def release(self) -> None:
        with contextlib.suppress(OSError):
            os.remove(self.path)
        self.hand_over()


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    lease = Lease(path)
    lease.wait()
    try:
        yield
    finally:
        lease.release()
