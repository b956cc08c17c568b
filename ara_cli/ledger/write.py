"""Adds to evidence/. Each record and each trial's folder appears whole, and then gets its copy."""

import functools
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from ara_cli.errors import AraError
from ara_cli.ledger import copies, files, git, layout, placing, shield
from ara_cli.ledger.formats import TooNew, parse_record
from ara_cli.ledger.seal import Broken, as_data, seal_of, sealed
from ara_cli.ledger.secrets import masker_for
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import AnyDecision, Record, RunEnd, RunStart, TrialRecord
from ara_cli.model.words import TrialState
from ara_cli.watch import Watch

Kind = TypeVar("Kind", bound=AnyDecision)


@functools.cache
def _suffixes() -> Iterator[int]:
    """From a random start, in odd steps: random ones would collide among the thousands of one `run --all`."""
    return itertools.count(int.from_bytes(os.urandom(3)), int.from_bytes(os.urandom(3)) | 1)


def _now(after: str = "") -> str:
    """Later than `after`, even if that came from a clock that runs ahead of this one."""
    moment = datetime.now(UTC)
    if after:
        moment = max(moment, datetime.fromisoformat(after) + timedelta(microseconds=1))
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{next(_suffixes()) % 16**6:06x}"


def _content(root: str, record: Record) -> bytes:
    params = []
    if isinstance(record, RunStart):
        params = [record.overrides, *(each.arm.params for each in record.arms)]
    return sealed(masker_for(root, params).record(as_data(record)))


def _claim_folder(root: str, claim: str) -> str:
    folder = f"{layout.EVIDENCE}/{claim}"
    if os.path.islink(f"{root}/{folder}"):
        raise AraError("is a link, and evidence is written only inside the project", file=folder)
    return f"{root}/{folder}"


@functools.cache
def _prepare_once(root: str) -> None:
    """Once a command, which may write a thousand records."""
    placing.prepare(root)
    copies.drop_committed(root)


@functools.cache
def _branch(root: str) -> str:
    return git.current_branch(root)


def _publish(root: str, name: str, record: Record) -> None:
    folder = _claim_folder(root, record.claim)
    is_first = not os.path.isdir(folder)
    content = _content(root, record)
    placing.write_to(root, content, f"{folder}/{name}")
    placing.write_to(root, content, f"{copies.own_folder(root, record.claim)}/{name}")
    if is_first:
        shield.shield_claim_folder(root, record.claim)


def add_decision(root: str, claim: str, evidence: Evidence, decision: Kind) -> Kind:
    _prepare_once(root)
    filled = replace(decision, id=new_id(), claim=claim, at=_now(evidence.latest), follows=evidence.heads)
    _publish(root, f"{filled.id}.json", filled)
    copies.note_branch(f"{copies.own_folder(root, claim)}/{filled.id}.json", _branch(root))
    return filled


def start_run(root: str, claim: str, evidence: Evidence, start: RunStart) -> "OpenRun":
    _prepare_once(root)
    at = _now(evidence.latest)
    start = replace(start, id=start.id or new_id(), claim=claim, at=at, follows=evidence.heads)
    _publish(root, f"{start.id}/{layout.RUN_START}", start)
    copies.note_branch(f"{copies.own_folder(root, claim)}/{start.id}", _branch(root))
    layout.add_link(root, layout.WORK, f"{layout.work_folder(root)}/{start.id}")
    return OpenRun(root, claim, start.id)


