"""Takes a secret out of evidence that is on file. It is the only thing that ever rewrites a record."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from ara_cli.errors import AraError
from ara_cli.hashing import hash_bytes
from ara_cli.ledger import files, layout, placing
from ara_cli.ledger.seal import Broken, seal_of, sealed
from ara_cli.ledger.secrets import Masker
from ara_cli.model.records import Rewrite
from ara_cli.portable import redact
from ara_cli.portable.names import RESULT, ROWS


class Edit(NamedTuple):
    file: str  # from the project root
    name: str  # from the claim's folder
    old: bytes
    new: bytes

    @property
    def rewrite(self) -> Rewrite:
        digest = seal_of if layout.is_record(self.name) else hash_bytes
        return Rewrite(was=digest(self.old), now=digest(self.new))


def _record_without_secrets(raw: bytes, masker: Masker) -> bytes:
    try:
        seal_of(raw)
    except Broken:  # sealing it again would hide the damage
        return raw
    fields = json.loads(raw)
    del fields["sha256"]
    masked = masker.record(fields)
    return raw if masked == fields else sealed(masked)


def _without_text(value: Any) -> Any:
    if isinstance(value, dict):
        return [_without_text(item) for item in value.values()]
    if isinstance(value, list):
        return [_without_text(item) for item in value]
    return "" if isinstance(value, str) else repr(value)


def _numbers_of(name: str, content: bytes) -> Any:
    try:
        documents = content.splitlines() if name.endswith(ROWS) else [content]
        return [_without_text(json.loads(document)) for document in documents]
    except ValueError:
        return None


def _output_without_secrets(file: str, raw: bytes, masker: Masker) -> bytes:
    clean = masker.content(raw) if redact.is_text(raw) else redact.redact(raw, masker.secrets)
    is_result = os.path.basename(file) in (RESULT, ROWS)
    if is_result and clean != raw and _numbers_of(file, clean) != _numbers_of(file, raw):
        raise AraError("redacting that would change a number of this result; nothing was changed", file=file)
    return clean


def evidence_files(root: str, folders: list[str]) -> Iterator[tuple[str, str]]:
    """Each by its path from the root, and its name below the claim's folder."""
    for folder in folders:
        parent = f"{root}/{layout.EVIDENCE}/{folder}"
        for entry in filter(layout.id_in, layout.visible(parent)):
            for path in sorted(files.files_below(f"{parent}/{entry}")):
                yield path[len(root) + 1 :], path[len(parent) + 1 :]


def edits_needed(root: str, folders: list[str], masker: Masker) -> list[Edit]:
    edits = []
    for file, name in evidence_files(root, folders):
        old = files.read_bytes(f"{root}/{file}")
        if layout.is_record(name):
            new = _record_without_secrets(old, masker)
        else:
            new = _output_without_secrets(file, old, masker)
        if new != old:
            edits.append(Edit(file, name, old, new))
    return edits


def _copies_of(root: str, names: list[str], name: str) -> list[str]:
    paths = [
        f"{parent}/{claim.casefold()}/{name}" for parent in layout.copies_folders(root) for claim in names
    ]
    return [path for path in paths if os.path.exists(path)]


def apply(root: str, names: list[str], edit: Edit) -> None:
    """The copy changes too, or `ara restore` could bring the secret back. An output's original is kept."""
    if not layout.is_record(edit.name):
        run, _, below = edit.name.partition("/")
        original = f"{layout.large_folder(root)}/{run}/unredacted/{below}"
        if not os.path.exists(original):
            placing.write_to(root, edit.old, original)
    for path in (f"{root}/{edit.file}", *_copies_of(root, names, edit.name)):
        placing.write_to(root, edit.new, path)


def undo(root: str, claim: str, names: list[str], edits: list[Edit], decision: str) -> None:
    for edit in edits:
        for path in (f"{root}/{edit.file}", *_copies_of(root, names, edit.name)):
            placing.write_to(root, edit.old, path)
    for path in (
        *_copies_of(root, names, f"{decision}.json"),
        f"{root}/{layout.EVIDENCE}/{claim}/{decision}.json",
    ):
        files.remove(path)
