"""Runs a batch as Slurm job arrays: one element for each seed."""

from __future__ import annotations

import contextlib
import math
import os
import re
import shlex
import subprocess
import time

from .batch import Batch, Plan, Refusal, read_json, tail, tasks_of, touch, write_json
from .entry import worker_argv
from .scheduler import Fate, Fates

SHARED_DISK_LAG = 60
_KILLED = {
    "TIMEOUT": "timeout: Slurm's time limit ended it (TIMEOUT)",
    "DEADLINE": "timeout: Slurm's deadline passed (DEADLINE)",
    "PREEMPTED": "pre-empted: Slurm gave its node to another job (PREEMPTED)",
    "OUT_OF_MEMORY": "out of memory: Slurm ended it (OUT_OF_MEMORY)",
    "NODE_FAIL": "lost: its node failed (NODE_FAIL)",
    "BOOT_FAIL": "lost: its node did not boot (BOOT_FAIL)",
}
# squeue forgets a job after five minutes and sacct may be off, but Slurm also writes into the job's log.
_LOG_WORDS = (
    ("DUE TO TIME LIMIT", "TIMEOUT"),
    ("DUE TO PREEMPTION", "PREEMPTED"),
    ("DUE TO NODE FAIL", "NODE_FAIL"),
    ("oom-kill", "OUT_OF_MEMORY"),
    ("oom_kill", "OUT_OF_MEMORY"),
    (" CANCELLED AT ", "CANCELLED"),
)


def ask(*argv: str) -> str:
    # A default such as SQUEUE_PARTITION would hide our jobs, and they would pass for lost.
    filters = ("SQUEUE_", "SACCT_", "SCANCEL_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(filters)}
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=env
        )
    except OSError as error:
        raise Refusal(
            f"cannot run {argv[0]}: {error.strerror}", "put Slurm on the PATH with `setup`"
        ) from None
    if done.returncode:
        words = done.stderr.strip().splitlines() or [f"{argv[0]} failed"]
        if "contact slurm controller" in done.stderr:
            raise Refusal(*words, "try again when `sinfo` answers there")
        raise Refusal(*words, "check the host's `slurm` options in ara.yaml")
    return done.stdout


def _flags(given: dict[str, str | None]) -> list[str]:
    flags = []
    for key, value in given.items():
        name, switch = key.lstrip("-").replace("_", "-"), "true" if value is None else value.lower()
        flag, joint = (f"-{name}", "") if len(name) == 1 else (f"--{name}", "=")
        if switch != "false":
            flags.append(flag if switch == "true" else f"{flag}{joint}{value}")
    return flags


def options(plan: Plan) -> list[str]:
    """Of two time limits sbatch takes the last, which is the user's."""
    limit = [f"--time={math.ceil(plan['timeout'] / 60) + 5}"] if plan["timeout"] else []
    return [*limit, *_flags(plan["slurm"] or {})]


def partitions(given: dict[str, str | None]) -> list[str]:
    """For `ara hosts`. Refuses options that Slurm would not take."""
    listing = ask("sinfo", "-h", "-o", "%P (%a, nodes: %D, gres: %G)")
    ask("sbatch", "--test-only", *_flags({**given, "hold": "false"}), "--wrap=true")
    return listing.replace(", gres: (null)", "").splitlines()


def _ask_about_jobs(plan: Plan, command: str, *argv: str) -> str:
    """On the cluster that they were sent to."""
    cluster = [option for option in options(plan) if option.startswith(("--cluster=", "--clusters=", "-M"))]
    return ask(command, *cluster, *argv)


def _tasks(plan: Plan) -> dict[tuple[str, int], int]:
    return {pair: index for index, pair in enumerate(tasks_of(plan))}


def _arrays(batch: Batch) -> dict[str, int]:
    """The first task of each array, by its job id."""
    path = batch.path("arrays.json")
    return dict(read_json(path)) if os.path.exists(path) else {}


