"""What a client can ask about a batch. Each request is safe to repeat after a dropped link."""

from __future__ import annotations

import contextlib
import importlib
import os
from typing import Any, Iterator, cast

from ...hashing import CHUNK, Hasher
from . import steps
from .batch import Batch, Job, Outcome, Plan, Progress, Refusal, Skipped, Wanted, no_progress, tasks_of
from .files import is_sound, read_json, touch, write_json
from .locks import NoLocks, locked, try_lock
from .scheduler import Scheduler, Verdict, Verdicts

SCHEDULERS = {"direct": ".direct", "slurm": ".slurm"}  # each module is imported on first use

LOG_CHUNK = 1 << 20


def _scheduler(plan: Plan) -> Scheduler:
    return cast(Scheduler, importlib.import_module(SCHEDULERS[plan["scheduler"]], __package__))


@contextlib.contextmanager
def lasting_hasher(folder: str) -> Iterator[Hasher]:
    """What it learns is kept beside the batches, so that a large file is read once and not once a run."""
    path = os.path.join(folder, ".hashes.json")
    known = read_json(path) if is_sound(path) else {}
    hasher = Hasher(dict(known))
    yield hasher
    if hasher.memo != known:
        write_json(path, hasher.memo)


def _require_data(job: Job, plan: Plan) -> None:
    mend = "set the host's `data_root` in ara.yaml" if plan["remote"] else "mend probe.data"
    for path in job["data"]:
        if not os.path.exists(os.path.join(job["root"], path)):
            raise Refusal(f"data '{path}' is not on {os.uname().nodename}", f"put it there, or {mend}")


def _require_locks(batch: Batch, plan: Plan) -> None:
    try:
        handle = try_lock(batch.path("alive"))
    except NoLocks:
        folder = "the host's `workdir`" if plan["remote"] else "the project"
        raise Refusal(
            f"the file system of {folder} has no locks (flock), which a run without Slurm needs",
            "have it mounted with flock or localflock, move to another disk, or use a host with `slurm`",
        ) from None
    if handle is not None:
        os.close(handle)


def _hash_large_sources(jobs: list[Job], hasher: Hasher) -> None:
    """Once, or each trial would read them again to tell that they are unchanged."""
    for path in {os.path.join(job["root"], key) for job in jobs for key in job["sources"]["declared"]}:
        with contextlib.suppress(OSError):
            if os.path.getsize(path) >= CHUNK:
                hasher.source(path)


def prepare(batch: Batch, plan: Plan, jobs: list[Job]) -> str:
    """Refuses what cannot work before anything is recorded. Returns a note for the user, if there is one."""
    for job in jobs:
        _require_data(job, plan)
    if plan["scheduler"] == "direct":
        _require_locks(batch, plan)
    note = _scheduler(plan).check(plan, {(job["device"], job["gpus"] or 0) for job in jobs})
    with lasting_hasher(os.path.dirname(batch.folder)) as hasher:
        _hash_large_sources(jobs, hasher)
        for job in jobs:
            if job["data"]:
                from . import sources  # a client starts sooner without it

                sources.prepare(job["sources"], job["root"], hasher)
            steps.prepare(job, hasher)
    write_json(batch.hashes, hasher.memo)
    batch.write(plan, jobs)
    return note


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
            cancel(batch, list(plan["seeds"]))
            raise


def _verdicts(batch: Batch, plan: Plan, wanted: Wanted) -> Verdicts:
    refused = batch.path("refused.json")
    if not os.path.exists(batch.started):  # the client died first, and a late request must not start it now
        write_json(refused, "it never started on its host")
        touch(batch.started)
    if os.path.exists(refused):
        cause = read_json(refused)
        return lambda job, seed, begun: Verdict("ended", "cancelled" if begun else "not_started", cause)
    return _scheduler(plan).verdicts(batch, plan, wanted)


def _presumed_lost(batch: Batch, job: str, seed: int) -> str:
    return batch.path(job, f"presumed-lost-{seed}")


