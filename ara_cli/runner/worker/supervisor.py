"""Spreads a batch's seeds over a machine: a leader for each run, and below it a keeper for each seed."""

from __future__ import annotations

import functools
import os
import signal
import time

from ...hashing import hash_bytes
from . import facts, probe, processes, sources
from .batch import Batch, Job, Plan, pauses, tasks_of, try_lock
from .facts import Device
from .keeper import Stop, keep


def _slots(batch: Batch, plan: Plan) -> dict[str, Device]:
    """A seed runs while it holds one of these locks. Those of GPUs are shared with other batches."""
    devices = facts.devices(plan["device"])
    on_cpu = devices[0].kind == "cpu"
    count = plan["jobs"] or (facts.cpu_count() if on_cpu else len(devices))
    folder = batch.folder if on_cpu else batch.shared_locks
    turns = [(devices[n % len(devices)], n // len(devices)) for n in range(count)]
    return {os.path.join(folder, f"{device}.{turn}.lock"): device for device, turn in turns}


def _result_lock(batch: Batch, job: Job, seed: int) -> str | None:
    """Seeds that would write the same project file take turns, even across runs."""
    if job["result"] == ["stdout"] or "out" in job["result"][1::2]:
        return None
    path = probe.fill(job["result"], {"seed": str(seed), "device": "", "python": ""})
    return os.path.join(batch.shared_locks, hash_bytes(os.fsencode(job["root"] + path))[:16] + ".lock")


def _acquire(slots: dict[str, Device], result_lock: str | None) -> tuple[Device, list[int]] | None:
    turn = try_lock(result_lock) if result_lock else os.open(os.devnull, os.O_RDONLY)
    if turn is None:
        return None
    for path, device in slots.items():
        slot = try_lock(path)
        if slot is not None:
            return device, [turn, slot]
    os.close(turn)
    return None


def _preload(batch: Batch, job: Job) -> bool:
    """Imports the function once, for all seeds to fork from. What it prints opens each seed's log."""
    log = batch.path(job["run"], "import.log")
    streams = [os.dup(number) for number in range(3)]
    os.environ["ARA_NOTES"] = batch.path(job["run"], "import.notes")
    probe.redirect(log, log)
    signal.alarm(int(job["timeout"]) + 1 if job["timeout"] else 0)
    before = processes.open_files(), processes.thread_count()
    try:
        probe.load_function(job["function"])
    except BaseException:
        return False
    signal.alarm(0)
    # Forks would share an open file's position, and would lack the threads.
    if (processes.open_files(), processes.thread_count()) != before:
        return False
    processes.flush()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    return True


def _lead(batch: Batch, plan: Plan, run: str, slots: dict[str, Device], preload: bool) -> None:
    stop = Stop(batch, plan, run)
    if stop.wait():
        return
    job = batch.job(run)
    first = next(iter(slots.values()))
    sources.drop_bytecode(job)
    probe.enter(job, first)
    processes.adopt_orphans()  # of the import, or of a keeper that is killed
    shared = preload and job["preload"] and len(job["seeds"]) > 1 and first.kind == "cpu"  # CUDA cannot fork
    if shared and not _preload(batch, job):
        processes.end_descendants()
        os._exit(1)
    signal.signal(signal.SIGTERM, stop.on_signal)
    keepers: list[int] = []
    for seed in job["seeds"]:
        for pause in pauses(0.001, 0.25):
            held = _acquire(slots, _result_lock(batch, job, seed))
            if held or stop.wait(pause):
                break
        if not held or stop.wait():
            break
        keepers = [pid for pid in keepers if processes.exit_code(pid) is None]
        keepers.append(processes.fork(functools.partial(keep, batch, job, seed, held[0], stop)))
        for lock in held[1]:
            os.close(lock)
    for pid in keepers:
        os.waitpid(pid, 0)
    processes.end_descendants()


def _without_preload(batch: Batch, run: str) -> bool:
    """After an import that cannot be shared, each seed imports for itself, and any failure is its own."""
    log = batch.path(run, "import.log")
    if not os.path.exists(log) or batch.cancelled(run):
        return False
    os.remove(log)
    return True


def run_batch(batch: Batch) -> None:
    plan = batch.plan()
    os.makedirs(batch.shared_locks, exist_ok=True)
    slots = _slots(batch, plan)
    queue = [(run, True) for run in reversed(list(plan["seeds"]))]
    leaders: dict[int, str] = {}
    waits = pauses(0.001, 0.25)
    while queue or leaders:
        while queue and len(leaders) < len(slots):
            run, preload = queue.pop()
            leaders[processes.fork(functools.partial(_lead, batch, plan, run, slots, preload))] = run
            waits = pauses(0.001, 0.25)
        time.sleep(next(waits))
        for pid, run in list(leaders.items()):
            code = processes.exit_code(pid)
            if code is not None:
                del leaders[pid]
                if code and _without_preload(batch, run):
                    queue.append((run, False))
            elif Stop(batch, plan, run).wait():
                os.kill(pid, signal.SIGTERM)  # it may be deep in an import


def run_task(batch: Batch, index: int) -> None:
    """One element of a Slurm array."""
    plan = batch.plan()
    run, seed = tasks_of(plan)[index]
    job = batch.job(run)
    device = facts.devices(plan["device"])[0]
    probe.enter(job, device)
    keep(batch, job, seed, device, Stop(batch, plan, run))
