"""Splits a result that holds a row for each seed, and finds the seed that a result names."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ara_cli.model.trial import NoMatch, Unusable
from ara_cli.portable.formats.base import Row, Unreadable, why_unreadable
from ara_cli.portable.formats.log import HISTORY
from ara_cli.readers.result import Stored

MAX_ROWS = 10_000
SEED_NAMES = ("seed", "random_seed", "rng_seed", "seed_everything")

_SETTINGS = (
    "config",
    "params",
    "args",
    "hparams",
    "hyperparameters",
    "cfg",
    "settings",
    "run",
    "meta",
    "tags",
)
_SEED_IN_TEXT = re.compile(r"(?<![a-z])seed[-_= ]?(\d{1,18})(?!\d)", re.IGNORECASE)


class SplitRow(NamedTuple):
    own: Row
    shared: Row  # the file's top-level fields
    key: str  # if the rows were the values of a mapping

    @property
    def whole(self) -> Row:
        return self.shared | self.own


def folded(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip().lower())


def _named(row: Row) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        yield folded(key), value
    for key, value in row.items():
        section, *rest = re.split(r"[./:]", folded(key), maxsplit=1)
        if section in _SETTINGS and rest:
            yield rest[0], value
        elif section in _SETTINGS and isinstance(value, dict):
            yield from ((folded(name), inner) for name, inner in value.items())


def settings(row: Any) -> Row:
    """Its small fields by folded name: the top-level ones, then those such as `config.seed`."""
    found: Row = {}
    for name, value in _named(row) if isinstance(row, dict) else ():
        if why_unreadable(value):
            value = value["text"]
        is_large = isinstance(value, dict) or (isinstance(value, list) and len(value) > 100)
        if value is not None and not is_large:
            found.setdefault(name, value)
    return found


def as_seed(value: Any) -> int | None:
    """Tables store whole numbers as 3.0, and MLflow stores them as text."""
    if isinstance(value, str) and re.fullmatch(r"\d{1,19}(\.0*)?", value.strip()):
        value = int(value.partition(".")[0])
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and 0 <= value < 2**63 else None


def seed_in_text(text: str) -> int | None:
    """The last, of such as `runs/seed_3/`."""
    found = _SEED_IN_TEXT.findall(text)
    return int(found[-1]) if found else None


def seed_of(row: SplitRow) -> int | None:
    fields = settings(row.own)
    named = [as_seed(fields.get(name)) for name in SEED_NAMES]
    for seed in (*named, as_seed(row.key), seed_in_text(row.key)):
        if seed is not None:
            return seed
    return None


def split(result: Stored, path: str) -> list[SplitRow]:
    """Raises Unreadable."""
    is_history = result.is_log and (path == "@" or path.startswith(("[", "@[", "@ ")))
    too_many = Unreadable(f"'{path}' gives more than the limit of {MAX_ROWS:,} seeds")
    if path in ("@", HISTORY) and result.stored_rows().count(b"\n") > MAX_ROWS:  # before they are loaded
        raise too_many
    try:
        found = result.value(HISTORY + path.removeprefix("@") if is_history else path)
    except (NoMatch, Unusable) as problem:
        raise Unreadable(str(problem)) from None
    rows = list(found.values()) if isinstance(found, dict) else found
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) for row in rows):
        raise Unreadable(f"'{path}' is not a list of objects, one for each seed")
    if len(rows) > MAX_ROWS:
        raise too_many
    keys = list(found) if isinstance(found, dict) else [""] * len(rows)
    shared = {}
    top = result.summary()
    of_a_log = is_history or (result.is_log and path.startswith(HISTORY) and HISTORY not in top)
    if isinstance(top, dict) and top is not found and not of_a_log:
        # A row that lacks its value must not be judged by the file's own, which may be a mean.
        taken = {name for row in rows for name in row}
        shared = {name: value for name, value in top.items() if name not in taken and value is not found}
    return [SplitRow(row, shared, key) for row, key in zip(rows, keys, strict=True)]