@dataclass(frozen=True)
class OpenRun:
    """It goes by the run's copy as well, so a `git clean` while it runs loses none of its trials."""

    root: str
    claim: str
    id: str

    @functools.cached_property
    def _folder(self) -> str:
        return f"{_claim_folder(self.root, self.claim)}/{self.id}"

    @functools.cached_property
    def _copy(self) -> str:
        return f"{copies.own_folder(self.root, self.claim)}/{self.id}"

    @property
    def is_recorded(self) -> bool:
        if os.path.exists(f"{self._folder}/{layout.RUN_START}"):
            return True
        if not os.path.exists(f"{self._copy}/{layout.RUN_START}"):
            return False
        return not copies.Copies(self.root, Watch(for_a_cache=False)).is_of_another_branch(self._copy)

    @property
    def has_ended(self) -> bool:
        return layout.RUN_END in self._entries()

    def _entries(self) -> set[str]:
        return {*layout.visible(self._folder), *layout.visible(self._copy)}

    def filed(self) -> set[str]:
        return {name.removesuffix(layout.LATE) for name in self._entries() if layout.is_trial(name)}

    def _out_of_reach(self) -> AraError:
        return AraError(
            f"the record of run {self.id} of {self.claim} is damaged, or on another branch",
            "its results are kept: go back to that branch, or type  ara restore  and then  ara collect",
            f"to give it up instead, remove its folder from {layout.work_folder(self.root)}",
        )

    def _read(self, name: str) -> tuple[bytes, str]:
        """A record of this run, and its seal."""
        for folder in (self._copy, self._folder):
            try:
                raw = files.read_bytes(f"{folder}/{name}")
                return raw, seal_of(raw)
            except (Broken, FileNotFoundError):
                continue
        raise self._out_of_reach()

    @functools.cached_property
    def _start(self) -> tuple[RunStart, str]:
        try:
            start, seal = parse_record(self._read(layout.RUN_START)[0])
        except TooNew:
            raise AraError(f"run {self.id} was started by a newer ara; upgrade ara to collect it") from None
        if not isinstance(start, RunStart):
            raise self._out_of_reach()
        return start, seal

    def _complete_copy(self, names: list[str]) -> None:
        """A process may have been killed between filing something and copying it."""
        for name in names:
            if os.path.exists(f"{self._folder}/{name}") and not os.path.exists(f"{self._copy}/{name}"):
                placing.copy_to(self.root, f"{self._folder}/{name}", f"{self._copy}/{name}")

    def _file(self, record: TrialRecord, folder: str, suffix: str) -> TrialRecord:
        if not self.is_recorded:
            raise self._out_of_reach()
        self._complete_copy([layout.RUN_START])
        start, seal = self._start
        follows = {f"{self.id}/{layout.RUN_START}": seal}
        record = replace(record, id=self.id, claim=self.claim, at=_now(start.at), follows=follows)
        if not record.files:
            os.makedirs(folder, exist_ok=True)
        files.write_durably(f"{folder}/{layout.TRIAL_RECORD}", _content(self.root, record))
        name = start.trial_name(record.arm, record.seed) + suffix
        placing.copy_to(self.root, folder, f"{self._folder}/{name}")
        placing.move_to(self.root, folder, f"{self._copy}/{name}")
        if record.kept:
            shield.ignored_folder(f"{self.root}/{layout.LARGE}")
            layout.add_link(self.root, layout.LARGE, f"{layout.large_folder(self.root)}/{self.id}")
        return record

    def add_trial(self, record: TrialRecord, folder: str) -> TrialRecord:
        """Moves `folder`, which holds the record's files, in."""
        return self._file(record, folder, "")

    def add_late_trial(self, record: TrialRecord, folder: str) -> TrialRecord | None:
        """For a trial that was written off. None if its late result is on file already."""
        if self._start[0].trial_name(record.arm, record.seed) + layout.LATE in self._entries():
            return None
        return self._file(record, folder, layout.LATE)

    def end(self, unfinished: Mapping[str, TrialState], cause: str = "") -> None:
        if not self.is_recorded:
            raise self._out_of_reach()
        trials = sorted(filter(layout.is_trial, self._entries()))
        self._complete_copy([layout.RUN_START, *trials])
        follows = {}
        latest = ""
        for name in (layout.RUN_START, *(f"{trial}/{layout.TRIAL_RECORD}" for trial in trials)):
            raw, follows[f"{self.id}/{name}"] = self._read(name)
            latest = max(latest, json.loads(raw)["at"])
        record = RunEnd(
            id=self.id,
            claim=self.claim,
            at=_now(latest),
            follows=follows,
            unfinished=dict(unfinished),
            cause=cause,
        )
        _publish(self.root, f"{self.id}/{layout.RUN_END}", record)


def discard_work(folder: str) -> None:
    files.remove(folder)
