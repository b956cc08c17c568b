"""Work that has been started and is not all in the ledger yet. Any process may carry it on."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast

from ara_cli.errors import AraError, HostError
from ara_cli.ledger import layout, placing
from ara_cli.ledger.secrets import secrets_here
from ara_cli.ledger.write import OpenRun
from ara_cli.model.records import TrialRecord
from ara_cli.model.words import TrialState
from ara_cli.portable.places import machine_id
from ara_cli.portable.redact import fit_for_a_record
from ara_cli.runner import late
from ara_cli.runner.backends import open_backend
from ara_cli.runner.filing import record_of
from ara_cli.runner.tickets import Ticket, has_ticket, read_ticket, remove_ticket, trial_name, write_ticket
from ara_cli.runner.transport import kind_of
from ara_cli.runner.work import Observer as Observer
from ara_cli.runner.work import Unobserved
from ara_cli.runner.worker.batch import Batch, Outcome, Progress, Skipped, Wanted, no_progress, tasks_of
from ara_cli.runner.worker.files import pauses, touch
from ara_cli.runner.worker.locks import Lease
from ara_cli.spec.config import Host
from ara_cli.views.wording import plural

_FEW = 10  # with so few trials left, a look costs less than the wait that it saves
_LOCK = "client.lock"
_UNSTARTED = "unstarted"  # while this is there, no host has been asked to run anything


@dataclass
class Step:
    """What one look at a batch found."""

    filed: list[tuple[TrialRecord, str]] = field(default_factory=list)  # each with its arm's label
    running: list[tuple[str, int]] = field(default_factory=list)
    waiting: str = ""
    is_silent: bool = False  # nobody here can tell what became of some trials
    is_away: bool = False  # its folder is not on its host just now


class Pending:
    """One batch, known by the ticket in its folder."""

    def __init__(self, root: str, folder: str, ticket: Ticket) -> None:
        self.root, self.folder, self.ticket = root, folder, ticket
        self.host_name = ticket["name"]
        host = Host.model_validate(ticket["host"])
        self.is_local = kind_of(host) == "local"
        self.backend = open_backend(self.host_name, host, folder, root, Unobserved())
        self.jobs = ticket["jobs"]
        self.runs = {job["run"]: OpenRun(root, job["claim"], job["run"]) for job in self.jobs.values()}
        self._open = list(self.runs)

    def wanted(self) -> Wanted:
        """The seeds not yet filed, of each job whose run has not ended."""
        self._open = [run for run in self._open if not self.runs[run].has_ended]
        filed = {run: self.runs[run].filed() for run in self._open}
        wanted = {}
        for name, job in self.jobs.items():
            if job["run"] in filed:
                wanted[name] = [
                    seed for seed in job["seeds"] if trial_name(job, seed) not in filed[job["run"]]
                ]
        return wanted

    def jobs_of(self, run: str) -> list[str]:
        return [name for name, job in self.jobs.items() if job["run"] == run]

    @property
    def is_over(self) -> bool:
        return not has_ticket(self.folder)

    @property
    def is_unstarted(self) -> bool:
        return os.path.exists(f"{self.folder}/{_UNSTARTED}")

    def start(self) -> None:
        os.remove(f"{self.folder}/{_UNSTARTED}")
        self.backend.start()

    def let_go(self) -> None:
        self.backend.let_go()

    def step(self, patient: bool = True, giving_up: str = "") -> Step:
        """Files whatever has finished. If another process is doing the same, it waits or does nothing.

        Of the run `giving_up`, trials of which nothing can be learnt are written off.
        """
        lease = Lease(f"{self.folder}/{_LOCK}")
        try:
            if patient:
                lease.wait()
            elif not lease.take():
                return Step()
        except FileNotFoundError:
            return Step()
        try:
            return Step() if self.is_over else self._look(giving_up)
        finally:
            lease.release()

    def _abandoned(self, wanted: Wanted) -> Progress:
        """Of a batch that its client never started. Only that client's machine can tell that it has died."""
        trials = [
            Skipped(job=job, seed=seed, state="interrupted", cause="") for job, seed in tasks_of(wanted)
        ]
        progress = no_progress()
        if self.ticket["machine"] == machine_id():
            progress["skipped"] = trials
        else:
            progress["silent"], progress["waiting"] = trials, "the machine that is starting it"
        return progress

    def _look(self, giving_up: str) -> Step:
        wanted = self.wanted()
        progress = self._abandoned(wanted) if self.is_unstarted else self.backend.poll(wanted)
        given_up = [trial for trial in progress["silent"] if self.jobs[trial["job"]]["run"] == giving_up]
        self._write_off(progress, [*progress["presumed"], *given_up])
        step = Step(
            running=[(job, seed) for job, seed in progress["running"]],
            waiting=progress["waiting"],
            is_silent=bool(progress["silent"]),
            is_away=progress["away"] and bool(progress["silent"]),
        )
        for outcome in progress["done"]:
            step.filed.append(self._file(outcome))
            wanted[outcome["job"]].remove(outcome["seed"])
        if self._end_runs(wanted, progress["skipped"]):
            self._close()
        return step

    def _write_off(self, progress: Progress, trials: list[Skipped]) -> None:
        if trials and not self.is_unstarted:
            late.keep_hoping(self.folder, self.ticket, trials)
        for trial in trials:
            if trial["state"] == "no_result":
                progress["done"].append(Outcome(record={}, used=None, **trial))
            else:
                progress["skipped"].append(trial)

    def _file(self, outcome: Outcome) -> tuple[TrialRecord, str]:
        job = self.jobs[outcome["job"]]
        files = Batch(self.folder).trial_files(outcome["job"], outcome["seed"]).files
        record = record_of(self.root, self.ticket, outcome, files)
        return self.runs[job["run"]].add_trial(record, files), job["label"]

    def _end_runs(self, wanted: Wanted, skipped: list[Skipped]) -> bool:
        """Ends each run that has nothing left to wait for. Returns whether that is all of them."""
        left = Counter(self.jobs[job]["run"] for job, _ in tasks_of(wanted))
        unfinished: dict[str, dict[str, TrialState]] = {self.jobs[job]["run"]: {} for job in wanted}
        causes: dict[str, str] = {}
        for trial in skipped:
            job = self.jobs[trial["job"]]
            unfinished[job["run"]][trial_name(job, trial["seed"])] = cast(TrialState, trial["state"])
            if trial["state"] == "not_started":
                causes[job["run"]] = trial["cause"]
        ended = [run for run, trials in unfinished.items() if len(trials) == left[run]]
        for run in ended:
            if self.runs[run].is_recorded or not self.is_unstarted:  # else it was never recorded
                cause = (
                    fit_for_a_record(causes[run], self.root, secrets_here(self.root)) if run in causes else ""
                )
                self.runs[run].end(unfinished[run], cause)
        return len(ended) == len(unfinished)

    def _close(self) -> None:
        if late.is_awaited(self.folder):
            if self.is_local:  # its worker may be running in this very folder
                remove_ticket(self.folder)
                return
        elif self.is_local or not self.is_unstarted:
            with contextlib.suppress(HostError):
                self.backend.clear()
        self.discard()

    def discard(self) -> None:
        self.let_go()
        Batch(self.folder).remove()
        layout.refresh_links(self.root)


