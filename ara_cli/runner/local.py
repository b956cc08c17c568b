"""Runs seeds on this machine, in the project itself."""

from typing import Any

from ara_cli.errors import HostError
from ara_cli.runner.backend import Shipment
from ara_cli.runner.worker import control, direct, facts
from ara_cli.runner.worker.batch import Batch, Job, Plan, Progress, Refusal


class Local:
    pauses = (0.004, 0.5)

    def __init__(self, folder: str) -> None:
        self.batch = Batch(folder)

    def survey(self) -> dict[str, Any]:
        return facts.survey()

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str:
        try:
            return control.prepare(self.batch, plan, jobs)
        except Refusal as refusal:
            raise HostError(*refusal.args) from None

    def start(self) -> None:
        control.start(self.batch)

    def poll(self, wanted: dict[str, list[int]]) -> Progress:
        return control.poll(self.batch, wanted)

    def cancel(self, run: str) -> None:
        control.cancel(self.batch, run)

    def read_log(self, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        return control.read_log(self.batch, run, seed, stream, offset)

    def clear(self) -> None:
        control.clear(self.batch)

    def let_go(self) -> None:
        direct.let_go(self.batch)
