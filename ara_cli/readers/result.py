"""Results that load when they are asked for a value, and that do not stay in memory."""

import io
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

from ara_cli.model.trial import NoMatch, Unusable
from ara_cli.portable.formats.base import Row
from ara_cli.portable.formats.log import HISTORY, Content, stored_rows
from ara_cli.readers.metrics import lookup
from ara_cli.readers.parse import parse_result

_HELD_BYTES = 20_000_000  # of JSON text; parsed, it is several times that
_LARGE_BYTES = 100_000


class _Recent:
    """The results that were parsed last, up to a total size."""

    def __init__(self) -> None:
        self.held: OrderedDict[object, tuple[Any, int]] = OrderedDict()
        self.size = 0

    def parsed(self, key: object, read: Callable[[], bytes]) -> tuple[Any, int]:
        if key not in self.held:
            raw = read()
            while self.held and self.size + len(raw) > _HELD_BYTES:
                self.size -= self.held.popitem(last=False)[1][1]
            self.held[key] = (parse_result(raw), len(raw))
            self.size += len(raw)
        return self.held[key]


_recent = _Recent()


class Remembering:
    """A result, given a way to load it."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load
        self._values: dict[str, Any] = {}
        self._problems: dict[str, tuple[type[Exception], str]] = {}  # an exception would hold on to the data

    def load(self) -> Any:
        return self._load()

    def _find(self, metric: str) -> Any:
        return lookup(self.load(), metric)

    def _remember(self, metric: str) -> None:
        if metric in self._values or metric in self._problems:
            return
        try:
            self._values[metric] = self._find(metric)
        except (NoMatch, Unusable) as problem:
            self._problems[metric] = (type(problem), str(problem))

    def value(self, metric: str) -> Any:
        self._remember(metric)
        if metric in self._problems:
            kind, message = self._problems[metric]
            raise kind(message)
        return self._values[metric]


def _holds_an_object(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_an_object, value)))


class Stored(Remembering):
    """A document; or a log, whose rows are read only for a path that names `history`."""

    def __init__(
        self, summary: Callable[[], bytes], rows: Callable[[], BinaryIO] | None, is_log: bool
    ) -> None:
        super().__init__(self.summary)
        self._read_summary, self._open_rows, self._taken_for_a_log = summary, rows, is_log

    @property
    def is_log(self) -> bool:
        """A file that is named like a log may hold one JSON array."""
        return self._taken_for_a_log and isinstance(self.summary(), dict)

    def summary(self) -> Any:
        """Without `history`. Raises ValueError if it is not valid."""
        return _recent.parsed(self, self._read_summary)[0]

    def prepare(self, metrics: Iterable[str]) -> None:
        """Parses it. If it is large, it gives these values now, and need not be parsed again for each."""
        if _recent.parsed(self, self._read_summary)[1] > _LARGE_BYTES:
            for metric in metrics:
                self._remember(metric)

    def rows(self, only: set[str] | None = None) -> Iterator[Row]:
        if self._open_rows is None:
            yield self.summary()
            return
        with self._open_rows() as file:
            yield from stored_rows(file, only)

    def stored_rows(self) -> bytes:
        if self._open_rows is None:
            return b""
        with self._open_rows() as file:
            return file.read()

    def _with_history(self, only: set[str] | None) -> Any:
        summary = self.summary()
        if not self.is_log or HISTORY in summary:
            return summary
        return summary | {HISTORY: list(self.rows(only))}

    def load(self) -> Any:
        return self._with_history(None)

    def _find(self, metric: str) -> Any:
        if not self.is_log or HISTORY not in metric:
            return lookup(self.summary(), metric)
        from ara_cli.readers.strict_path import fields_read

        only = None if metric in self.summary() else fields_read(metric)
        value = lookup(self._with_history(only), metric)
        if only is not None and _holds_an_object(value):
            return lookup(self.load(), metric)
        return value


def of_content(content: Content) -> Stored:
    rows = (lambda: io.BytesIO(content.rows)) if content.rows else None
    return Stored(lambda: content.summary, rows, content.is_log)