@contextlib.contextmanager
def new_batch(root: str, name: str, ticket: Ticket) -> Iterator[Pending]:
    """Nobody else touches the batch until this block has ended."""
    placing.prepare(root)
    folder, draft = f"{layout.work_folder(root)}/{name}", f"{layout.work_folder(root)}/.new-{name}"
    os.mkdir(draft)
    lease = Lease(f"{draft}/{_LOCK}")
    try:
        lease.take()
        write_ticket(draft, ticket)
        touch(f"{draft}/{_UNSTARTED}")
        os.rename(draft, folder)
        lease.path = f"{folder}/{_LOCK}"
        yield Pending(root, folder, ticket)
    finally:
        lease.release()


def all_pending(root: str, errors: list[AraError] | None = None) -> list[Pending]:
    """A batch whose ticket cannot be read is left out, and noted in `errors`."""
    found = []
    for folder in layout.batch_folders(root):
        try:
            ticket = read_ticket(folder)
        except AraError as error:
            if errors is not None:
                errors.append(error)
            continue
        if ticket:
            found.append(Pending(root, folder, ticket))
    return found


def settle_local(root: str) -> None:
    for batch in all_pending(root):
        # A read-only project, or a run of another branch: `ara collect` says so, and looking must still work.
        with contextlib.suppress(AraError, OSError):
            if batch.is_local or batch.is_unstarted:
                batch.step(patient=False)


