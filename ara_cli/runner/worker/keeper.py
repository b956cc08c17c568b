"""Looks after one seed: starts its probe, watches it, and leaves a packed outcome."""

from __future__ import annotations

import contextlib
import os
import re
import select
import shutil
import signal
import sys
import time
from typing import Any

from ...hashing import Hasher, hash_bytes
from ...portable.redact import fit_for_a_record, secrets_in
from . import facts, probe, processes, sources
from .batch import Batch, Job, Plan, SeedFolder, pauses, read_json, tail, write_json
from .facts import Device
from .pack import entries, is_plain, manifest, pack
from .results import NoResult, result_in_file, result_in_output

GRACE_SECONDS = 3
FULL_BELOW_BYTES = 100_000


class Stop:
    """Tells whether a run should stop, and what that makes of its seeds."""

    def __init__(self, batch: Batch, plan: Plan, run: str) -> None:
        self.batch, self.plan, self.run = batch, plan, run
        self.terminated = False

    def on_signal(self, *_: object) -> None:
        self.terminated = True

    def wait(self, seconds: float = 0) -> tuple[str, str] | None:
        # An attached client holds our stdin open, so even its SIGKILL shows here.
        client_gone = select.select([0] if self.plan["attached"] else [], [], [], seconds)[0]
        if self.batch.cancelled(self.run):
            return "cancelled", "cancelled"
        if client_gone or (self.terminated and not self.plan["remote"]):
            return "interrupted", "interrupted"
        return ("no_result", "stopped: the host sent SIGTERM") if self.terminated else None


