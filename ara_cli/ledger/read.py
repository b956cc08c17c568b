"""Reads a claim's evidence and verifies every hash in it."""

import os
from collections.abc import Iterable
from typing import Any, TypeVar

from ara_cli.hashing import chunks, hash_bytes, hash_file
from ara_cli.judge.counting import counted_runs
from ara_cli.ledger import layout
from ara_cli.ledger.seal import Broken, unsealed
from ara_cli.model.evidence import Attempt, Damage, Evidence, Run
from ara_cli.model.records import Decision, Record, RunEnd, RunStart, SeedRecord
from ara_cli.results.parse import parse_result
from ara_cli.watch import Watch

Kind = TypeVar("Kind", bound=Record)


def _problem(error: OSError) -> str:
    return "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"


class _Reader:
    def __init__(self, root: str, names: Iterable[str], watch: Watch) -> None:
        self.root, self.watch = root, watch
        self.names = {name.casefold() for name in names}
        self.evidence = Evidence()
        self.records: dict[str, tuple[Record, str, str]] = {}  # by name: the record, its seal, its folder
        self.damaged: set[str] = set()

    def damage(self, folder: str, name: str, problem: str) -> None:
        if name not in self.damaged:
            self.damaged.add(name)
            self.evidence.damage.append(Damage(layout.id_in(name), f"{folder}/{name}", problem))

    def listing(self, folder: str) -> list[str]:
        self.watch.will_read(f"{self.root}/{folder}")
        return layout.visible(f"{self.root}/{folder}")

    def record(self, folder: str, name: str, kind: type[Kind]) -> Kind | None:
        path = f"{self.root}/{folder}/{name}"
        self.watch.will_read(path)
        try:
            record, seal = unsealed(b"".join(chunks(path)))
            misplaced = isinstance(record, SeedRecord) and f"/seed-{record.seed}/" not in name
            if not isinstance(record, kind) or record.id != layout.id_in(name) or misplaced:
                raise Broken("belongs somewhere else")
            if record.claim.casefold() not in self.names:
                raise Broken(f"is evidence of '{record.claim}', which is not this claim's id or alias")
            if name in self.records and self.records[name][1] != seal:
                raise Broken("differs from its copy under another of this claim's names")
        except (Broken, OSError) as error:
            self.damage(folder, name, _problem(error) if isinstance(error, OSError) else str(error))
            return None
        if name in self.records:
            return None
        self.records[name] = (record, seal, folder)
        return record

    def seed_files(self, folder: str, name: str, record: SeedRecord) -> tuple[Any, str]:
        """The result, or else the cause of there being none."""
        raw, cause = b"", record.cause
        for file, expected in record.files.items():
            path = f"{self.root}/{folder}/{name}/{file}"
            self.watch.will_read(path)
            try:
                if ".." in file.split("/"):
                    raise FileNotFoundError
                if file == layout.RESULT:
                    raw = b"".join(chunks(path))
                actual = hash_bytes(raw) if file == layout.RESULT else hash_file(path)
                problem = "" if actual == expected else "was changed"
            except OSError as error:
                problem = _problem(error)
            if problem:
                self.damage(folder, f"{name}/{file}", problem)
                cause = f"tampered: {file} {problem}"
        if cause or record.state != "finished":
            return None, cause
        try:
            return parse_result(raw), ""
        except ValueError as error:
            return None, str(error)

    def run(self, folder: str, run: str) -> None:
        entries = self.listing(f"{folder}/{run}")
        if not entries:  # git and file managers leave empty folders behind
            return
        start = self.record(folder, f"{run}/{layout.RUN_START}", RunStart)
        end = self.record(folder, f"{run}/{layout.RUN_END}", RunEnd) if layout.RUN_END in entries else None
        attempts = []
        for name in (f"{run}/{entry}" for entry in entries if entry.startswith("seed-")):
            record = self.record(folder, f"{name}/{layout.SEED_RECORD}", SeedRecord)
            if record and start:
                result, cause = self.seed_files(folder, name, record)
                attempts.append(Attempt(start, record, record.seed, f"{folder}/{name}", result, cause))
        if start:
            self.evidence.runs.append(Run(start, sorted(attempts, key=lambda attempt: attempt.seed), end))

    def claim_folder(self, folder: str) -> None:
        for entry in self.listing(folder):
            if layout.ID.fullmatch(entry):
                self.run(folder, entry)
            elif entry == f"{layout.id_in(entry)}.json" and (
                decision := self.record(folder, entry, Decision)
            ):
                self.evidence.decisions.append(decision)

    def links(self) -> None:
        for record, _, folder in self.records.values():
            for name, seal in record.follows.items():
                if name not in self.records:
                    self.damage(folder, name, f"is missing (record {record.id} follows it)")
                elif self.records[name][1] != seal:
                    self.damage(folder, name, f"was replaced (record {record.id} follows another version)")
        evidence = self.evidence
        evidence.runs.sort(key=lambda run: (run.start.at, run.start.id))
        evidence.decisions.sort(key=lambda decision: (decision.at, decision.id))
        counted = {run.start.id for run in counted_runs(evidence)} | {d.id for d in evidence.decisions}
        chain = {name: entry for name, entry in self.records.items() if entry[0].id in counted}
        followed = {name for record, _, _ in chain.values() for name in record.follows}
        evidence.heads = {name: seal for name, (_, seal, _) in chain.items() if name not in followed}
        evidence.latest = max((record.at for record, _, _ in self.records.values()), default="")


def read_evidence(root: str, names: Iterable[str], folders: Iterable[str], watch: Watch) -> Evidence:
    """`folders` are those below evidence/ that bear the claim's id or an alias."""
    reader = _Reader(root, names, watch)
    for folder in folders:
        reader.claim_folder(f"{layout.EVIDENCE}/{folder}")
    reader.links()
    return reader.evidence


def read_file(root: str, folder: str, name: str) -> bytes:
    """One of a seed's files; empty if it has no such file."""
    path = f"{root}/{folder}/{name}"
    return b"".join(chunks(path)) if os.path.isfile(path) and not os.path.islink(path) else b""
