"""Runs trials on this machine, in the project itself or in a copy."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from ara_cli.errors import HostError
from ara_cli.hashing import hash_file
from ara_cli.ledger import layout, placing
from ara_cli.runner.transport import Shipment
from ara_cli.runner.work import Observer
from ara_cli.runner.worker import control, copies, direct, steps
from ara_cli.runner.worker.batch import Batch, Job, Plan, Progress, Refusal, Wanted


@contextlib.contextmanager
def _as_host_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise HostError(*refusal.args) from None


class Local:
    pauses = (0.002, 0.5)

    def __init__(self, folder: str, root: str, observer: Observer) -> None:
        self.batch, self.root, self.observer = Batch(folder), root, observer

    def survey(self, plan: Plan, device: str) -> dict[str, Any]:
        with _as_host_error():
            return control.rehearse(self.batch, plan, device)

    def has_large(self, files: list[tuple[str, str]]) -> list[bool]:
        placing.prepare(self.root)
        with control.lasting_hasher(layout.work_folder(self.root)) as hasher:
            return [steps.is_intact(path, digest, hasher) for path, digest in files]

    def _isolate(self, jobs: list[Job], files: dict[str, str]) -> None:
        for job in jobs:
            job["root"] = f"{layout.work_folder(self.root)}/.isolated/{job['run']}"
        listed = [(name, path, hash_file(path)) for name, path in files.items()]
        modes = {name: os.stat(path).st_mode & 0o777 for name, path in files.items()}
        copies.make(self.batch, jobs, listed, modes, self.root)

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str:
        for run, files in shipment.copies.items():
            self._isolate([job for job in jobs if job["run"] == run], files)
        copies.add_step_files(self.batch, shipment.steps)
        with _as_host_error():
            return control.prepare(self.batch, plan, jobs)

    def start(self) -> None:
        control.start(self.batch)

    def poll(self, wanted: Wanted) -> Progress:
        return control.poll(self.batch, wanted)

    def cancel(self, jobs: list[str]) -> None:
        control.cancel(self.batch, jobs)

    def read_log(self, job: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        return control.read_log(self.batch, job, seed, stream, offset)

    def clear(self) -> None:
        copies.remove(self.batch)

    def let_go(self) -> None:
        direct.let_go(self.batch)
