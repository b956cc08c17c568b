"""Watches, where a trial runs, which files it uses."""

from __future__ import annotations

import contextlib
import importlib
import os
import re
import sys
from typing import Any, TypedDict

from ...hashing import Hasher, hash_bytes
from ...portable import globs, literals, trees
from ...portable.credentials import is_credential
from ...portable.places import Places
from ...portable.watching import Crash, Declared, Folder, SourcesJob, Used
from . import shims
from .files import write_bytes
from .hook import sitecustomize as hook
from .notes import Notes
from .touches import Survey
from .trial import NoResult, TrialFolder

__all__ = ["SourcesJob"]

# These say nothing of the experiment, or ara sets them itself.
_ROUTINE_VARIABLE = re.compile(
    r"HOME|USER|PATH|(OLD)?PWD|SHELL|TMPDIR|BASH_ENV|_|PYTHON(PATH|UNBUFFERED)|CUBLAS_WORKSPACE_CONFIG"
    r"|CUDA_(VISIBLE_DEVICES|DEVICE_ORDER)|(OMP|MKL|OPENBLAS)_NUM_THREADS|(ARA|SLURM)_.*"
)


class Before(TypedDict):
    start: int
    stamps: dict[str, str]  # of the declared files
    data: list[Folder]


class Observed(TypedDict):
    used: Used
    environment: dict[str, Any]  # fields of an Environment
    crash: str  # the cause, if a Python script died of an exception


def _places(job: SourcesJob, root: str) -> Places:
    if job["package"][1:] == [""]:  # it was sent along
        return Places(root, [job["package"][0], os.path.join(root, job["package"][0])])
    return Places(root, job["package"])


def _data(key: str, without: list[str], root: str, hasher: Hasher) -> Folder:
    path = os.path.join(root, key)
    files = list(trees.walk(path))
    # Only patterns that take something out are recorded, so that other outputs do not tell versions apart.
    keys = [key + file[len(path) :] for file in files] if without and os.path.isdir(path) else []
    without = [pattern for pattern in without if any(map(globs.matcher([pattern]), keys))]
    digest = trees.tree_digest(path, trees.files_of(path, key, without, files), "data", hasher)
    return Folder(path=key, kind="data", digest=digest, without=without)


def prepare(job: SourcesJob, root: str, hasher: Hasher) -> None:
    """Once, before anything is queued. The hasher remembers, so that no trial reads the data for its hash."""
    for key in job["data"]:
        _data(key, job["outputs"], root, hasher)


def _drop_bytecode(job: SourcesJob, root: str) -> None:
    """For a Python that starts without the hook, whatever we do."""
    stems: dict[str, set[str]] = {}
    for key in job["declared"]:
        folder, name = os.path.split(os.path.join(root, key))
        if name.endswith(".py") and not os.path.isabs(key) and not key.startswith(".."):
            stems.setdefault(os.path.join(folder, "__pycache__"), set()).add(name[:-3])
    for folder, names in stems.items():
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.partition(".")[0] in names:
                    os.remove(os.path.join(folder, name))


def enter(job: SourcesJob, root: str) -> None:
    """In the process that trials fork from."""
    _drop_bytecode(job, root)
    given = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    roots = [os.path.normpath(os.path.join(root, path)) for path in job["import_roots"]]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys([hook.FOLDER, *roots, *given]))
    os.environ["ARA_WATCH"] = "\n".join([root, *_places(job, root).package[1:]])
    os.environ.pop("ARA_IN_PYTHON", None)


def watch_this_process(job: SourcesJob, root: str) -> None:
    """For a function, which no new Python is started for."""
    sys.path[:0] = os.environ["PYTHONPATH"].split(os.pathsep)[1:]
    hook.watch()


def python_for_wrappers(job: SourcesJob, trial: TrialFolder) -> str:
    """What {python} stands for, unless it is the program itself."""
    return shims.own_python(trial.path("shims")) if job["resets_path"] else sys.executable


def in_trial(job: SourcesJob, trial: TrialFolder) -> None:
    """In the process that is about to become the trial."""
    hook.forget()
    if job["resets_path"]:
        shims.install(trial.path("shims"))


def _has_same_meaning(key: str, declared: Declared, path: str) -> bool:
    # Only a trial on the project's own machine gets here, and there the whole of ara is at hand.
    meaning_of = importlib.import_module("ara_cli.sources.meaning").meaning_of
    return bool(declared["meaning"]) and declared["meaning"] == meaning_of(key, literals.read_source(path))


