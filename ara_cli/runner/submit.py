"""Sets some runs going on a host, as one batch."""

import contextlib
from collections.abc import Callable

from ara_cli.errors import HostError
from ara_cli.ledger.seal import as_data
from ara_cli.model.records import StepUse
from ara_cli.portable.places import machine_id
from ara_cli.runner import refusals, shipping
from ara_cli.runner.hosts import LOCAL, find_host, if_mistyped, load_config
from ara_cli.runner.jobs import make_job
from ara_cli.runner.pending import Pending, follow, new_batch
from ara_cli.runner.steps import step_input
from ara_cli.runner.tickets import JobTicket, Ticket
from ara_cli.runner.transport import Shipment, kind_of, new_plan
from ara_cli.runner.work import ArmWork, Observer, Placement, RunWork, StepFile, Where
from ara_cli.runner.worker.batch import Job
from ara_cli.spec.config import Config
from ara_cli.spec.load import validate

__all__ = ["ArmWork", "Placement", "RunWork", "StepFile", "Where", "submit"]


class _Draft:
    """A batch as it is put together."""

    def __init__(self, root: str, placement: Placement) -> None:
        self.root, self.placement = root, placement
        self.config = load_config(root)
        self.name = placement.host or LOCAL
        self.host = find_host(self.config, self.name)
        self.is_remote = kind_of(self.host) != "local"
        self.in_place = not (self.is_remote or placement.isolate)
        asked = placement.device or self.host.device or self.config.device
        self.device = validate(Config, {"device": asked}).device
        self.tracked = {} if self.in_place else shipping.tracked_files(root)
        self.jobs: list[Job] = []
        self.shipment = Shipment()
        self.ticket = Ticket(
            name=self.name, host=self.host.model_dump(), machine=machine_id(), jobs={}, uses=[]
        )
        self._uses: dict[tuple[str, str], int] = {}

    def _device_for(self, work: ArmWork) -> str:
        """A probe that asks for GPUs gets them, unless the command line says otherwise."""
        if work.probe.gpus and not self.placement.device and not self.device.startswith("cuda"):
            return "cuda"
        return self.device

    def _index_of(self, use: StepUse) -> int:
        if (use.trial, use.file) not in self._uses:
            self._uses[use.trial, use.file] = len(self._uses)
            self.ticket["uses"].append(as_data(use))
        return self._uses[use.trial, use.file]

    def _add_arm(self, run: RunWork, arm: int) -> None:
        work = run.arms[arm]
        host = self.name if self.is_remote else ""
        job = make_job(self.root, run, arm, self._device_for(work), self.in_place, host)
        entry = JobTicket(
            run=run.id,
            claim=run.claim,
            arm=arm,
            label=str(work.arm),
            prefix=job["prefix"],
            seeds=job["seeds"],
            steps={},
        )
        for seed, steps in work.steps.items():
            for slot, step in steps.items():
                given = step_input(self.root, self.config, step, self.host, self.shipment)
                job["steps"].setdefault(str(seed), {})[slot] = given
                entry["steps"].setdefault(str(seed), {})[slot] = self._index_of(step.use)
        self.jobs.append(job)
        self.ticket["jobs"][job["name"]] = entry

    def add(self, run: RunWork) -> None:
        refusals.check(run)
        for arm in range(len(run.arms)):
            self._add_arm(run, arm)
        if not self.in_place:
            self.shipment.copies[run.id] = shipping.files_of(run, self.tracked)

    def where(self) -> Where:
        devices = {job["device"] for job in self.jobs}
        return Where(self.name, kind_of(self.host), devices.pop() if len(devices) == 1 else self.device)


def _prepare(batch: Pending, draft: _Draft) -> str:
    seeds = {job["name"]: job["seeds"] for job in draft.jobs}
    plan = new_plan(draft.host, seeds, draft.placement.jobs, draft.placement.detach)
    try:
        return batch.backend.prepare(plan, draft.jobs, draft.shipment)
    except BaseException as error:
        if batch.is_local:
            with contextlib.suppress(OSError):
                batch.backend.clear()
        batch.discard()
        if isinstance(error, HostError):
            error.hints += if_mistyped(draft.config, draft.name)
        raise


def submit(
    root: str, runs: list[RunWork], placement: Placement, observer: Observer, record: Callable[[Where], None]
) -> Pending:
    """`record` is called once the host is ready, and before anything runs."""
    draft = _Draft(root, placement)
    for run in runs:
        draft.add(run)
    with new_batch(root, runs[0].id, draft.ticket) as batch:
        batch.backend.observer = observer
        note = _prepare(batch, draft)
        record(draft.where())
        if note and not placement.device:
            observer.note(note)
        try:
            batch.start()
        except HostError as error:
            refusal = error
        else:
            return batch
    try:
        follow([batch], observer, wait=False)  # closes the runs, if they never began
    except HostError:
        refusal.hints.append("the run may have started: `ara collect` finds out")
    raise refusal
