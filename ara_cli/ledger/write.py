"""Adds to evidence/. Each record and each seed's folder appears whole, and none is ever replaced."""

import itertools
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from ara_cli.errors import AraError
from ara_cli.hashing import chunks
from ara_cli.ledger import layout
from ara_cli.ledger.seal import Broken, sealed, unsealed
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import FORMAT, Decision, Record, RunEnd, RunStart, SeedRecord
from ara_cli.model.words import SeedState

# From a random start, in odd steps: random suffixes would collide among the thousands of one `run --all`.
_suffixes = itertools.count(int.from_bytes(os.urandom(3)), int.from_bytes(os.urandom(3)) | 1)


def _now(after: str = "") -> str:
    """Later than `after`, even if that came from a clock that runs ahead of this one."""
    moment = datetime.now(UTC)
    if after:
        moment = max(moment, datetime.fromisoformat(after) + timedelta(microseconds=1))
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def new_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{next(_suffixes) % 16**6:06x}"


def _write(path: str, record: Record) -> None:
    with open(path, "wb") as file:
        file.write(sealed(record)[0])
        file.flush()
        os.fsync(file.fileno())


def _place(root: str, claim: str, name: str) -> str:
    folder = f"{root}/{layout.EVIDENCE}/{claim}"
    if os.path.islink(folder):
        raise AraError(
            "is a link, and evidence is written only inside the project", file=f"{layout.EVIDENCE}/{claim}"
        )
    return f"{folder}/{name}"


def _publish(root: str, name: str, record: Record) -> None:
    path = _place(root, record.claim, name)
    layout.ensure(root)
    draft = f"{root}/{layout.WORK}/.{record.id}.{os.getpid()}"
    _write(draft, record)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    os.rename(draft, path)


def _header(claim: str, evidence: Evidence) -> dict[str, Any]:
    return {"format": FORMAT, "claim": claim, "at": _now(evidence.latest), "follows": evidence.heads}


def add_decision(root: str, claim: str, evidence: Evidence, **fields: Any) -> Decision:
    decision = Decision(id=new_id(), **_header(claim, evidence), **fields)
    _publish(root, f"{decision.id}.json", decision)
    return decision


def start_run(root: str, claim: str, evidence: Evidence, **fields: Any) -> "OpenRun":
    start = RunStart(kind="run", **_header(claim, evidence), **fields)
    _publish(root, f"{start.id}/{layout.RUN_START}", start)
    return OpenRun(root, claim, start.id)


@dataclass(frozen=True)
class OpenRun:
    root: str
    claim: str
    id: str

    def _path(self, name: str = "") -> str:
        return _place(self.root, self.claim, f"{self.id}/{name}")

    @property
    def is_recorded(self) -> bool:
        return os.path.exists(self._path(layout.RUN_START))

    @property
    def has_ended(self) -> bool:
        return os.path.exists(self._path(layout.RUN_END))

    def filed_seeds(self) -> set[int]:
        names = (name.removeprefix("seed-") for name in layout.visible(self._path()))
        return {int(name) for name in names if name.isdigit()}

    def _after(self, *names: str) -> dict[str, Any]:
        try:
            earlier = {name: unsealed(b"".join(chunks(self._path(name)))) for name in names}
        except (Broken, FileNotFoundError):
            raise AraError(
                f"the record of run {self.id} of {self.claim} is damaged, or on another branch",
                "its results are kept: restore the record or go back to that branch, then  ara collect",
                f"to give it up instead, remove its folder from {layout.WORK}",
            ) from None
        return {
            "format": FORMAT,
            "id": self.id,
            "claim": self.claim,
            "at": _now(max(record.at for record, _ in earlier.values())),
            "follows": {f"{self.id}/{name}": seal for name, (_, seal) in earlier.items()},
        }

    def add_seed(self, outcome: Mapping[str, Any], files: str) -> SeedRecord:
        """Moves the folder `files` in."""
        record = SeedRecord.model_validate({**outcome, "kind": "seed", **self._after(layout.RUN_START)})
        if not record.files:
            os.makedirs(files, exist_ok=True)
        _write(f"{files}/{layout.SEED_RECORD}", record)
        os.rename(files, self._path(f"seed-{record.seed}"))
        return record

    def end(self, unfinished: Mapping[int, SeedState], cause: str = "") -> None:
        seeds = [f"seed-{seed}/{layout.SEED_RECORD}" for seed in sorted(self.filed_seeds())]
        record = RunEnd(
            kind="end", unfinished=dict(unfinished), cause=cause, **self._after(layout.RUN_START, *seeds)
        )
        _publish(self.root, f"{self.id}/{layout.RUN_END}", record)


def discard_work(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
