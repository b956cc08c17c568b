"""Runs a batch as a process of this machine."""

from __future__ import annotations

import os
import subprocess

from .batch import Batch, Plan, tail, try_lock
from .entry import worker_argv
from .scheduler import Fate, Fates

_lifelines: dict[str, subprocess.Popen[bytes]] = {}


def submit(batch: Batch, plan: Plan) -> None:
    argv = worker_argv(batch)
    if plan["launcher"]:
        # The shell stays, to hold the lock for a launcher that closes what it inherits.
        argv = ["sh", "-c", f'{plan["launcher"].strip()} "$@"; exit', "launcher", *argv]
    alive = try_lock(batch.alive_lock)
    if alive is None:
        return
    with open(batch.log, "ab") as log:
        _lifelines[batch.folder] = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE if plan["attached"] else subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[alive],
            start_new_session=True,
        )
    os.close(alive)


def let_go(batch: Batch) -> None:
    """Interrupts an attached batch, as the end of this process would."""
    worker = _lifelines.get(batch.folder)
    if worker and worker.stdin:
        worker.stdin.close()


def fates(batch: Batch, plan: Plan) -> Fates:
    lock = try_lock(batch.alive_lock)
    if lock is None:
        waiting = f"its launcher ({plan['launcher']}) or a free device" if plan["launcher"] else ""
        return lambda run, seed, begun: Fate("active", waiting)
    os.close(lock)
    words = tail(batch.log).rpartition("\n")[2]

    def fate(run: str, seed: int, begun: bool) -> Fate:
        if words and not begun:
            return Fate("not_started", words)
        if plan["remote"] and begun:
            return Fate("no_result", f"lost: its worker ended without a result. {words}".strip())
        return Fate("interrupted", f"interrupted: {words}" if words else "interrupted")

    return fate


def cancel(batch: Batch, plan: Plan, run: str) -> None:
    """Nothing to do: the worker looks for the cancel file."""
