"""Opens the files of one claim's evidence, verifies each, and notes what is damaged.

A damaged file that has a copy is read from the copy, so that a failure goes on counting while it is away.
"""

import os
from typing import NamedTuple, TypeVar

from ara_cli.errors import AraError
from ara_cli.hashing import hash_bytes
from ara_cli.ledger import files, layout
from ara_cli.ledger.copies import Copies
from ara_cli.ledger.formats import TooNew, parse_record
from ara_cli.ledger.seal import Broken, seal_of
from ara_cli.model.evidence import Damage
from ara_cli.model.records import AnyRecord, Record, Redaction, TrialRecord
from ara_cli.watch import Watch

Kind = TypeVar("Kind", bound=Record)


class Filed(NamedTuple):
    record: AnyRecord
    seal: str
    folder: str  # of the claim


class Rewrites:
    """What `ara redact` made of each file."""

    def __init__(self) -> None:
        self._next: dict[tuple[str, str], set[str]] = {}

    def add(self, redaction: Redaction) -> None:
        for name, rewrite in redaction.files.items():
            self._next.setdefault((name, rewrite.was), set()).add(rewrite.now)

    def allow(self, name: str, expected: str, actual: str) -> bool:
        if expected == actual:
            return True
        reached = {expected}
        waiting = [expected]
        while waiting:
            later = self._next.get((name, waiting.pop()), set()) - reached
            reached |= later
            waiting += later
        return actual in reached


def _problem(error: OSError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return "is missing"
    return f"cannot be read ({error.strerror})"


def _likely_cause(path: str, copy: str) -> str:
    altered, original = files.read_if_there(path), files.read_if_there(copy)
    if altered is None or original is None:
        return ""
    if b"".join(altered.split()) == b"".join(original.split()):
        return "had its whitespace changed, as pre-commit's fixers do"
    if path.endswith(".ipynb"):
        return "was changed, as a notebook stripper does"
    if sorted(b"".join(altered.split())) == sorted(b"".join(original.split())):
        return "was reordered, as a formatter or one of pre-commit's fixers does"
    return ""


class Verifier:
    def __init__(self, root: str, names: list[str], watch: Watch, all_copies: Copies) -> None:
        self.root, self.watch, self.all_copies = root, watch, all_copies
        self.copies = all_copies.of_claim(names)
        self.names = {name.casefold() for name in names}
        self.records: dict[str, Filed] = {}  # by name below the claim's folder
        self.damage: dict[str, Damage] = {}
        self.rewrites = Rewrites()

    def _place_of_copy(self, name: str) -> str | None:
        entry = name.partition("/")[0]
        return self.copies[entry] + name[len(entry) :] if entry in self.copies else None

    def copy_of(self, name: str) -> str | None:
        path = self._place_of_copy(name)
        return path if path and os.path.exists(path) else None

    def note(self, folder: str, name: str, problem: str, restorable: bool = False) -> None:
        """Once for each file, and not for one in a folder that is missing as a whole."""
        parts = name.split("/")
        if any("/".join(parts[:depth]) in self.damage for depth in range(1, len(parts) + 1)):
            return
        copy = self.copy_of(name) if restorable else None
        if copy:
            problem = _likely_cause(f"{self.root}/{folder}/{name}", copy) or problem
        self.damage[name] = Damage(layout.id_in(name), f"{folder}/{name}", problem, restorable)

    def _parse(self, path: str, name: str, kind: type[Record]) -> tuple[AnyRecord, str]:
        self.watch.will_read(path)
        try:
            record, seal = parse_record(files.read_bytes(path))
        except OSError as error:
            raise Broken(_problem(error)) from None
        except TooNew:
            raise AraError(
                "was written by a newer ara; upgrade ara to read it", file=os.path.relpath(path, self.root)
            ) from None
        if not isinstance(record, kind) or record.id != layout.id_in(name):
            raise Broken("belongs somewhere else")
        if record.claim.casefold() not in self.names:
            raise Broken(f"is evidence of '{record.claim}', which is not this claim's id or alias")
        return record, seal

    def _was_sealed_anew(self, name: str, seal: str) -> bool:
        """Before git had it. From then on, `gate --base` tells."""
        copy = self._place_of_copy(name)
        if copy is None:
            return False
        try:
            original = seal_of(files.read_bytes(copy))
        except (Broken, OSError):
            return False
        return not self.is_same(name, original, seal) and not self.all_copies.is_committed(copy)

    def _copied_record(self, name: str, kind: type[Record]) -> tuple[AnyRecord, str] | None:
        copy = self.copy_of(name)
        try:
            return self._parse(copy, name, kind) if copy else None
        except Broken:
            return None

    def is_same(self, name: str, one: str, other: str) -> bool:
        return self.rewrites.allow(name, one, other) or self.rewrites.allow(name, other, one)

    def record(self, folder: str, name: str, kind: type[Kind]) -> Kind | None:
        """None if it is damaged beyond repair, or was read already under another of the claim's names."""
        try:
            record, seal = self._parse(f"{self.root}/{folder}/{name}", name, kind)
            if name in self.records and not self.is_same(name, self.records[name].seal, seal):
                raise Broken("differs from its copy under another of this claim's names")
            if self._was_sealed_anew(name, seal):
                raise Broken("was replaced")
        except Broken as broken:
            copied = self._copied_record(name, kind)
            self.note(folder, name, str(broken), restorable=copied is not None)
            if copied is None:
                return None
            record, seal = copied
        if name in self.records or not isinstance(record, kind):
            return None
        self.records[name] = Filed(record, seal, folder)
        if isinstance(record, Redaction):
            self.rewrites.add(record)
        return record

    def _problems_with_files(self, path: str, name: str, record: TrialRecord) -> dict[str, str]:
        problems = {}
        for file, expected in record.files.items():
            self.watch.will_read(f"{path}/{file}")
            try:
                if ".." in file.split("/"):
                    raise FileNotFoundError
                if not self.rewrites.allow(
                    f"{name}/{file}", expected, hash_bytes(files.read_bytes(f"{path}/{file}"))
                ):
                    problems[file] = "was changed"
            except OSError as error:
                problems[file] = _problem(error)
        return problems

    def trial_files(self, folder: str, name: str, record: TrialRecord) -> tuple[str, str]:
        """The folder to read them from, and the cause if no folder has them whole."""
        problems = self._problems_with_files(f"{self.root}/{folder}/{name}", name, record)
        if not problems:
            return f"{folder}/{name}", ""
        copy = self.copy_of(name)
        if copy and self._problems_with_files(copy, name, record):
            copy = None
        for file, problem in problems.items():
            self.note(folder, f"{name}/{file}", problem, restorable=copy is not None)
        if copy:
            return os.path.relpath(copy, self.root), ""
        file, problem = next(iter(problems.items()))
        return f"{folder}/{name}", f"tampered: {file} {problem}"

    def check_links(self) -> None:
        for record, _, folder in self.records.values():
            for name, seal in record.follows.items():
                if name not in self.records:
                    self.note(folder, name, f"is missing (record {record.id} follows it)")
                elif not self.is_same(name, seal, self.records[name].seal):
                    self.note(folder, name, f"was replaced (record {record.id} follows another version)")
