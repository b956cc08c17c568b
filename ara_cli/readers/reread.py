"""Reads a trial's kept outputs again, once `result` has been mended."""

import os
import re
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from ara_cli.model.arm import Params, as_text
from ara_cli.model.criteria import ResultSource
from ara_cli.model.records import KeptFile, TrialRecord
from ara_cli.portable import names
from ara_cli.portable.formats import choosing, table
from ara_cli.portable.formats.base import MissingLibrary, Unreadable, unreadable
from ara_cli.portable.formats.events import is_events
from ara_cli.portable.formats.log import HISTORY, Content, as_json, stored_rows, summed_up
from ara_cli.readers.job import missing_library
from ara_cli.readers.parse import parse_result

FindKept = Callable[[KeptFile], str | None]

SCALARS = "scalars.rows.jsonl"  # beside event files: their rows, for those who lack the library

_PLACEHOLDER = re.compile(r"\{(\{[^\W\d][\w.-]*\})\}|\{([^\W\d][\w.-]*)\}")
_CUT = re.compile(rb"\n\[ara: [^\n]* left out[^\n]*\]\n")


def filled_path(path: str, params: Params, record: TrialRecord) -> str:
    """`{out}` stays as it is."""
    values = params | {"seed": record.seed, "device": record.environment.device}

    def fill(found: re.Match[str]) -> str:
        escaped, name = found.groups()
        return as_text(values[name]) if name in values else escaped or found[0]

    return _PLACEHOLDER.sub(fill, path)


class Outputs(NamedTuple):
    folder: str
    record: TrialRecord
    find_kept: FindKept

    def _by_name(self) -> dict[str, str]:
        """The name in the record, by the name that `result` would give."""
        stored = [name for name in (*self.record.files, *self.record.kept) if name not in names.OURS]
        stored = [name for name in stored if not name.startswith("previous/") or name in self.record.files]
        found = {f"{{out}}/{names.output_name(name)}": name for name in stored if not name.endswith(SCALARS)}
        if self.record.result_file and names.RESULT in self.record.files:
            found.setdefault(self.record.result_file, names.RESULT)
        return found

    def _path(self, stored: str) -> str:
        if stored in self.record.files:
            return f"{self.folder}/{stored}"
        kept = self.record.kept[stored]
        path = self.find_kept(kept)
        if path is None:
            raise Unreadable(f"{stored} was not committed, and is only at {kept.place}")
        return path

    def is_the_stored_result(self, wanted: str) -> bool:
        matches = choosing.matching(wanted, self._by_name())
        return matches == [self.record.result_file] and names.RESULT in self.record.files

    def read_files(self, wanted: str) -> Content:
        by_name = self._by_name()
        matches = choosing.matching(wanted, by_name)
        if not matches and not wanted.startswith("{out}"):
            raise Unreadable(f"{wanted} is outside {{out}}, so this trial did not keep it")
        if not matches:
            raise Unreadable(choosing.not_written(wanted, by_name))
        choosing.require_one(wanted, matches)
        scalars = os.path.join(os.path.dirname(by_name[matches[0]]), SCALARS)
        if is_events(matches[0]) and scalars in self.record.files and self._are_all(matches, by_name):
            with open(f"{self.folder}/{scalars}", "rb") as file:
                return summed_up(stored_rows(file), "its events hold no values")
        try:
            return table.read_files(matches[0], [self._path(by_name[name]) for name in matches])
        except MissingLibrary as missing:
            raise missing_library(*missing.args) from None

    @staticmethod
    def _are_all(matches: list[str], by_name: dict[str, str]) -> bool:
        return matches == choosing.matching(os.path.dirname(matches[0]), by_name)

    def _read_stream(self, name: str, pattern: str | None) -> Content:
        committed = f"{self.folder}/{name}"
        with open(committed, "rb") as file:
            *before_the_cut, tail = _CUT.split(file.read())
        if not before_the_cut:
            return table.read_printed(committed, pattern)
        if name in self.record.kept and (whole := self.find_kept(self.record.kept[name])):
            return table.read_printed(whole, pattern)
        # A value from the start of an excerpt could pass for the last one.
        with tempfile.NamedTemporaryFile() as copy:
            copy.write(tail)
            copy.flush()
            last = parse_result(table.read_printed(copy.name, pattern).summary)
        last.setdefault(HISTORY, unreadable(f"only the start and the end of {name} were committed"))
        return Content(as_json(last), is_log=True)

    def read_printed(self, pattern: str | None) -> Content:
        streams = [name for name in (names.STDOUT, names.LOG) if name in self.record.files]
        found, problem = [], Unreadable("it printed nothing")
        for name in streams if pattern else streams[:1]:
            try:
                found.append(self._read_stream(name, pattern))
            except Unreadable as error:
                problem = error
        if not found:
            raise problem
        if found[0] != found[-1]:
            raise Unreadable("the pattern matches in stdout and in stderr, and their order was not kept")
        return found[0]

    def read(self, source: ResultSource, params: Params) -> Content:
        """Raises Unreadable."""
        if source.pattern is not None or source.path == "stdout":
            return self.read_printed(source.pattern)
        return self.read_files(filled_path(source.path, params, self.record))
