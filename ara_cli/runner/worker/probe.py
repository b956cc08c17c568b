"""Becomes the probe: sets its environment, then runs its command or calls its function."""

from __future__ import annotations

import datetime
import enum
import functools
import importlib
import json
import os
import signal
import sys
import traceback
from typing import Any, Callable, Mapping, NoReturn

from .batch import Job, SeedFolder
from .facts import Device
from .hook import sitecustomize as hook
from .pack import RESULT
from .processes import die_with_parent, flush, open_files
from .sources import watched_folders

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def fill(template: list[str], slots: Mapping[str, str]) -> str:
    return "".join(slots[part] if index % 2 else part for index, part in enumerate(template))


def enter(job: Job, device: Device) -> None:
    """The part of the environment that all of a run's seeds share."""
    os.chdir(job["root"])
    env = os.environ
    env.update({name: template[0] for name, template in job["env"].items() if len(template) == 1})
    env.update(PWD=job["root"], ARA_DEVICE=device.kind, ARA_WATCH="\n".join(watched_folders(job)))
    env.setdefault("PYTHONUNBUFFERED", "1")
    # Another thread count gives other bits, so it cannot follow --jobs or the machine.
    for name in _THREAD_VARIABLES:
        env.setdefault(name, env.get("OMP_NUM_THREADS", "1"))
    if device.kind == "cuda":
        env.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        env.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    else:
        env["CUDA_VISIBLE_DEVICES"] = ""  # or the record could say cpu of a run on a GPU
    given = [os.path.abspath(path) for path in env.get("PYTHONPATH", "").split(os.pathsep) if path]
    roots = [os.path.abspath(path) for path in job["import_roots"]]
    env["PYTHONPATH"] = os.pathsep.join([os.path.dirname(hook.__file__), *roots, *given])
    if job["function"]:
        sys.path[:0] = [*roots, *given]
        sys.argv = [job["function"]]
        hook.watch_imports()


def redirect(stdout: str, stderr: str) -> None:
    flush()
    for number, path in enumerate((os.devnull, stdout, stderr)):
        handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY, 0o666)
        os.dup2(handle, number)
        os.close(handle)


def load_function(name: str) -> Callable[..., Any]:
    module, _, attributes = name.partition(":")
    function: Any = functools.reduce(getattr, attributes.split("."), importlib.import_module(module))
    return function  # type: ignore[no-any-return]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if hasattr(value, "tolist"):  # numpy and torch, without importing either
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _refuse(value: object) -> NoReturn:
    raise TypeError(
        f"the result holds a {type(value).__name__}, which JSON cannot; convert it or leave it out"
    )


def _call(job: Job, seed: SeedFolder, device: Device) -> None:
    import inspect
    from pathlib import Path

    function = load_function(job["function"])
    offered = {"seed": seed.seed, "device": device.kind, "out": Path(seed.out), **job["params"]}
    named = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in named.values())
    result = _plain(function(**{key: value for key, value in offered.items() if takes_all or key in named}))
    if not isinstance(result, dict):
        raise TypeError(f"{job['function']} returned {type(result).__name__}, not a mapping")
    text = json.dumps(result, indent=2, ensure_ascii=False, default=_refuse)
    Path(seed.out, RESULT).write_text(text + "\n", encoding="utf-8")


def _call_and_exit(job: Job, seed: SeedFolder, device: Device) -> NoReturn:
    code = 0
    try:
        _call(job, seed, device)
    except SystemExit as stop:
        print(f"the function called exit({stop.code!r})", file=sys.stderr)
        code = stop.code if isinstance(stop.code, int) and stop.code else 1
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename == __file__:  # show the user's frames, not ours
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        code = 1
    hook.note_libraries()
    flush()
    os._exit(code)


def become(job: Job, seed: SeedFolder, device: Device, slots: Mapping[str, str]) -> NoReturn:
    """Called in a new child process."""
    os.setsid()
    die_with_parent()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    redirect(seed.stdout if job["result"] == ["stdout"] else seed.log, seed.log)
    for lock in open_files() - {0, 1, 2}:  # a stray child must not keep its batch alive, or its GPU taken
        os.close(lock)
    os.environ.update({name: fill(template, slots) for name, template in job["env"].items() if template[1:]})
    os.environ.update(ARA_SEED=slots["seed"], ARA_OUT=seed.out, ARA_NOTES=seed.notes)
    if device.unit:
        os.environ["CUDA_VISIBLE_DEVICES"] = device.unit
    if job["function"]:
        _call_and_exit(job, seed, device)
    argv = [fill(word, slots) for word in job["argv"]]
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would hand that on
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot start '{argv[0]}': {error.strerror}\n"))
        os._exit(127)
