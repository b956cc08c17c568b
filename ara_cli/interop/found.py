"""A result that was made without ara, as `adopt` finds it."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ara_cli.errors import AraError
from ara_cli.hashing import hash_bytes
from ara_cli.model.trial import NoMatch, Unusable
from ara_cli.portable import globs
from ara_cli.portable.formats.base import Row
from ara_cli.portable.formats.log import Content
from ara_cli.readers.metrics import lookup
from ara_cli.readers.rows import SEED_NAMES, as_seed, settings

FOLDER = "folder"  # for --seed-from


@dataclass(frozen=True)
class Options:
    rows: str | None = None
    seed_from: str | None = None
    exclude: Sequence[str] = ()
    force: bool = False
    explore: bool = False

    def excludes(self, name: str) -> bool:
        """A glob may match any stretch of a path, so that `smoke` leaves out every folder of that name."""
        matches = globs.matcher(glob.removeprefix("./") for glob in self.exclude)
        parts = name.split("/")
        return any(matches("/".join(parts[start:])) for start in range(len(parts)))


@dataclass(frozen=True)
class Found:
    source: str  # where it came from, for people
    content: Callable[[], Content]  # a large document is read again when it is needed
    identity: str
    settings: Row  # its plain fields, which may name its seed, its arm and its claim
    seed: int | None
    path: str = ""  # its folders may name its arm; in a table, the name of its run
    files: Sequence[Path] = field(default=())  # that it was read from, if it is the whole of them
    beside: Path | None = None  # a folder whose other files come along
    is_row: bool = False
    seed_is_inside: bool = True


def identity_of(data: Any, rows: bytes = b"") -> str:
    return hash_bytes(json.dumps(data, sort_keys=True).encode() + rows)


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def label(path: Path, root: str) -> str:
    """Of a path outside the project, only the end is recorded."""
    whole = Path(os.path.abspath(path))
    if whole.is_relative_to(root):
        return printable(str(whole.relative_to(root)))
    return printable("/".join(whole.parts[1:][-2:]))


def named_seed(data: Any, options: Options, source: str) -> int | None:
    """None also where --seed-from names something that tells runs apart, but is no number."""
    fields = settings(data)
    if options.seed_from is None:
        return next((as_seed(fields[name]) for name in SEED_NAMES if name in fields), None)
    try:
        return as_seed(lookup(data, options.seed_from))
    except (NoMatch, Unusable):
        if options.seed_from.lower() in fields:
            return as_seed(fields[options.seed_from.lower()])
        if options.seed_from == FOLDER:
            return None
        hint = f"choose from  {'  '.join(list(fields)[:12])}"
        raise AraError(f"--seed-from: no '{options.seed_from}'", hint, file=source) from None
