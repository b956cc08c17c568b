"""Imports once what several trials would each import, so that they can fork from it."""

from __future__ import annotations

import functools
import gc
import importlib
import os
import shutil
import signal
import sys
from importlib.machinery import PathFinder
from typing import Literal, NamedTuple

from . import chance, function, processes, script, sources
from .batch import Job
from .exiting import types_with_finalizers
from .trial import TrialFolder

Depth = Literal["function", "libraries", "nothing"]

# Read when the interpreter or the C library starts, and so too late for a fork.
_READ_AT_START = ("PYTHON", "LD_", "DYLD_", "LC_", "LANG", "TZ", "MALLOC_", "GLIBC_")


class Shared(NamedTuple):
    """What the process that a trial forks from has imported."""

    depth: Depth = "nothing"
    traces: str = ""  # the start of the names of the files in which that import left its output

    def open_trial(self, trial: TrialFolder) -> None:
        """A trial's log and notes open with what the import left."""
        for ending, path in (("log", trial.log), ("stdout", trial.stdout), ("notes", trial.notes)):
            if self.traces and os.path.exists(f"{self.traces}.{ending}"):
                shutil.copyfile(f"{self.traces}.{ending}", path)


def needs_a_new_interpreter(job: Job) -> bool:
    if sys.platform == "darwin":  # Metal and the Objective-C runtime do not survive a fork without exec
        return True
    return any(name.startswith(_READ_AT_START) and name != "PYTHONPATH" for name in job["env"])


def depths_to_try(job: Job, trials: int, kind: str) -> list[Depth]:
    depths: list[Depth] = []
    if trials > 1 and kind == "cpu" and not needs_a_new_interpreter(job):  # CUDA cannot start again in a fork
        if job["sharing"]["function"]:
            depths.append("function")
        if job["sharing"]["libraries"]:
            depths.append("libraries")
    return [*depths, "nothing"]


def _import_function(job: Job) -> bool:
    sys.argv = [job["function"]]
    package = job["function"].replace(":", ".").partition(".")[0]
    sources.watch_this_process(job["sources"], job["root"])
    if not chance.ImportWatch(package).is_repeatable(functools.partial(function.load, job["function"])):
        return False
    # An object that does its work when it dies would be frozen, and never die.
    modules = [sys.modules.get(kind.__module__) for kind in types_with_finalizers()]
    return all(chance.is_installed(getattr(module, "__file__", None) or "<built in>") for module in modules)


def _is_shadowed(folders: list[str]) -> bool:
    """Whether a new process would find a project file in place of a module that is loaded here."""
    exempt = ("sitecustomize", "__main__", __name__.partition(".")[0])
    for name, module in list(sys.modules.items()):
        spec = None if "." in name or name in exempt else PathFinder.find_spec(name, folders)
        if spec and spec.origin and spec.origin != getattr(module, "__file__", None):
            return True
    return False


def _import_libraries(job: Job) -> bool:
    for name in job["sharing"]["libraries"]:
        importlib.import_module(name)
    first = job["root"] if job["function"] else script.folder_of(job["argv"][1][0])
    return not _is_shadowed([first, *os.environ["PYTHONPATH"].split(os.pathsep)])


def _import(job: Job, depth: Depth) -> bool:
    before = processes.open_files(), processes.thread_count()
    is_sound = _import_function(job) if depth == "function" else _import_libraries(job)
    if is_sound and job["sharing"]["optimisers"] and hasattr(sys.modules.get("torch"), "_lazy_modules"):
        importlib.import_module("torch._dynamo")
    # Forks would share an open file's position, and would lack the threads.
    return is_sound and (processes.open_files(), processes.thread_count()) == before


def share(job: Job, depth: Depth, traces: str) -> Shared | None:
    """None if trials must not fork from this process. Any failure is then repeated by each, as its own."""
    streams = [os.dup(number) for number in range(3)]
    os.environ["ARA_NOTES"] = f"{traces}.notes"
    splits_output = job["result"]["path"] == ["stdout"]
    processes.redirect(f"{traces}.stdout" if splits_output else f"{traces}.log", f"{traces}.log")
    signal.alarm(int(job["timeout"]) + 1 if job["timeout"] else 0)
    try:
        if not _import(job, depth):
            return None
    except BaseException:
        return None
    signal.alarm(0)
    del os.environ["ARA_NOTES"]
    processes.flush()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    gc.freeze()  # or each fork's collector would touch, and so copy, all of it
    return Shared(depth, traces)
