"""Runs a batch as a process of this machine."""

from __future__ import annotations

import os
import signal
import subprocess
from typing import IO, Any, Protocol

from ...portable.places import machine_id
from . import facts, standby
from .batch import Batch, Plan, Refusal, Wanted
from .files import last_lines, read_json, write_json
from .launching import worker_argv
from .locks import try_lock
from .processes import signal_group
from .scheduler import Verdict, Verdicts

LAUNCHER_PATIENCE = 20


class Lifeline(Protocol):
    """Our end of a worker's stdin."""

    def close(self) -> None: ...


_lifelines: dict[str, Lifeline | None] = {}


def check(plan: Plan, devices: set[tuple[str, int]]) -> str:
    if plan["launcher"]:  # behind it, the trials may see other devices than we do
        return ""
    for device, gpus in devices:
        facts.devices(device, gpus)
    if all(device == "cpu" for device, _ in devices):
        idle = facts.gpus()
        if idle:
            return f"the seeds run on the CPU; --device cuda would use {len(idle)} GPU(s)"
    return ""


def _launched(plan: Plan, argv: list[str]) -> list[str]:
    if not plan["launcher"]:
        return argv
    # The shell stays, to hold the lock for a launcher that closes what it inherits.
    return ["sh", "-c", f'{plan["launcher"].strip()} "$@"; exit', "launcher", *argv]


def _start_worker(batch: Batch, plan: Plan, log: IO[bytes], alive: int) -> Lifeline | None:
    line = standby.give_batch(batch.folder, log.fileno(), alive)
    if line:
        return line
    return subprocess.Popen(
        _launched(plan, worker_argv("batch", batch.folder)),
        stdin=subprocess.PIPE if plan["attached"] else subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        pass_fds=[alive],
        start_new_session=True,
    ).stdin


def submit(batch: Batch, plan: Plan) -> None:
    alive = try_lock(batch.path("alive"))  # every process of the worker inherits it
    if alive is None:
        return
    try:
        write_json(batch.path("machine.json"), [machine_id(), os.uname().nodename])
        with open(batch.log, "ab") as log:
            _lifelines[batch.folder] = _start_worker(batch, plan, log, alive)
    finally:
        os.close(alive)


def let_go(batch: Batch) -> None:
    """Interrupts an attached batch, as the end of this process would."""
    lifeline = _lifelines.pop(batch.folder, None)
    if lifeline:
        lifeline.close()


def _other_machine(batch: Batch) -> str:
    """The name of the machine that runs the batch, unless it is this one."""
    try:
        machine, name = read_json(batch.path("machine.json"))
    except (FileNotFoundError, ValueError):
        return ""
    return "" if machine == machine_id() else str(name)


def _is_alive(batch: Batch) -> bool:
    lock = try_lock(batch.path("alive"))
    if lock is not None:
        os.close(lock)
    return lock is None


def verdicts(batch: Batch, plan: Plan, wanted: Wanted) -> Verdicts:
    elsewhere = _other_machine(batch)
    if elsewhere and not os.path.exists(batch.worker_ended):
        silent = Verdict("silent", "cancelled", f"{elsewhere}, which alone can tell whether it still runs")
        return lambda job, seed, begun: silent
    if not elsewhere and _is_alive(batch):
        waiting = f"its launcher ({plan['launcher']}) or a free device" if plan["launcher"] else ""
        return lambda job, seed, begun: Verdict("active", cause=waiting)
    words = "".join(last_lines(batch.log, 1))

    def verdict(job: str, seed: int, begun: bool) -> Verdict:
        if words and not begun:
            return Verdict("ended", "not_started", words)
        if plan["remote"] and begun:
            return Verdict("ended", "no_result", f"lost: its worker ended without a result. {words}".strip())
        return Verdict("ended", "interrupted", f"interrupted: {words}" if words else "interrupted")

    return verdict


def cancel(batch: Batch, plan: Plan, job: str) -> None:
    """Nothing to do: the worker looks for the cancel file."""


def _survey_behind_launcher(batch: Batch, plan: Plan, device: str) -> dict[str, Any]:
    answer = batch.path("survey.json")
    with open(batch.log, "ab") as log:
        argv = _launched(plan, worker_argv("survey", answer, device))
        worker = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        worker.wait(LAUNCHER_PATIENCE)
    except subprocess.TimeoutExpired:
        signal_group(worker.pid, signal.SIGTERM)
        hint = f"its launcher was still waiting after {LAUNCHER_PATIENCE} s, so nothing was tried behind it"
        return {**facts.survey("cpu"), "hints": [hint]}
    if not os.path.exists(answer):
        cause = f"its launcher ended with exit code {worker.returncode}, and the worker did not answer"
        raise Refusal(cause, *last_lines(batch.log, 8), "mend the host's `launcher` or `device` in ara.yaml")
    return dict(read_json(answer))


def rehearse(batch: Batch, plan: Plan, device: str) -> dict[str, Any]:
    found = _survey_behind_launcher(batch, plan, device) if plan["launcher"] else facts.survey(device)
    if plan["remote"] and facts.kills_at_logout():
        found["hints"].append(
            "logind has KillUserProcesses=yes, so a run ends when its ssh connection does; "
            "run `loginctl enable-linger` there and set  launcher: systemd-run --user --scope"
        )
    return found
