"""What a worker is told about a probe's result."""

import importlib.util

from ara_cli.errors import AraError
from ara_cli.model.criteria import ResultSource
from ara_cli.portable.formats import events
from ara_cli.portable.formats.job import ResultJob


def missing_library(what: str, library: str) -> AraError:
    return AraError(f"reading {what} needs the library {library}", f"install it with  pip install {library}")


def result_job(source: ResultSource, path: list[str]) -> ResultJob:
    """`path` is the template of `source.path`."""
    if source.pattern is not None:
        return ResultJob(path=["printed"], pattern=source.pattern)
    if events.is_events(source.path) and not importlib.util.find_spec(events.FORMAT.library):
        raise missing_library(events.FORMAT.name, events.FORMAT.library)
    return ResultJob(path=path, pattern=None)
