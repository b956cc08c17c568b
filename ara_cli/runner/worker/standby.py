"""A local worker that is started before its batch exists, so that it loads while the client plans."""

from __future__ import annotations

import os
import socket
import subprocess

from .launching import worker_argv

_waiting: list[socket.socket] = []


def start() -> None:
    """If it is never given a batch, it ends with this process."""
    ours, its = socket.socketpair()
    quiet = subprocess.DEVNULL
    with its:
        subprocess.Popen(
            worker_argv("standby"), stdin=its.fileno(), stdout=quiet, stderr=quiet, start_new_session=True
        )
    _waiting.append(ours)


def give_batch(folder: str, log: int, alive: int) -> socket.socket | None:
    """Returns what is that worker's stdin, or None if no worker is waiting."""
    if not _waiting:
        return None
    line = _waiting.pop()
    try:
        socket.send_fds(line, [os.fsencode(folder)], [log, alive])
    except OSError:
        return None
    return line


def await_batch() -> str:
    """In the worker. Returns the batch's folder, and keeps the lock that says that it is alive."""
    with socket.socket(fileno=os.dup(0)) as line:
        folder, handles, _, _ = socket.recv_fds(line, 1 << 16, 2)
    if not folder:
        os._exit(0)
    for stream in (1, 2):
        os.dup2(handles[0], stream)
    os.close(handles[0])
    return os.fsdecode(folder)