def under_way(root: str) -> set[tuple[str, int, int]]:
    """The run, arm and seed of each trial that is not filed yet."""
    found = set()
    for batch in all_pending(root):
        for job, seed in tasks_of(batch.wanted()):
            found.add((batch.jobs[job]["run"], batch.jobs[job]["arm"], seed))
    return found


def open_runs(batch: Pending) -> list[OpenRun]:
    return [batch.runs[run] for run in dict.fromkeys(batch.jobs[job]["run"] for job in batch.wanted())]


def runs_under_way(root: str, claims: Iterable[str]) -> list[tuple[Pending, str]]:
    names = {name.casefold() for name in claims}
    found = []
    for batch in all_pending(root):
        found += [(batch, run.id) for run in open_runs(batch) if run.claim.casefold() in names]
    return found


def _where(batch: Pending, run: OpenRun) -> str:
    if not (run.is_recorded or batch.is_unstarted):
        return "of another branch to collect"
    if not batch.is_local:
        return f"to collect from {batch.host_name}"
    return "running" if batch.ticket["machine"] == machine_id() else "running on another machine"


def in_progress(root: str) -> dict[str, str]:
    """For each claim with unfinished work, what to say of it."""
    counts: dict[str, Counter[tuple[str, str]]] = {}
    for batch in all_pending(root):
        for name, seeds in batch.wanted().items():
            job = batch.jobs[name]
            noun = "trial" if job["label"] else "seed"
            counts.setdefault(job["claim"], Counter())[noun, _where(batch, batch.runs[job["run"]])] += len(
                seeds
            )
    texts = {}
    for claim, places in counts.items():
        texts[claim] = ", ".join(f"{plural(count, noun)} {where}" for (noun, where), count in places.items())
    return texts


def _require_its_folder(batch: Pending, step: Step) -> None:
    if step.is_away:
        raise HostError(
            f"host {batch.host_name}: the run's folder is not in its `workdir` just now",
            "if that disk is not mounted, nothing is lost: once it is back,  ara collect",
            "if it was purged, give the run up with  ara cancel ID",
        )


def _step_each(live: list[Pending], observer: Observer, errors: list[AraError] | None) -> list[Step]:
    """A batch that fails is taken out of `live`."""
    steps = []
    for batch in list(live):
        batch.backend.observer = observer
        try:
            steps.append(batch.step())
            _require_its_folder(batch, steps[-1])
        except AraError as error:
            if errors is None:
                raise
            errors.append(error)
            live.remove(batch)
    for step in steps:
        for record, arm in step.filed:
            observer.filed(record, arm)
    return steps


def follow(
    batches: Sequence[Pending], observer: Observer, wait: bool = True, errors: list[AraError] | None = None
) -> None:
    """With a list for `errors`, a batch that fails is noted there and the others go on."""
    total = sum(len(job["seeds"]) for batch in batches for job in batch.jobs.values())
    shortest, longest = max((batch.backend.pauses for batch in batches), default=(0, 0))
    live, since = list(batches), time.monotonic()
    for pause in pauses(shortest, longest):
        began = time.process_time()
        steps = _step_each(live, observer, errors)
        live = [batch for batch in live if not batch.is_over]
        left = sum(len(tasks_of(batch.wanted())) for batch in live)
        waiting = next((step.waiting for step in steps if step.waiting), "")
        cost = time.process_time() - began
        running = sum(len(step.running) for step in steps if not step.is_silent)
        observer.update(total - left, total, running, waiting)
        if not wait or not live:
            return
        # Looking must not take the processors from the trials, nor resting outlast them.
        at_this_pace = left * (time.monotonic() - since) / max(1, total - left)
        rest = min(8 * cost, longest, at_this_pace / 2) if left > _FEW else 0
        time.sleep(max(pause, rest))
