"""Reads a result file that a user names."""

from collections.abc import Sequence
from pathlib import Path

from ara_cli.errors import AraError
from ara_cli.model.criteria import ResultSource
from ara_cli.portable.formats import table
from ara_cli.portable.formats.base import MissingLibrary, Unreadable
from ara_cli.portable.formats.choosing import RESULT_ENDINGS
from ara_cli.portable.formats.events import is_events
from ara_cli.portable.formats.log import Content
from ara_cli.readers.job import missing_library
from ara_cli.readers.result import Stored, of_content


def is_result_name(name: str) -> bool:
    return name.lower().endswith(RESULT_ENDINGS) or is_events(name)


def read_content(files: Sequence[Path], source: ResultSource | None = None) -> Content:
    """Where the result is printed, a file in no format of its own is taken for what was printed."""
    first = str(files[0])
    try:
        if source and source.path == "stdout" and not is_result_name(first):
            return table.read_printed(first, source.pattern)
        return table.read_files(first, [str(file) for file in files])
    except Unreadable as error:
        raise AraError(str(error), file=first) from None
    except MissingLibrary as missing:
        raise missing_library(*missing.args) from None
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", file=first) from None


def parsed(content: Content, file: Path) -> Stored:
    result = of_content(content)
    try:
        result.summary()
    except ValueError as error:
        raise AraError(str(error), file=str(file)) from None
    return result
