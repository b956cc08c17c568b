"""A batch is what one `ara run` sends to one host. This module owns its paths and the documents in them."""

from __future__ import annotations

import contextlib
import os
import shutil
from typing import TYPE_CHECKING, Any, Dict, List, Optional, TypedDict

from .files import read_json, write_json
from .trial import TrialFolder

if TYPE_CHECKING:
    from .pack import Kept, PackJob
    from .results import ResultJob
    from .sources import SourcesJob

Options = Dict[str, Optional[str]]  # for a scheduler, as ara.yaml has them
Wanted = Dict[str, List[int]]  # some seeds of some jobs


class Refusal(Exception):
    """The host cannot do what was asked. The arguments are the cause, then the mends."""


class StepInput(TypedDict):
    """The output of another probe's trial that fills a slot."""

    name: str  # its file name, which a reader may go by
    sha256: str
    large: str  # where it lies, if it stays out of git (on a host, below large/); a small one is in the batch


class Sharing(TypedDict):
    """What the trials of a job may import once, and then fork from."""

    function: bool
    libraries: list[str]  # failing that, or for a script
    optimisers: bool  # they use torch.optim, whose first use imports much more


class Job(TypedDict):
    """One arm of one run. A template is text and slot names by turns."""

    name: str
    run: str
    seeds: list[int]
    root: str
    argv: list[list[str]]
    function: str
    params: dict[str, Any]
    optional: list[str]  # params that a function need not take
    env: dict[str, list[str]]
    steps: dict[str, dict[str, StepInput]]  # by seed, then by slot
    sharing: Sharing
    device: str
    gpus: int | None
    turns: str  # if set, trials with the same one run one at a time
    timeout: float | None
    exit_codes: list[int]
    data: list[str]
    large: str  # where the run's outputs go that stay out of git
    large_label: str  # that place, as the record names it
    prefix: str  # of its trials' names, before "seed-1"
    sources: SourcesJob
    result: ResultJob
    pack: PackJob


class Plan(TypedDict):
    seeds: Wanted  # by job
    at_once: int | None
    attached: bool  # the trials stop when the client does
    remote: bool
    prelude: str  # shell text that sets the host up
    launcher: str
    scheduler: str
    options: Options


class Reported(TypedDict, total=False):
    """The fields of a trial's record that a worker knows. One that never ran has few of them."""

    exit_code: int
    started: str
    seconds: float | None
    ran_through: bool
    result_file: str
    environment: dict[str, Any]
    files: dict[str, str]
    kept: dict[str, Kept]
    refused: list[str]


class Outcome(TypedDict):
    """What a trial came to."""

    job: str
    seed: int
    state: str
    cause: str
    record: Reported
    used: Any  # the files that it was seen to use, for the client to weigh


class Skipped(TypedDict):
    """A trial that left nothing, and never will."""

    job: str
    seed: int
    state: str
    cause: str


class Progress(TypedDict):
    done: list[Outcome]
    skipped: list[Skipped]
    running: list[tuple[str, int]]
    waiting: str  # why the rest are not running, if known
    silent: list[
        Skipped
    ]  # nobody here can tell what became of these; this is what giving them up would record
    presumed: list[Skipped]  # these are taken for lost, but a result may still turn up
    away: bool  # the batch's folder is not there just now


def no_progress() -> Progress:
    return Progress(done=[], skipped=[], running=[], waiting="", silent=[], presumed=[], away=False)


def tasks_of(seeds: Wanted) -> list[tuple[str, int]]:
    return [(job, seed) for job in seeds for seed in seeds[job]]


class Batch:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = os.path.basename(folder)
        self.plan_file = self.path("plan.json")
        self.hashes = self.path("hashes.json")  # of large files, made before any trial was queued
        self.control_lock = self.path("control.lock")
        self.started = self.path("started")
        self.worker_ended = self.path("ended")  # how another machine learns of it
        self.log = self.path("worker.log")
        self.shared_locks = os.path.join(os.path.dirname(folder), ".locks")  # between batches
        # Outside the folder: there a worker says that it saw the folder deleted.
        self.deletion_notice = os.path.expanduser(f"~/.cache/ara/deleted/{self.name}")

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def plan(self) -> Plan:
        plan: Plan = read_json(self.plan_file)
        return plan

    def job(self, name: str) -> Job:
        job: Job = read_json(self.path(name, "job.json"))
        return job

    def cancel_file(self, job: str) -> str:
        return self.path(job, "cancel")

    def is_cancelled(self, job: str) -> bool:
        return os.path.exists(self.cancel_file(job))

    def step_file(self, sha256: str) -> str:
        return self.path("steps", sha256)

    def trial_files(self, job: str, seed: int) -> TrialFolder:
        """For finding files in a trial's folder. Running or packing it takes `trial`."""
        return TrialFolder(self.path(job), seed)

    def trial(self, job: Job, seed: int) -> TrialFolder:
        name = f"{job['prefix']}seed-{seed}"
        large, label = os.path.join(job["large"], name), f"{job['large_label']}/{name}"
        return TrialFolder(self.path(job["name"]), seed, job["root"], large, label)

    def write(self, plan: Plan, jobs: list[Job]) -> None:
        for job in jobs:
            os.makedirs(self.path(job["name"]), exist_ok=True)
            write_json(self.path(job["name"], "job.json"), job)
        write_json(self.plan_file, plan)

    def remove(self) -> None:
        """It vanishes at once, so that half a batch is never taken for work."""
        parent = os.path.dirname(self.folder)
        with contextlib.suppress(FileNotFoundError):
            os.rename(self.folder, os.path.join(parent, f".old-{self.name}"))
            for name in os.listdir(parent):  # with any whose removal was cut short
                if name.startswith(".old-"):
                    shutil.rmtree(os.path.join(parent, name), ignore_errors=True)