def _watch(pid: int, stop: Stop, timeout: float | None) -> tuple[int | None, tuple[str, str] | None]:
    start = time.monotonic()
    for pause in pauses(0.001, 0.25):
        code = processes.exit_code(pid)
        if code is not None:
            return code, None
        ending = stop.wait(pause)
        if timeout and time.monotonic() - start > timeout:
            ending = ("no_result", f"timeout: still running after {timeout:g} s (probe.timeout)")
        if ending:
            break
    processes.signal_group(pid, signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while processes.exit_code(pid) is None and time.monotonic() < deadline:
        time.sleep(0.01)
    return None, ending


def _crash(code: int, log: str, remote: bool) -> str:
    if code < 0:
        hint = " (out of memory?)" if code == -signal.SIGKILL else ""
        return f"crash: killed by signal {-code}, {signal.strsignal(-code)}{hint}"
    last = re.split(r"[\r\n]", tail(log))[-1].strip()
    if remote and last.startswith(("ModuleNotFoundError", "FileNotFoundError")):
        last += " (not on the host; if it is the project's, add it to probe.inputs)"
    return f"crash: exit code {code}" + (f": {last}" if last else "")


def _stamp(path: str) -> tuple[int, int, int] | None:
    with contextlib.suppress(OSError):
        stat = os.stat(path)
        return stat.st_ino, stat.st_size, stat.st_mtime_ns
    return None


def _large(job: Job, seed: SeedFolder) -> str:
    return os.path.join(job["large"], f"seed-{seed.seed}")


def _keep_previous(path: str, job: Job, seed: SeedFolder) -> None:
    """The probe is about to overwrite a result that may exist nowhere else."""
    if is_plain(path):
        os.makedirs(os.path.join(_large(job, seed), "previous"), exist_ok=True)
        shutil.copy2(path, os.path.join(_large(job, seed), "previous"))


def _result(job: Job, seed: SeedFolder, path: str, before: tuple[int, int, int] | None) -> bytes:
    if job["result"] == ["stdout"]:
        return result_in_output(seed.stdout)
    name = path.replace(seed.out, "{out}")
    if not os.path.lexists(path):
        written = [f"{{out}}/{file}" for file in entries(seed.out) if file.endswith((".json", ".jsonl"))]
        mend = " or ".join(written[:3]) or "the file that it writes, or to stdout"
        raise NoResult(f"no result: it did not write {name}; set probe.result to {mend}")
    linked_out = (
        path.startswith(seed.out)
        and os.path.realpath(path) != os.path.realpath(seed.folder) + path[len(seed.folder) :]
    )
    if linked_out or not is_plain(path):
        raise NoResult(f"no result: {name} is a link or a folder, not a plain file")
    if _stamp(path) == before:
        raise NoResult(f"no result: {name} is an old file that this run did not write")
    return result_in_file(path)


def _secrets(job: Job) -> list[bytes]:
    return secrets_in({**os.environ, **{name: value[0] for name, value in job["env"].items()}})


def finish(job: Job, seed: SeedFolder, outcome: dict[str, Any], result: bytes | None = None) -> None:
    secrets = _secrets(job)
    # Whoever salvages a seed may lack the environment that it ran in.
    knows_all = not os.path.exists(seed.secrets) or set(read_json(seed.secrets)) <= set(
        map(hash_bytes, secrets)
    )
    pack(seed, result, _large(job, seed), job["root"], secrets if knows_all else None)
    cause = fit_for_a_record(outcome["cause"].replace(seed.out, "{out}"), job["root"], secrets)
    files = manifest(seed, _large(job, seed), f"{job['large_label']}/seed-{seed.seed}")
    write_json(seed.done, {**outcome, **files, "run": job["run"], "seed": seed.seed, "cause": cause})


def salvage(job: Job, seed: SeedFolder, state: str, cause: str) -> None:
    """Packs what a seed left when its keeper is gone."""
    begun = read_json(seed.begun) if os.path.exists(seed.begun) else {}
    os.makedirs(seed.folder, exist_ok=True)
    finish(job, seed, {**begun, "state": state, "cause": cause})


def _run(
    batch: Batch, job: Job, seed: SeedFolder, device: Device, stop: Stop, outcome: dict[str, Any]
) -> bytes:
    hasher = Hasher(stop.plan["hashes"])
    if edited := sources.changed(job, hasher):
        raise NoResult(f"source changed: {', '.join(edited[:3])}, before this seed started")
    outcome["data"] = sources.data_hashes(batch, job, hasher)
    write_json(seed.begun, outcome)
    slots = {"seed": str(seed.seed), "out": seed.out, "device": device.kind, "python": sys.executable}
    path = probe.fill(job["result"], slots)
    before = _stamp(path)
    _keep_previous(path, job, seed)

    start = time.monotonic()
    pid = processes.fork(lambda: probe.become(job, seed, device, slots))
    code, ending = _watch(pid, stop, job["timeout"])
    processes.signal_group(pid, signal.SIGKILL)
    processes.end_descendants()
    outcome.update(exit_code=code, seconds=round(time.monotonic() - start, 3))

    notes = [batch.path(job["run"], "import.notes"), seed.notes]
    seen, outcome["loaded"], edited = sources.read_notes(notes, job, hasher)
    outcome["environment"].update(seen)
    edited += sources.changed(job, hasher)
    if stop.terminated:  # a probe that traps SIGTERM may exit 0 with half a result
        ending = ending or stop.wait()
    if ending:
        outcome["state"] = ending[0]
        raise NoResult(ending[1])
    if edited:
        names = ", ".join(sorted(set(edited))[:3])
        raise NoResult(
            f"source changed: {names}, during the run (if the probe writes it, add it to probe.outputs)"
        )
    if code is not None and code not in job["exit_codes"]:
        raise NoResult(_crash(code, seed.log, stop.plan["remote"]))
    return _result(job, seed, path, before)


def keep(batch: Batch, job: Job, number: int, device: Device, stop: Stop) -> None:
    """Called in a process of its own, inside probe.enter's environment."""
    seed = batch.seed(job["run"], number)
    signal.signal(signal.SIGTERM, stop.on_signal)
    try:
        os.mkdir(seed.folder)
    except (FileExistsError, FileNotFoundError):
        return
    if stop.wait():  # looked at after the claim, so a cancel that saw no claim is final
        os.rmdir(seed.folder)
        return
    os.mkdir(seed.out)
    write_json(seed.secrets, list(map(hash_bytes, _secrets(job))))
    with contextlib.suppress(FileNotFoundError):
        shutil.copyfile(batch.path(job["run"], "import.log"), seed.log)
    processes.adopt_orphans()
    threads = os.environ["OMP_NUM_THREADS"]
    outcome: dict[str, Any] = {
        "state": "no_result",
        "cause": "",
        "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "environment": {**facts.environment(device), "threads": int(threads) if threads.isdigit() else None},
    }
    result = None
    try:
        result = _run(batch, job, seed, device, stop, outcome)
        outcome["state"] = "finished"
    except (NoResult, OSError) as problem:
        outcome["cause"] = str(problem)
        if shutil.disk_usage(seed.folder).free < FULL_BELOW_BYTES:  # no fault of the probe's
            outcome.update(state="interrupted", cause="interrupted: the disk is full")
    finish(job, seed, outcome, result)
