"""What a place to run seeds must offer, and how to open one."""

from typing import Any, Literal, Protocol

from ara_cli.runner.worker.batch import Job, Plan, Progress
from ara_cli.spec.config import Host

Kind = Literal["local", "ssh", "slurm"]

# For each run, the files that it needs: their names in the project, and where they are now.
Shipment = dict[str, dict[str, str]]


class Backend(Protocol):
    """Serves one batch, whose folder on this machine it is given. Raises HostError."""

    pauses: tuple[float, float]  # the shortest and longest time between polls

    def survey(self, device: str | None) -> dict[str, Any]: ...
    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str: ...
    def start(self) -> None: ...
    def poll(self, wanted: dict[str, list[int]]) -> Progress:
        """The files of the seeds that are done are in the batch's folder when this returns."""

    def cancel(self, run: str) -> None: ...
    def read_log(self, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]: ...
    def clear(self) -> None: ...
    def let_go(self) -> None:
        """What the end of this process would do: an attached local batch stops, any other goes on."""


def kind_of(host: Host) -> Kind:
    return "slurm" if host.slurm is not None else "ssh" if host.ssh else "local"


def open_backend(name: str, host: Host, folder: str, root: str) -> Backend:
    if kind_of(host) == "local":
        from ara_cli.runner.local import Local

        return Local(folder)
    from ara_cli.runner.remote import Remote

    return Remote(name, host, folder, root)