def _edited(job: SourcesJob, places: Places, hasher: Hasher) -> list[str]:
    """Code only: any other file that has changed may be what an earlier trial of this run wrote."""
    edited = []
    for key, declared in job["declared"].items():
        path = places.locate(key)
        is_code = literals.is_code(key) and not key.endswith(".ipynb")
        differs = is_code and trees.file_digest(path, hasher) != declared["digest"]
        if differs and not _has_same_meaning(key, declared, path):
            edited.append(key)
    return edited


def _now(trial: TrialFolder) -> int:
    """By the clock that stamps files, which on a cluster is not this machine's."""
    write_bytes(trial.path("clock"), b"")
    return os.stat(trial.path("clock")).st_ctime_ns


def before(job: SourcesJob, trial: TrialFolder, hasher: Hasher) -> Before:
    places = _places(job, trial.root)
    stamps = {key: hook.stamp(places.locate(key)) for key in job["declared"]}
    edited = [] if job["host"] else _edited(job, places, hasher)
    if edited:
        raise NoResult(f"source changed: {', '.join(edited[:3])}, before this seed started")
    data = [_data(key, job["outputs"], trial.root, hasher) for key in job["data"]]
    return Before(start=_now(trial), stamps=stamps, data=data)


def _data_without_side_files(folder: Folder, survey: Survey, root: str) -> Folder:
    """If the trial rewrote a side file, the digest from before it began has that file's old content."""
    inside = [touch for key, touch in survey.touches.items() if key.startswith(folder["path"] + "/")]
    if not any(touch["wrote"] and touch["modified"] for touch in inside):
        return folder
    written = [
        *survey.job["written"],
        *survey.written,
        *(touch["path"] for touch in inside if touch["wrote"]),
    ]
    return _data(folder["path"], sorted({*survey.job["outputs"], *written}), root, survey.hasher)


def _is_the_trials(crash: Crash, survey: Survey) -> bool:
    """A script may start others that are free to fail, and a wrapper may try `python -c 'import apex'`."""
    if crash.is_outermost:
        return bool(crash.script) or crash.in_own_code
    return bool(crash.script) and survey.key(crash.script) in survey.job["declared"]


def _crash(notes: Notes, survey: Survey) -> str:
    for crash in notes.crashes:
        if _is_the_trials(crash, survey):
            script = survey.key(crash.script) if crash.script else "python"
            return f"crash: {os.path.basename(script)} died of {crash.message}"
    return ""


def _variables(names: set[str], job: SourcesJob) -> dict[str, str]:
    hashes = {}
    for name in sorted(names & os.environ.keys()):
        is_routine = _ROUTINE_VARIABLE.fullmatch(name) or name in job["set_by_spec"]
        if not is_routine and not is_credential(name, os.environ[name]):
            hashes[name] = hash_bytes(os.fsencode(os.environ[name]))[:16]
    return hashes


def after(job: SourcesJob, trial: TrialFolder, hasher: Hasher, before: Before) -> Observed:
    end = _now(trial)
    notes = Notes(trial.notes)
    places = _places(job, trial.root)
    survey = Survey(job, places, hasher, before["start"], before["stamps"])
    survey.look(notes)
    data = [_data_without_side_files(folder, survey, trial.root) for folder in before["data"]]
    used = Used(
        touches=list(survey.touches.values()),
        folders=[*survey.folders, *data],
        texts=survey.texts.by_digest,
        written=survey.written,
        job_outputs=job["outputs"],
        job_written=job["written"],
        data=job["data"],
        package=job["package"][:1],
        since=job["since"],
        start=before["start"] / 1e9,
        end=end / 1e9,
        folder=hash_bytes(os.fsencode(job["checkout"] + job["host"] + trial.root))[:16],
        checkout=job["checkout"],
        host=job["host"],
    )
    environment: dict[str, Any] = {
        "libraries": notes.libraries,
        "variables": _variables(survey.variables, job),
    }
    if "python" in notes.facts:
        environment["python"] = notes.facts["python"]
    if "threads" in notes.facts:
        environment["threads"] = int(notes.facts["threads"])
    return Observed(used=used, environment=environment, crash=_crash(notes, survey))
