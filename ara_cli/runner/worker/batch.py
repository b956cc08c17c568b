"""A batch is the work of one `ara run`. This module owns its paths and the documents in them."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import time
from typing import Any, Iterator, TypedDict


class Refusal(Exception):
    """The host cannot do what was asked. The arguments are the cause, then the mends."""


class Job(TypedDict):
    """One run of one claim. A template is text and slot names by turns."""

    run: str
    seeds: list[int]
    root: str
    argv: list[list[str]]
    function: str
    preload: bool
    params: dict[str, Any]
    env: dict[str, list[str]]
    result: list[str]
    exit_codes: list[int]
    timeout: float | None
    sources: dict[str, str]  # the fingerprinted files and their hashes
    package: list[str]  # the name and folder of the probe's own package, if it is not in the project
    import_roots: list[str]
    data: list[str]
    large: str  # where outputs go that stay out of git
    large_label: str  # that place, as the record names it


class Plan(TypedDict):
    seeds: dict[str, list[int]]  # by run
    device: str
    jobs: int | None
    attached: bool  # the seeds stop when the client does
    remote: bool
    serial: bool  # some seeds share a result file
    timeout: float | None  # the longest, if every job has one
    prelude: str  # shell text that sets the host up
    launcher: str
    slurm: dict[str, str | None] | None
    hashes: dict[str, list[str]]  # a Hasher's memo


class Skipped(TypedDict):
    run: str
    seed: int
    state: str
    cause: str


class Progress(TypedDict):
    done: list[dict[str, Any]]  # the fields of a seed's record, and "run"
    skipped: list[Skipped]  # seeds that will never start
    running: list[tuple[str, int]]
    waiting: str  # why the rest are not running, if known


class Batch:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = os.path.basename(folder)
        self.plan_file = self.path("plan.json")
        self.alive_lock = self.path("alive.lock")  # held by every process of the worker
        self.control_lock = self.path("control.lock")
        self.started = self.path("started")
        self.log = self.path("worker.log")
        self.shared_locks = os.path.join(os.path.dirname(folder), ".locks")  # between batches

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def plan(self) -> Plan:
        plan: Plan = read_json(self.plan_file)
        return plan

    def job(self, run: str) -> Job:
        job: Job = read_json(self.path(run, "job.json"))
        return job

    def cancel_file(self, run: str) -> str:
        return self.path(run, "cancel")

    def cancelled(self, run: str) -> bool:
        return os.path.exists(self.cancel_file(run)) or not os.path.exists(self.path(run))

    def seed(self, run: str, seed: int) -> SeedFolder:
        return SeedFolder(self.path(run, f"seed-{seed}"), seed)

    def write(self, plan: Plan, jobs: list[Job]) -> None:
        for job in jobs:
            os.makedirs(self.path(job["run"]), exist_ok=True)
            write_json(self.path(job["run"], "job.json"), job)
        write_json(self.plan_file, plan)

    def remove(self) -> None:
        """It vanishes at once, so that half a batch is never taken for work."""
        parent = os.path.dirname(self.folder)
        with contextlib.suppress(FileNotFoundError):
            os.rename(self.folder, os.path.join(parent, f".old-{self.name}"))
            for name in os.listdir(parent):  # with any whose removal was cut short
                if name.startswith(".old-"):
                    shutil.rmtree(os.path.join(parent, name), ignore_errors=True)


def tasks_of(plan: Plan) -> list[tuple[str, int]]:
    return [(run, seed) for run, seeds in plan["seeds"].items() for seed in seeds]


class SeedFolder:
    """Whoever creates this folder runs the seed, so no seed starts twice."""

    def __init__(self, folder: str, seed: int) -> None:
        self.folder = folder
        self.seed = seed
        self.out = os.path.join(folder, "out")
        self.log = os.path.join(folder, "log.txt")
        self.stdout = os.path.join(folder, "stdout.txt")
        self.notes = os.path.join(folder, "notes")
        self.secrets = os.path.join(folder, "secrets.json")  # their hashes
        self.begun = os.path.join(folder, "begun.json")
        self.files = os.path.join(folder, "files")  # what becomes the seed's folder of evidence
        self.done = os.path.join(folder, "done.json")


def read_json(path: str) -> Any:
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def write_json(path: str, value: object) -> None:
    """The file appears whole or not at all."""
    draft = f"{path}.{os.getpid()}"
    with open(draft, "w", encoding="utf-8") as file:
        file.write(json.dumps(value))
    os.replace(draft, path)


def touch(path: str) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o666))


def tail(path: str, size: int = 2000) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - size))
            return file.read(size).decode(errors="replace").strip()
    except OSError:
        return ""


def try_lock(path: str, wait: bool = False) -> int | None:
    """A lock dies with the last process that holds it, which a recorded pid cannot promise."""
    handle = os.open(path, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(handle)
        return None
    return handle


@contextlib.contextmanager
def locked(path: str) -> Iterator[None]:
    with open(path, "a") as file:
        with contextlib.suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def pauses(shortest: float, longest: float) -> Iterator[float]:
    """How long to sleep between looks: a twentieth of the wait so far."""
    start = time.monotonic()
    while True:
        yield min(longest, max(shortest, (time.monotonic() - start) / 20))
