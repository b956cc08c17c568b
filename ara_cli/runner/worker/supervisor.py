"""Spreads a batch's trials over a machine.

Jobs that differ only in their params form a group. Each group has a leader, which imports what its trials can
share, and below the leader each trial has a keeper.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import signal
import time
from typing import NamedTuple

from . import facts, pack, probe, processes, sharing
from .batch import Batch, Job, Plan, tasks_of
from .files import pauses, touch
from .keeper import Stop, keep
from .sharing import Depth, Shared
from .slots import Held, Slots


class Group(NamedTuple):
    jobs: list[Job]
    slots: Slots
    depths: list[Depth]  # of sharing that are still to be tried

    @property
    def leaders_at_once(self) -> int:
        """One that imports nothing may wait ready, so that no place idles between two short trials."""
        may_wait_ready = self.depths[0] == "nothing" and self.slots.count > 1
        return self.slots.count + may_wait_ready

    def traces(self, batch: Batch) -> str:
        return batch.path(self.jobs[0]["name"], f"import-{self.depths[0]}")


def _groups(batch: Batch, plan: Plan) -> list[Group]:
    alike: dict[str, list[Job]] = {}
    for name in plan["seeds"]:
        job = batch.job(name)
        paths = job["sources"]["import_roots"], job["sources"]["package"]
        key = [job["run"], job["function"], job["argv"][:2], job["env"], job["sharing"], paths]
        alike.setdefault(json.dumps(key), []).append(job)
    slots: dict[tuple[str, int | None], Slots] = {}
    groups = []
    for jobs in alike.values():
        needs = jobs[0]["device"], jobs[0]["gpus"]
        if needs not in slots:
            slots[needs] = Slots(batch, plan, jobs[0])
        trials = sum(len(job["seeds"]) for job in jobs)
        groups.append(Group(jobs, slots[needs], sharing.depths_to_try(jobs[0], trials, slots[needs].kind)))
    return groups


def _share(batch: Batch, group: Group) -> Shared:
    """If the import cannot be shared, or kills this process, the supervisor tries the next depth."""
    if group.depths[0] == "nothing":
        return Shared()
    shared = sharing.share(group.jobs[0], group.depths[0], group.traces(batch))
    if shared is None:
        processes.end_descendants()
        os._exit(1)
    return shared


def _await_room(slots: Slots, job: Job, seed: int, stop: Stop) -> Held | None:
    waits, pause = pauses(0.001, 0.25), 0.0
    while not stop.wait(job["name"], pause):
        with contextlib.suppress(FileNotFoundError):  # the folder is away for now
            held = slots.take(job, seed)
            if held:
                return held
        pause = next(waits)
    return None


def _lead(batch: Batch, group: Group, stop: Stop) -> None:
    if stop.wait(group.jobs[0]["name"]):
        return
    for job in group.jobs:
        probe.enter(job, group.slots.kind)
    processes.adopt_orphans()  # of the import, or of a keeper that is killed
    shared = _share(batch, group)
    signal.signal(signal.SIGTERM, stop.on_signal)
    keepers: list[int] = []
    for job in group.jobs:
        for seed in job["seeds"]:
            held = _await_room(group.slots, job, seed, stop)
            if held is None:
                break
            keepers = [pid for pid in keepers if processes.exit_code(pid) is None]
            keepers.append(processes.fork(functools.partial(keep, batch, job, seed, held, shared, stop)))
            held.hand_over()
    for pid in keepers:
        os.waitpid(pid, 0)
    processes.end_descendants()


def run_batch(batch: Batch) -> None:
    plan = batch.plan()
    os.makedirs(batch.shared_locks, exist_ok=True)
    stop = Stop(batch, plan)
    queue = _groups(batch, plan)[::-1]
    if queue:
        pack.warm_up(queue[-1].jobs[0]["root"])
    leaders: dict[int, Group] = {}
    waits = pauses(0.001, 0.25)
    all_ended_well = True
    while queue or leaders:
        while queue and len(leaders) < queue[-1].leaders_at_once:
            group = queue.pop()
            leaders[processes.fork(functools.partial(_lead, batch, group, stop))] = group
            waits = pauses(0.001, 0.25)
        time.sleep(next(waits))
        for pid, group in list(leaders.items()):
            code = processes.exit_code(pid)
            if code is None:
                if stop.wait(group.jobs[0]["name"]):
                    os.kill(pid, signal.SIGTERM)  # it may be deep in an import
                continue
            del leaders[pid]
            if code and _has_begun(batch, group):
                all_ended_well = False  # its keepers may still be running
            elif code and group.depths[1:]:
                queue.append(group._replace(depths=group.depths[1:]))
    if all_ended_well:
        with contextlib.suppress(OSError):
            touch(batch.worker_ended)


def _has_begun(batch: Batch, group: Group) -> bool:
    job = group.jobs[0]
    return os.path.exists(batch.trial(job, job["seeds"][0]).folder)


def run_task(batch: Batch, number: int) -> None:
    """One trial that a scheduler has placed. It gets the whole of its allocation."""
    from . import slurm  # a local worker starts sooner without it

    plan = batch.plan()
    name, seed = tasks_of(plan["seeds"])[number]
    job = batch.job(name)
    device = facts.joined(facts.devices(job["device"], job["gpus"] or 0))
    probe.enter(job, device.kind)
    keep(batch, job, seed, Held(device), Shared(), Stop(batch, plan, slurm.end_is_announced))
