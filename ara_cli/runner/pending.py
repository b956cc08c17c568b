"""Work that has been started and is not all in the ledger yet. Any process may carry it on."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ara_cli.errors import AraError, HostError
from ara_cli.ledger import layout
from ara_cli.ledger.write import OpenRun
from ara_cli.model.records import SeedRecord
from ara_cli.portable.redact import fit_for_a_record, secrets_in
from ara_cli.runner.backend import kind_of, open_backend
from ara_cli.runner.worker.batch import (
    Batch,
    Progress,
    Skipped,
    pauses,
    read_json,
    touch,
    try_lock,
    write_json,
)
from ara_cli.spec.config import Host
from ara_cli.views.wording import plural

_FEW = 10  # with so few seeds left, a look costs less than the wait that it saves
_TICKET = "ticket.json"
_LOCK = "client.lock"
_UNSTARTED = "unstarted"  # while this is there, no host has been asked to run anything


class Observer(Protocol):
    def note(self, text: str) -> None: ...
    def filed(self, record: SeedRecord) -> None: ...
    def update(self, done: int, total: int, running: int, waiting: str) -> None: ...


@dataclass
class Step:
    filed: list[SeedRecord] = field(default_factory=list)
    running: list[tuple[str, int]] = field(default_factory=list)
    waiting: str = ""


def _abandoned(wanted: dict[str, list[int]]) -> Progress:
    """Of a batch whose client died before starting it."""
    skipped = [Skipped(run=run, seed=n, state="interrupted", cause="") for run in wanted for n in wanted[run]]
    return Progress(done=[], skipped=skipped, running=[], waiting="")


class Pending:
    """One batch, known by the ticket in its folder."""

    def __init__(self, root: str, folder: str, ticket: dict[str, Any]) -> None:
        self.root, self.folder = root, folder
        self.host_name: str = ticket["name"]
        host = Host.model_validate(ticket["host"])
        self.is_local = kind_of(host) == "local"
        self.backend = open_backend(self.host_name, host, folder, root)
        self.runs = {run: OpenRun(root, claim, run) for run, (claim, _) in ticket["runs"].items()}
        self.seeds: dict[str, list[int]] = {run: seeds for run, (_, seeds) in ticket["runs"].items()}
        self._open = list(self.runs)

    def wanted(self) -> dict[str, list[int]]:
        """The seeds not yet filed, of each run that has not ended."""
        self._open = [run for run in self._open if not self.runs[run].has_ended]
        filed = {run: self.runs[run].filed_seeds() for run in self._open}
        return {run: [seed for seed in self.seeds[run] if seed not in filed[run]] for run in self._open}

    @property
    def is_over(self) -> bool:
        return not os.path.exists(f"{self.folder}/{_TICKET}")

    @property
    def is_unstarted(self) -> bool:
        return os.path.exists(f"{self.folder}/{_UNSTARTED}")

    def start(self) -> None:
        os.remove(f"{self.folder}/{_UNSTARTED}")
        self.backend.start()

    def step(self, patient: bool = True) -> Step:
        """Files whatever has finished. If another process is doing the same, it waits or does nothing."""
        try:
            lock = try_lock(f"{self.folder}/{_LOCK}", wait=patient)
        except FileNotFoundError:
            lock = None
        if lock is None:
            return Step()
        try:
            if self.is_over:
                return Step()
            wanted = self.wanted()
            return self._file(wanted, _abandoned(wanted) if self.is_unstarted else self.backend.poll(wanted))
        finally:
            os.close(lock)

    def _file(self, wanted: dict[str, list[int]], progress: Progress) -> Step:
        step = Step(running=[(run, seed) for run, seed in progress["running"]], waiting=progress["waiting"])
        for outcome in progress["done"]:
            run, seed = outcome["run"], outcome["seed"]
            step.filed.append(self.runs[run].add_seed(outcome, Batch(self.folder).seed(run, seed).files))
            wanted[run].remove(seed)
        skipped: dict[str, dict[int, Any]] = {run: {} for run in wanted}
        causes = dict.fromkeys(wanted, "")
        for entry in progress["skipped"]:
            skipped[entry["run"]][entry["seed"]] = entry["state"]
            if entry["state"] == "not_started":
                causes[entry["run"]] = fit_for_a_record(entry["cause"], self.root, secrets_in(os.environ))
        ended = [run for run, seeds in wanted.items() if len(seeds) == len(skipped[run])]
        for run in ended:
            if self.runs[run].is_recorded or not self.is_unstarted:  # else it was never recorded
                self.runs[run].end(skipped[run], causes[run])
        if len(ended) == len(wanted):
            with contextlib.suppress(HostError):
                if not self.is_unstarted:
                    self.backend.clear()
            self.discard()
        return step

    def discard(self) -> None:
        self.backend.let_go()
        Batch(self.folder).remove()


@contextlib.contextmanager
def new_batch(root: str, name: str, host: Host, runs: dict[str, tuple[str, list[int]]]) -> Iterator[Pending]:
    """Nobody else touches the batch until this block has ended."""
    layout.ensure(root)
    ticket = {"name": name, "host": host.model_dump(), "runs": runs}
    folder, draft = (f"{root}/{layout.WORK}/{dot}{next(iter(runs))}" for dot in ("", ".new-"))
    os.mkdir(draft)
    lock = try_lock(f"{draft}/{_LOCK}")
    try:
        write_json(f"{draft}/{_TICKET}", ticket)
        touch(f"{draft}/{_UNSTARTED}")
        os.rename(draft, folder)
        yield Pending(root, folder, ticket)
    finally:
        if lock is not None:
            os.close(lock)


def all_pending(root: str) -> list[Pending]:
    found = []
    for folder in layout.batch_folders(root):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):  # another process just finished it
            found.append(Pending(root, folder, read_json(f"{folder}/{_TICKET}")))
    return found


def settle_local(root: str) -> None:
    for batch in all_pending(root):
        # A read-only project, or a run of another branch: `ara collect` says so, and looking must still work.
        with contextlib.suppress(AraError, OSError):
            if batch.is_local or batch.is_unstarted:
                batch.step(patient=False)


def in_flight(root: str) -> Iterator[tuple[Pending, OpenRun, list[int]]]:
    for batch in all_pending(root):
        for run, seeds in batch.wanted().items():
            yield batch, batch.runs[run], seeds


def in_progress(root: str) -> dict[str, str]:
    """For each claim with unfinished work, what to say of it."""
    counts: dict[str, dict[str, int]] = {}
    for batch, run, seeds in in_flight(root):
        where = "running" if batch.is_local else f"to collect from {batch.host_name}"
        if not (run.is_recorded or batch.is_unstarted):
            where = "of another branch to collect"
        counts.setdefault(run.claim, {}).setdefault(where, 0)
        counts[run.claim][where] += len(seeds)
    return {
        claim: ", ".join(f"{plural(count, 'seed')} {where}" for where, count in places.items())
        for claim, places in counts.items()
    }


def follow(
    batches: Sequence[Pending], observer: Observer, wait: bool = True, errors: list[AraError] | None = None
) -> None:
    """With a list for `errors`, a batch that fails is noted there and the others go on."""
    total = sum(len(seeds) for batch in batches for seeds in batch.seeds.values())
    # The slowest back end sets the pace: Slurm's controller is shared with other people.
    shortest, longest = max((batch.backend.pauses for batch in batches), default=(0, 0))
    live = list(batches)
    for pause in pauses(shortest, longest):
        began = time.process_time()
        steps = []
        for batch in list(live):
            try:
                steps.append(batch.step())
            except AraError as error:
                if errors is None:
                    raise
                errors.append(error)
                live.remove(batch)
        for record in (record for step in steps for record in step.filed):
            observer.filed(record)
        live = [batch for batch in live if not batch.is_over]
        left = sum(len(seeds) for batch in live for seeds in batch.wanted().values())
        waiting = next((step.waiting for step in steps if step.waiting), "")
        cost = time.process_time() - began
        observer.update(total - left, total, sum(len(step.running) for step in steps), waiting)
        if not wait or not live:
            return
        # Looking must not take the processors from the seeds.
        time.sleep(max(pause, 8 * cost if left > _FEW else 0))