def _outcome(batch: Batch, job: str, seed: int, verdict: Verdict, begun: bool) -> Outcome | None:
    """A trial's outcome, if it has one or can be given one."""
    trial = batch.trial_files(job, seed)
    if verdict.life == "active" and verdict.overrules:  # the scheduler may yet say that it was cut short
        return None
    if not (begun and is_sound(trial.done)):
        has_ended = verdict.life == "ended" and (begun or verdict.state == "no_result")
        if not has_ended and verdict.life != "presumed":
            return None
        from . import closing  # seldom needed, and a client starts sooner without it

        if not has_ended and not closing.has_exited(trial):
            return None
        closing.salvage(batch, batch.job(job), seed, verdict.state, verdict.cause)
    outcome: Outcome = read_json(trial.done)
    finished_before_cancel = verdict.state == "cancelled" and outcome["state"] == "finished"
    turned_up_late = os.path.exists(_presumed_lost(batch, job, seed))
    if verdict.overrules and not (finished_before_cancel or turned_up_late):
        outcome["state"], outcome["cause"] = verdict.state, verdict.cause
        outcome["record"]["ran_through"] = False
    return outcome


def _without_the_folder(batch: Batch, wanted: Wanted) -> Progress:
    """A folder that is not there may only be unmounted, unless a worker saw it deleted."""
    progress = no_progress()
    cause = "lost: the host no longer has its work folder"
    lost = [Skipped(job=job, seed=seed, state="no_result", cause=cause) for job, seed in tasks_of(wanted)]
    if os.path.exists(batch.deletion_notice):
        progress["done"] = [Outcome(record={}, used=None, **trial) for trial in lost]
    else:
        progress["silent"] = lost
        progress["away"] = True
    return progress


def _add_news(progress: Progress, batch: Batch, job: str, seed: int, verdict: Verdict, begun: bool) -> None:
    outcome = _outcome(batch, job, seed, verdict, begun)
    written_off = Skipped(job=job, seed=seed, state=verdict.state, cause=verdict.cause)
    if outcome:
        progress["done"].append(outcome)
    elif not begun and batch.is_cancelled(job) and verdict.state != "not_started":
        progress["skipped"].append(Skipped(job=job, seed=seed, state="cancelled", cause=""))
    elif verdict.life == "ended":
        progress["skipped"].append(written_off)
    elif verdict.life == "presumed":
        touch(_presumed_lost(batch, job, seed))
        progress["presumed"].append(written_off)
    else:
        if begun:
            progress["running"].append((job, seed))
        if verdict.life == "silent":
            progress["silent"].append(Skipped(job=job, seed=seed, state=verdict.state, cause=verdict.state))
        if verdict.life == "silent" or not begun:
            progress["waiting"] = progress["waiting"] or verdict.cause


def poll(batch: Batch, wanted: Wanted) -> Progress:
    if not is_sound(batch.plan_file):
        return _without_the_folder(batch, wanted)
    progress = no_progress()
    with locked(batch.control_lock):
        verdicts = _verdicts(batch, batch.plan(), wanted)
        for job, seeds in wanted.items():
            # Listed after the scheduler has spoken, or a trial could begin and end unseen in between.
            present = set(os.listdir(batch.path(job)))
            for seed in seeds:
                begun = f"seed-{seed}" in present
                _add_news(progress, batch, job, seed, verdicts(job, seed, begun), begun)
    return progress


def cancel(batch: Batch, jobs: list[str]) -> None:
    if not is_sound(batch.plan_file):
        return
    plan = batch.plan()
    for job in jobs:
        touch(batch.cancel_file(job))
    for job in jobs:
        _scheduler(plan).cancel(batch, plan, job)


def rehearse(batch: Batch, plan: Plan, device: str) -> dict[str, Any]:
    return _scheduler(plan).rehearse(batch, plan, device)


def read_log(batch: Batch, job: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
    """Whole lines from `offset` on, and the next offset."""
    trial = batch.trial_files(job, seed)
    try:
        with open(trial.stdout if stream == "stdout" else trial.log, "rb") as file:
            file.seek(offset)
            content = file.read(LOG_CHUNK)
    except OSError:
        return "", offset
    end = max(content.rfind(b"\n"), content.rfind(b"\r", 0, -1)) + 1  # a last \r may be half of \r\n
    if end or len(content) < LOG_CHUNK:
        content = content[:end]
    return content.decode(errors="replace"), offset + len(content)
