"""What a client can ask about a batch. Each request is safe to repeat after a dropped link."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from . import direct, facts, slurm
from .batch import Batch, Job, Plan, Progress, Refusal, Skipped, locked, read_json, touch, write_json
from .scheduler import Fate, Fates, Scheduler

LOG_CHUNK = 1 << 20


def _scheduler(plan: Plan) -> Scheduler:
    return direct if plan["slurm"] is None else slurm


def prepare(batch: Batch, plan: Plan, jobs: list[Job]) -> str:
    """Refuses what cannot work before anything is recorded. Returns a note for the user, if there is one."""
    for job in jobs:
        for path in job["data"]:
            if not os.path.exists(os.path.join(job["root"], path)):
                mend = "set the host's `data_root` in ara.yaml" if plan["remote"] else "mend probe.data"
                raise Refusal(f"data '{path}' is not on {os.uname().nodename}", f"put it there, or {mend}")
    runs_here = plan["slurm"] is None and not plan["launcher"]
    if runs_here:
        facts.devices(plan["device"])
    batch.write(plan, jobs)
    if plan["device"] != "cpu":
        return ""
    if any(option.startswith(("--gres=gpu", "--gpus", "-G")) for option in slurm.options(plan)):
        return "the seeds run on the CPU, though the job asks Slurm for GPUs; pass --device cuda to use them"
    idle = facts.gpus() if runs_here else []
    return f"the seeds run on the CPU; --device cuda would use {len(idle)} GPU(s)" if idle else ""


def start(batch: Batch) -> None:
    with locked(batch.control_lock):
        if os.path.exists(batch.started):
            return
        touch(batch.started)
        plan = batch.plan()
        try:
            _scheduler(plan).submit(batch, plan)
        except Refusal as refusal:
            write_json(batch.path("refused.json"), refusal.args[0])
            for run in plan["seeds"]:
                cancel(batch, run)
            raise


def _never_started(cause: str) -> Fates:
    return lambda run, seed, begun: Fate("cancelled" if begun else "not_started", cause)


def _fates(batch: Batch, plan: Plan) -> Fates:
    if not os.path.exists(batch.started):  # the client died first, and a late request must not start it now
        write_json(batch.path("refused.json"), "it never started on its host")
        touch(batch.started)
    if os.path.exists(batch.path("refused.json")):
        return _never_started(read_json(batch.path("refused.json")))
    return _scheduler(plan).fates(batch, plan)


def _report(batch: Batch, run: str, number: int, fate: Fate, begun: bool) -> dict[str, Any] | None:
    """A seed's outcome, if it has one or can be given one."""
    seed = batch.seed(run, number)
    done = begun and os.path.exists(seed.done)
    if fate.state == "active":
        return read_json(seed.done) if done and not fate.overrules else None
    if not done:
        if not begun and fate.state != "no_result":
            return None
        from .keeper import salvage

        salvage(batch.job(run), seed, fate.state, fate.cause)
    outcome: dict[str, Any] = read_json(seed.done)
    stopped_by_it = fate.state != "cancelled" or outcome["state"] != "finished"
    if fate.overrules and stopped_by_it:
        outcome.update(state=fate.state, cause=fate.cause)
    return outcome


def poll(batch: Batch, wanted: dict[str, list[int]]) -> Progress:
    progress = Progress(done=[], skipped=[], running=[], waiting="")
    if not os.path.exists(batch.plan_file):
        lost = {"state": "no_result", "cause": "lost: the host no longer has its work folder", "files": {}}
        progress["done"] = [{**lost, "run": run, "seed": n} for run, seeds in wanted.items() for n in seeds]
        return progress
    with locked(batch.control_lock):
        fates = _fates(batch, batch.plan())
        for run, seeds in wanted.items():
            cancelled = batch.cancelled(run)
            present = set(os.listdir(batch.path(run)))
            for number in seeds:
                begun = f"seed-{number}" in present
                fate = fates(run, number, begun)
                outcome = _report(batch, run, number, fate, begun)
                if outcome:
                    progress["done"].append(outcome)
                elif begun:
                    progress["running"].append((run, number))
                elif cancelled and fate.state != "not_started":
                    progress["skipped"].append(Skipped(run=run, seed=number, state="cancelled", cause=""))
                elif fate.state != "active":
                    progress["skipped"].append(
                        Skipped(run=run, seed=number, state=fate.state, cause=fate.cause)
                    )
                else:
                    progress["waiting"] = progress["waiting"] or fate.cause
    return progress


def cancel(batch: Batch, run: str) -> None:
    if os.path.exists(batch.plan_file):
        touch(batch.cancel_file(run))
        plan = batch.plan()
        _scheduler(plan).cancel(batch, plan, run)


def read_log(batch: Batch, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
    """Whole lines from `offset` on, and the next offset."""
    folder = batch.seed(run, seed)
    with contextlib.suppress(OSError), open(
        folder.stdout if stream == "stdout" else folder.log, "rb"
    ) as file:
        file.seek(offset)
        content = file.read(LOG_CHUNK)
        end = max(content.rfind(b"\n"), content.rfind(b"\r", 0, -1)) + 1  # a last \r may be half of \r\n
        content = content[:end] if end or len(content) < LOG_CHUNK else content
        return content.decode(errors="replace"), offset + len(content)
    return "", offset
