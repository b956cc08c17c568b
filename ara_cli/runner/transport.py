"""How a client reaches a worker: in this process, or through a link. Its scheduler is the worker's matter."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from ara_cli.runner.work import Observer
from ara_cli.runner.worker.batch import Job, Options, Plan, Progress, Wanted
from ara_cli.spec.config import Host


@dataclass
class Shipment:
    copies: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # for each run: a file's name, and its path
    steps: dict[str, str] = field(
        default_factory=dict
    )  # the path of each small output of a step, by its hash


class Backend(Protocol):
    """Serves one batch, whose folder on this machine it is given. Raises HostError."""

    pauses: tuple[float, float]  # the shortest and longest time between polls
    observer: Observer

    def survey(self, plan: Plan, device: str) -> dict[str, Any]: ...
    def has_large(self, files: list[tuple[str, str]]) -> list[bool]:
        """Whether a trial here can read each: its `steps.large_place`, and its hash."""

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str: ...
    def start(self) -> None: ...
    def poll(self, wanted: Wanted) -> Progress:
        """The files of the trials that are done are in the batch's folder when this returns."""

    def cancel(self, jobs: list[str]) -> None: ...
    def read_log(self, job: str, seed: int, stream: str, offset: int) -> tuple[str, int]: ...
    def clear(self) -> None: ...
    def let_go(self) -> None:
        """What the end of this process would do: an attached local batch stops, any other goes on."""


def _scheduler_of(host: Host) -> tuple[str, Options]:
    """Its name among the worker's SCHEDULERS, and its options."""
    if host.slurm is not None:
        return "slurm", host.slurm
    return "direct", {}


def kind_of(host: Host) -> str:
    scheduler, _ = _scheduler_of(host)
    if scheduler != "direct":
        return scheduler
    return "ssh" if host.ssh else "local"


def prelude(host: Host) -> str:
    """Shell text that runs `setup`, which must neither eat our requests nor print into our replies."""
    if not host.setup.strip():
        return ""
    failure = '{ echo "its setup failed with exit code $?" >&2; exit 1; }'
    return f"{{ {host.setup.strip()}\n}} </dev/null >&2 || {failure}"


def _job_prelude(host: Host) -> str:
    if not (host.ssh and prelude(host)):
        return prelude(host)
    # Under ssh, but not in a job, bash has read this file. `conda` and `module` may be functions from it.
    return f"[ -f ~/.bashrc ] && . ~/.bashrc </dev/null >/dev/null 2>&1\n{prelude(host)}"


def new_plan(host: Host, seeds: Wanted, at_once: int | None = None, detach: bool = True) -> Plan:
    scheduler, options = _scheduler_of(host)
    is_remote = kind_of(host) != "local"
    return Plan(
        seeds=seeds,
        at_once=at_once,
        attached=not (detach or is_remote),
        remote=is_remote,
        prelude=_job_prelude(host),
        launcher=host.launcher,
        scheduler=scheduler,
        options=options,
    )
