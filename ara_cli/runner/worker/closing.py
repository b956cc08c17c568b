"""Takes a trial from the end of its probe to a packed outcome.

Each stage is stored before the next begins. If the keeper is killed or the disk fills, whoever polls the
batch goes on from the last one, so a probe that has exited never loses its result.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
from typing import Any, NamedTuple, TypedDict

from ...hashing import Hasher
from ...portable.names import RESULT
from . import pack, results, sources, steps
from .batch import Batch, Job, Outcome
from .files import fill, is_sound, read_json, tail, touch, write_bytes, write_json
from .probe import REFUSAL
from .trial import NoResult, TrialFolder

FULL_BELOW_BYTES = 100_000
_BEGUN, _RUNNING, _EXITED, _CONCLUDED = "begun.json", "running", "exited", "concluded.json"


class Ending(NamedTuple):
    state: str
    cause: str


DISK_FULL = Ending("interrupted", "interrupted: the disk is full")


class Begun(TypedDict):
    """What is known when a probe starts."""

    started: str
    environment: dict[str, Any]
    slots: dict[str, str]
    sources: Any
    result: Any


class Exit(NamedTuple):
    code: int  # negative for a signal
    seconds: float
    disk_was_full: bool


def disk_is_full(trial: TrialFolder) -> bool:
    return shutil.disk_usage(trial.folder).free < FULL_BELOW_BYTES


def note_start(trial: TrialFolder, begun: Begun) -> None:
    write_json(trial.path(_BEGUN), begun)
    touch(trial.path(_RUNNING))


def note_exit(trial: TrialFolder, exited: Exit) -> None:
    """In a file's name, which takes no room on a full disk."""
    name = f"{_EXITED} {exited.code} {exited.seconds} {exited.disk_was_full}"
    os.rename(trial.path(_RUNNING), trial.path(name))


def _exit_note(trial: TrialFolder) -> str:
    names = os.listdir(trial.folder) if os.path.isdir(trial.folder) else []
    return next((name for name in names if name.startswith(f"{_EXITED} ")), "")


def has_exited(trial: TrialFolder) -> bool:
    return bool(_exit_note(trial))


def _crash(code: int, log: str, remote: bool) -> str:
    if code < 0:
        hint = " (out of memory?)" if code == -signal.SIGKILL else ""
        return f"crash: killed by signal {-code}, {signal.strsignal(-code)}{hint}"
    last = re.split(r"[\r\n]", tail(log))[-1].strip()
    if remote and last.startswith(("ModuleNotFoundError", "FileNotFoundError")):
        last += " (not on the host; if it is the project's, add it to probe.inputs)"
    return f"crash: exit code {code}: {last}" if last else f"crash: exit code {code}"


def _new_outcome(job: Job, trial: TrialFolder, ending: Ending) -> Outcome:
    return Outcome(
        job=job["name"], seed=trial.seed, state=ending.state, cause=ending.cause, record={}, used=None
    )


def _observe(outcome: Outcome, job: Job, trial: TrialFolder, begun: Begun, hasher: Hasher) -> str:
    """Adds what the probe was seen to use. Returns the cause, if its Python died of an exception."""
    observed = sources.after(job["sources"], trial, hasher, begun["sources"])
    environment = {**begun["environment"], **observed["environment"]}
    outcome["record"].update({"started": begun["started"], "environment": environment})
    outcome["used"] = observed["used"]
    return observed["crash"]


def _take_result(job: Job, trial: TrialFolder, begun: Begun) -> None:
    result = results.take(job["result"], trial, begun["slots"], begun["result"])
    if result is not None:
        write_bytes(trial.path(RESULT), result)


def conclude(batch: Batch, job: Job, trial: TrialFolder, exited: Exit, hasher: Hasher) -> None:
    """Of a probe that ended by itself."""
    begun: Begun = read_json(trial.path(_BEGUN))
    outcome = _new_outcome(job, trial, Ending("finished", ""))
    outcome["record"].update({"exit_code": exited.code, "seconds": exited.seconds})
    exception = _observe(outcome, job, trial, begun, hasher)
    crash = exception
    if exited.code not in job["exit_codes"]:
        crash = _crash(exited.code, trial.log, batch.plan()["remote"])
    try:
        steps.require_unchanged(job, trial, hasher)
        # Its result is taken even after an exit code that is not allowed, so that allowing it costs no rerun.
        if exited.code >= 0 and not exception:
            outcome["record"]["ran_through"] = True
            _take_result(job, trial, begun)
        if crash:
            raise NoResult(crash)
    except NoResult as problem:
        outcome["state"], outcome["cause"] = "no_result", crash or str(problem)
        if exited.disk_was_full:  # no fault of the probe's
            outcome["state"], outcome["cause"] = DISK_FULL
            outcome["record"]["ran_through"] = False
    if os.path.exists(trial.path(REFUSAL)):
        outcome["state"], outcome["cause"] = "not_started", read_json(trial.path(REFUSAL))
    outcome["record"]["result_file"] = results.taken_from(trial).get("result_file", "")
    write_json(trial.path(_CONCLUDED), outcome)


def cut_short(
    job: Job, trial: TrialFolder, ending: Ending, hasher: Hasher, seconds: float | None = None
) -> None:
    """Of a probe that was stopped, or never started."""
    outcome = _new_outcome(job, trial, ending)
    outcome["record"]["seconds"] = seconds
    if is_sound(trial.path(_BEGUN)):
        _observe(outcome, job, trial, read_json(trial.path(_BEGUN)), hasher)
    write_json(trial.path(_CONCLUDED), outcome)


def finish(job: Job, trial: TrialFolder) -> None:
    outcome: Outcome = read_json(trial.path(_CONCLUDED))
    result = None
    with contextlib.suppress(FileNotFoundError), open(trial.path(RESULT), "rb") as file:
        result = file.read()
    packed = pack.pack(job["pack"], trial, result, outcome["cause"].replace(trial.out, "{out}"))
    outcome["cause"] = packed["cause"]
    outcome["record"].update({"files": packed["files"], "kept": packed["kept"], "refused": packed["refused"]})
    write_json(trial.done, outcome)


def _result_is_still_its_own(job: Job, trial: TrialFolder, note: str) -> bool:
    """A result outside {out} may since have been overwritten by another trial."""
    if not results.takes_turns(job["result"]):
        return True
    path = os.path.join(trial.root, fill(job["result"]["path"], read_json(trial.path(_BEGUN))["slots"]))
    return os.path.exists(path) and os.stat(path).st_ctime_ns <= os.stat(trial.path(note)).st_ctime_ns


def salvage(batch: Batch, job: Job, seed: int, state: str, cause: str) -> None:
    """Closes a trial whose keeper is gone. The state and cause hold only if its probe had not exited."""
    trial = batch.trial(job, seed)
    os.makedirs(trial.folder, exist_ok=True)
    if not is_sound(trial.path(_CONCLUDED)):
        hasher, note = Hasher(read_json(batch.hashes)), _exit_note(trial)
        if note and is_sound(trial.path(_BEGUN)) and _result_is_still_its_own(job, trial, note):
            _, code, seconds, was_full = note.split()
            conclude(batch, job, trial, Exit(int(code), float(seconds), was_full == "True"), hasher)
        else:
            cut_short(job, trial, Ending(state, cause), hasher)
    finish(job, trial)
