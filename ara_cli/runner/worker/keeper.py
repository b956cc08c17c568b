"""Looks after one trial: starts its probe, watches it, and leaves a packed outcome."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import signal
import sys
import time
from typing import Callable

from ...hashing import Hasher
from . import closing, facts, pack, probe, processes, results, sources, steps
from .batch import Batch, Job, Plan
from .closing import Begun, Ending, Exit
from .files import pauses, read_json, touch
from .sharing import Shared
from .slots import Held, free_port
from .trial import NoResult, TrialFolder

GRACE_SECONDS = 3
RENEW_SECONDS = 30
LONGEST_ABSENCE = 86400  # of the batch's folder


class Stop:
    """Tells whether a job should stop, and what that makes of its trials."""

    def __init__(
        self, batch: Batch, plan: Plan, end_is_announced: Callable[[], bool] = lambda: False
    ) -> None:
        self.batch, self.plan, self.end_is_announced = batch, plan, end_is_announced
        self.terminated = False
        self.folder = os.open(batch.folder, os.O_RDONLY)
        self.folder_seen = time.monotonic()

    def on_signal(self, *_: object) -> None:
        self.terminated = True

    def _folder_was_deleted(self) -> bool:
        try:
            return os.fstat(self.folder).st_nlink == 0
        except OSError as error:
            return error.errno in (errno.ESTALE, errno.ENOENT)

    def _folder_is_gone(self) -> bool:
        """On a host, one that is only unmounted may come back, so its trials go on."""
        try:
            os.stat(self.batch.folder)
            self.folder_seen = time.monotonic()
            return False
        except FileNotFoundError:
            if not self.plan["remote"]:
                return True
        except OSError:  # a file server that does not answer
            pass
        if self.plan["remote"] and self._folder_was_deleted():
            self._give_notice()
            return True
        return time.monotonic() - self.folder_seen > LONGEST_ABSENCE

    def _give_notice(self) -> None:
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(self.batch.deletion_notice), exist_ok=True)
            touch(self.batch.deletion_notice)

    def wait(self, job: str, seconds: float = 0) -> Ending | None:
        # An attached client holds our stdin open, so even its SIGKILL shows here.
        client_gone = select.select([0] if self.plan["attached"] else [], [], [], seconds)[0]
        if self.batch.is_cancelled(job):
            return Ending("cancelled", "cancelled")
        if self._folder_is_gone():
            return Ending("interrupted", "interrupted: its folder is gone")
        if client_gone or (self.terminated and not self.plan["remote"]):
            return Ending("interrupted", "interrupted")
        if self.terminated:
            return Ending("no_result", "stopped: the host sent SIGTERM")
        return None


def _watch(pid: int, job: Job, stop: Stop, held: Held) -> int | Ending:
    """The probe's exit code, or why it must be stopped."""
    start = renewed = time.monotonic()
    waits = pauses(0.001, 0.25)
    while True:
        ending = stop.wait(job["name"], next(waits))
        code = processes.exit_code(pid)
        if code is not None:
            # It ended unasked. But one that traps the host's SIGTERM may exit 0 with half a result.
            # That signal may reach it, and end it, before it reaches us.
            if stop.end_is_announced():
                stop.on_signal()
            return (stop.terminated and stop.wait(job["name"])) or code
        now = time.monotonic()
        if job["timeout"] and now - start > job["timeout"]:
            ending = Ending("no_result", f"timeout: still running after {job['timeout']:g} s (probe.timeout)")
        if ending:
            _ask_to_end(pid)
            return ending
        if now - renewed > RENEW_SECONDS:
            held.renew()
            renewed = now


def _ask_to_end(pid: int) -> None:
    processes.signal_group(pid, signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while processes.exit_code(pid) is None and time.monotonic() < deadline:
        time.sleep(0.01)


def _slots(batch: Batch, job: Job, trial: TrialFolder, kind: str) -> dict[str, str]:
    slots = {"seed": str(trial.seed), "out": trial.out, "device": kind, "python": sys.executable}
    slots.update(steps.fill_slots(batch, job, trial))
    templates = [*job["argv"], *job["env"].values(), job["result"]["path"]]
    if any("port" in template[1::2] for template in templates):
        slots["port"] = str(free_port(batch.shared_locks))
    return slots


def _begin(batch: Batch, job: Job, trial: TrialFolder, held: Held, shared: Shared, hasher: Hasher) -> Begun:
    os.mkdir(trial.out)
    pack.before(job["pack"], trial)
    shared.open_trial(trial)
    slots = _slots(batch, job, trial, held.device.kind)
    steps.require_unchanged(job, trial, hasher)
    begun = Begun(
        started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        environment=facts.environment(held.device),
        slots=slots,
        sources=sources.before(job["sources"], trial, hasher),
        result=results.before(job["result"], trial, slots),
    )
    closing.note_start(trial, begun)
    return begun


def _await_folder(job: Job, stop: Stop) -> None:
    """A scratch disk may be away just when the probe ends."""
    while not os.path.exists(stop.batch.folder) and not stop.wait(job["name"], 1):
        pass


def _run(batch: Batch, job: Job, trial: TrialFolder, held: Held, shared: Shared, stop: Stop) -> None:
    hasher = Hasher(read_json(batch.hashes))
    try:
        slots = _begin(batch, job, trial, held, shared, hasher)["slots"]
    except (NoResult, OSError) as problem:
        ending = closing.DISK_FULL if closing.disk_is_full(trial) else Ending("no_result", str(problem))
        closing.cut_short(job, trial, ending, hasher)
        return
    start = time.monotonic()
    pid = processes.fork(lambda: probe.become(batch, job, trial, held.device, slots, shared))
    end = _watch(pid, job, stop, held)
    processes.signal_group(pid, signal.SIGKILL)
    processes.end_descendants()
    seconds = round(time.monotonic() - start, 3)
    _await_folder(job, stop)
    if isinstance(end, Ending):
        closing.cut_short(job, trial, end, hasher, seconds)
    else:
        exited = Exit(end, seconds, closing.disk_is_full(trial))
        closing.note_exit(trial, exited)
        closing.conclude(batch, job, trial, exited, hasher)


def _claim(trial: TrialFolder, job: Job, stop: Stop) -> bool:
    _await_folder(job, stop)
    try:
        os.mkdir(trial.folder)
    except (FileExistsError, FileNotFoundError):
        return False
    if stop.wait(job["name"]):  # looked at after the claim, so a cancel that saw no claim is final
        os.rmdir(trial.folder)
        return False
    return True


def keep(batch: Batch, job: Job, seed: int, held: Held, shared: Shared, stop: Stop) -> None:
    """Called in a process of its own, inside probe.enter's environment."""
    trial = batch.trial(job, seed)
    signal.signal(signal.SIGTERM, stop.on_signal)
    try:
        if _claim(trial, job, stop):
            processes.adopt_orphans()
            _run(batch, job, trial, held, shared, stop)
            closing.finish(job, trial)
    finally:
        held.release()
