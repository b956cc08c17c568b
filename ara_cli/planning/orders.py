"""Carries an order out, stage by stage. One that outlives its terminal is kept on disk, for `ara collect`."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, replace

from ara_cli.errors import HostError
from ara_cli.ledger import layout, write
from ara_cli.planning import interrupts
from ara_cli.planning.feeding import Exists
from ara_cli.planning.launch import launch
from ara_cli.planning.order import Order
from ara_cli.planning.stage import Stage, next_stage
from ara_cli.project.entry import names_of
from ara_cli.project.index import Project
from ara_cli.runner.pending import Pending, all_pending, follow
from ara_cli.runner.steps import available
from ara_cli.runner.work import Observer, Placement, StepFile
from ara_cli.runner.worker.files import write_json
from ara_cli.runner.worker.locks import locked
from ara_cli.views.wording import plural


@dataclass
class _Kept:
    order: Order
    placement: Placement
    batch: str  # the folder of its latest stage


def _folder(root: str) -> str:
    return f"{layout.work_folder(root)}/.orders"


def _kept_files(root: str) -> list[str]:
    return [f"{_folder(root)}/{name}" for name in layout.visible(_folder(root)) if name.endswith(".json")]


def _load(path: str) -> _Kept | None:
    """Losing one loses no evidence: `ara run --stale` takes the work up again."""
    try:
        with open(path, encoding="utf-8") as file:
            fields = json.load(file)
    except (FileNotFoundError, ValueError):
        return None
    return _Kept(Order(**fields["order"]), Placement(**fields["placement"]), fields["batch"])


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def exists_at(root: str, placement: Placement) -> Exists:
    known: dict[tuple[str, str, str], bool] = {}

    def exists(file: StepFile) -> bool:
        key = file.use.claim, file.use.trial, file.use.file
        if key not in known:
            known[key] = available(root, [file], placement)[0]
        return known[key]

    return exists


def _announce(stage: Stage, batch: Pending, observer: Observer) -> None:
    wants = list(stage.ready.values())
    owners = list(dict.fromkeys(want.owner for want in wants))
    what = owners[0] if len(owners) == 1 else plural(len(owners), "claim")
    verb = "tuning" if all(want.purpose == "tune" for want in wants) else "running"
    count = plural(len(wants), "trial" if any(want.arm.label for want in wants) else "seed")
    place = "" if batch.is_local else f" on {batch.host_name}"
    more = f", then {len(stage.later):,} more" if stage.later else ""
    observer.note(f"{verb} {what}: {count}{place}{more}")


def _start(project: Project, order: Order, stage: Stage, placement: Placement, observer: Observer) -> Pending:
    batch = launch(project, order, stage, placement, observer)
    _announce(stage, batch, observer)
    return batch


def _advance(root: str, path: str, observer: Observer) -> tuple[Order, Pending | None] | None:
    """Starts a kept order's next stage if its latest is over. Any number of processes may try at once."""
    with locked(f"{_folder(root)}/.lock"):
        kept = _load(path)
        if kept is None:
            return None
        for batch in all_pending(root):
            if batch.folder == kept.batch:
                return kept.order, batch
        # The file stays meanwhile, so that another `collect` waits for this stage and does not miss it.
        started = None
        try:
            project = Project(root)
            stage = next_stage(project, kept.order, exists_at(root, kept.placement))
            if stage.ready and not _was_stopped(project, kept.order):
                started = _start(project, kept.order, stage, kept.placement, observer)
                write_json(path, asdict(replace(kept, batch=started.folder)))
        finally:
            if started is None:  # a stage that is refused is not tried for ever
                _remove(path)
        return kept.order, started


def carry_on(root: str, observer: Observer) -> dict[str, str]:
    """Returns the runs of the kept orders that go on, with their claims."""
    runs: dict[str, str] = {}
    for path in _kept_files(root):
        order, batch = _advance(root, path, observer) or (None, None)
        if order and batch:
            batch.let_go()
            runs |= order.runs
    return runs


def drop_orders(root: str, claim: str) -> None:
    """No later stage starts of an order that names this claim, or that runs its probe."""
    if not _kept_files(root):
        return
    names = {name.casefold() for name in names_of(Project(root).find(claim))}
    with locked(f"{_folder(root)}/.lock"):
        for path in _kept_files(root):
            kept = _load(path)
            if kept and any(
                name.casefold() in names for name in (*kept.order.claims, *kept.order.runs.values())
            ):
                _remove(path)


def _keep(root: str, order: Order, placement: Placement, batch: Pending) -> str:
    os.makedirs(_folder(root), exist_ok=True)
    path = f"{_folder(root)}/{write.new_id()}.json"
    write_json(path, asdict(_Kept(order, replace(placement, detach=True), batch.folder)))
    return path


def _leave_a_collector(root: str) -> None:
    """So that later stages start while nobody is there. If it dies, the next `ara collect` starts them."""
    argv = [sys.executable, "-P", "-m", "ara_cli", "-C", root, "collect", "--wait"]
    quiet = subprocess.DEVNULL
    subprocess.Popen(argv, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _wait_for(batch: Pending, observer: Observer) -> None:
    goes_on = f"the run goes on at {batch.host_name}: `ara collect` fetches it, and `ara cancel` stops it"
    try:
        # Letting go of a local batch interrupts it. What it leaves is then filed.
        with interrupts.deferred(batch.let_go) if batch.is_local else contextlib.nullcontext():
            follow([batch], observer)
    except KeyboardInterrupt:
        observer.note(
            "finished seeds are kept; `ara run --stale` runs the rest" if batch.is_local else goes_on
        )
        raise
    except HostError as error:
        error.hints.append(goes_on)
        raise
    finally:
        batch.let_go()


def _was_stopped(project: Project, order: Order) -> bool:
    """By `ara cancel` from another terminal, or by the scheduler."""
    for claim in set(order.runs.values()):
        for run in project.evidence(project.find(claim)).runs:
            states = [
                *(trial.record.state for trial in run.trials),
                *(run.end.unfinished.values() if run.end else ()),
            ]
            if run.start.id in order.runs and "cancelled" in states:
                return True
    return False


def _follow_here(root: str, order: Order, placement: Placement, observer: Observer) -> None:
    while True:
        project = Project(root)
        stage = next_stage(project, order, exists_at(root, placement))
        if not stage.ready or _was_stopped(project, order):
            return
        _wait_for(_start(project, order, stage, placement, observer), observer)
        if stage.is_last:
            return


def _follow_kept(root: str, path: str, order: Order, observer: Observer) -> None:
    while advanced := _advance(root, path, observer):
        order.runs |= advanced[0].runs
        if advanced[1] is None:
            return
        _wait_for(advanced[1], observer)


def carry_out(project: Project, order: Order, stage: Stage, placement: Placement, observer: Observer) -> None:
    """From its first stage on. `order.runs` then has the runs that it made."""
    if not stage.ready:
        return
    root = project.root
    batch = _start(project, order, stage, placement, observer)
    outlives_us = placement.detach or not batch.is_local
    path = _keep(root, order, placement, batch) if outlives_us and not stage.is_last else None
    if placement.detach:
        batch.let_go()
        if path:
            _leave_a_collector(root)
        return
    _wait_for(batch, observer)
    if path:
        _follow_kept(root, path, order, observer)
    elif not stage.is_last:
        _follow_here(root, order, placement, observer)