def submit(batch: Batch, plan: Plan) -> None:
    script = batch.path("task.sh")
    command = f"{plan['launcher'].strip()} {shlex.join(worker_argv(batch))}"
    with open(script, "w", encoding="utf-8") as file:
        file.write(f'#!/bin/bash\n{plan["prelude"]}\nexec {command} "$1"\n')
    limit = re.search(r"MaxArraySize\s*=\s*([1-9]\d*)", ask("scontrol", "show", "config"))
    size, count = int(limit[1]) if limit else 1000, len(_tasks(plan))
    at_once = 1 if plan["serial"] else plan["jobs"]
    arrays: dict[str, int] = {}
    for first in range(0, count, size):
        span = f"0-{min(size, count - first) - 1}" + (f"%{at_once}" if at_once else "")
        ours = [f"--array={span}", f"--job-name=ara-{batch.name}", f"--chdir={batch.folder}"]
        ours += [f"--output=slurm-{first}-%a.log", "--no-requeue", "--parsable"]
        ours += ["--dependency=singleton"] if at_once and first else []
        answer = ask("sbatch", *options(plan), *ours, script, str(first))
        arrays[answer.split()[-1].split(";")[0]] = first
        write_json(batch.path("arrays.json"), arrays)


def _states(listing: str, arrays: dict[str, int]) -> dict[int, tuple[str, str]]:
    rows = re.findall(r"^(\d+)_(\d+)\|(\w+)[^|\n]*\|(.*)$", listing, re.MULTILINE)
    return {arrays[job] + int(index): (state, why) for job, index, state, why in rows if job in arrays}


def _settled(batch: Batch, task: int) -> bool:
    """Whether a finished task's files have had time to show on this node."""
    marker = batch.path(f"ended-{task}")
    if not os.path.exists(marker):
        touch(marker)
    return time.time() - os.path.getmtime(marker) > SHARED_DISK_LAG


def fates(batch: Batch, plan: Plan) -> Fates:
    arrays, tasks = _arrays(batch), _tasks(plan)
    try:
        listing = _ask_about_jobs(
            plan, "squeue", "-ahr", "-t", "all", "-n", f"ara-{batch.name}", "-o", "%F_%K|%T|%r"
        )
    except Refusal as refusal:  # the controller is busy or restarting: the jobs may be fine
        words = f"Slurm to answer ({refusal.args[0]})"
        return lambda run, seed, begun: Fate("active", words)
    states = _states(listing, arrays)
    if arrays and len(states) < len(tasks):
        with contextlib.suppress(Refusal):
            remembered = _ask_about_jobs(
                plan, "sacct", "-nXP", "-j", ",".join(arrays), "-o", "JobID,State,Reason"
            )
            states = {**_states(remembered, arrays), **states}

    def fate(run: str, seed: int, begun: bool) -> Fate:
        task = tasks[run, seed]
        state, why = states.get(task, ("", ""))
        if state not in ("", "COMPLETED", "FAILED", "CANCELLED", *_KILLED):
            return Fate("active", f"Slurm: {state} ({why})" if state == "PENDING" else "", overrules=True)
        first = max((start for start in arrays.values() if start <= task), default=0)
        log = tail(batch.path(f"slurm-{first}-{task - first}.log"))
        state = state or next((meaning for words, meaning in _LOG_WORDS if words in log), "")
        if state in _KILLED:
            return Fate("no_result", _KILLED[state], overrules=True)
        if state == "CANCELLED":
            return Fate("cancelled", "cancelled in Slurm", overrules=True)
        if (
            state == "COMPLETED"
            and not os.path.exists(batch.seed(run, seed).done)
            and not _settled(batch, task)
        ):
            return Fate("active")
        if not begun and (log or state == "FAILED"):
            return Fate("not_started", log.rpartition("\n")[2] or f"Slurm could not start it ({why})")
        if not begun and not state:  # Slurm keeps no trace of an element that is cancelled while pending
            return Fate("cancelled")
        return Fate("no_result", f"lost: it left no result, and Slurm says {state or 'nothing of it'}")

    return fate


def cancel(batch: Batch, plan: Plan, run: str) -> None:
    arrays, tasks = _arrays(batch), _tasks(plan)
    names = []
    for seed in plan["seeds"][run] if arrays else ():
        first, job = max((first, job) for job, first in arrays.items() if first <= tasks[run, seed])
        if not os.path.exists(batch.seed(run, seed).done):
            names.append(f"{job}_{tasks[run, seed] - first}")
    if names:
        _ask_about_jobs(plan, "scancel", "--quiet", *names)
