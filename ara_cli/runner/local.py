"""Runs seeds on this machine, in the project itself."""

import contextlib
from collections.abc import Iterator
from typing import Any

from ara_cli.errors import HostError
from ara_cli.runner.backend import Shipment
from ara_cli.runner.worker import control, direct, facts
from ara_cli.runner.worker.batch import Batch, Job, Plan, Progress, Refusal


@contextlib.contextmanager
def _as_host_error() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise HostError(*refusal.args) from None


class Local:
    pauses = (0.002, 0.5)

    def __init__(self, folder: str) -> None:
        self.batch = Batch(folder)

    def survey(self, device: str | None) -> dict[str, Any]:
        with _as_host_error():
            return facts.survey(device)

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str:
        with _as_host_error():
            return control.prepare(self.batch, plan, jobs)

    def start(self) -> None:
        control.start(self.batch)

    def poll(self, wanted: dict[str, list[int]]) -> Progress:
        return control.poll(self.batch, wanted)

    def cancel(self, run: str) -> None:
        control.cancel(self.batch, run)

    def read_log(self, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        return control.read_log(self.batch, run, seed, stream, offset)

    def clear(self) -> None:
        self.batch.remove()

    def let_go(self) -> None:
        direct.let_go(self.batch)
