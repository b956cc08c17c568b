"""Becomes the probe: sets its environment, then runs its command or calls its function."""

from __future__ import annotations

import os
import signal
from typing import Mapping, NoReturn

from . import chance, function, processes, script, sources
from .batch import Batch, Job
from .facts import Device
from .files import fill, write_json
from .launching import worker_argv
from .sharing import Shared, needs_a_new_interpreter
from .trial import TrialFolder

REFUSAL = "refusal.json"
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def enter(job: Job, kind: str) -> None:
    """The part of the environment that all of a job's trials share."""
    os.chdir(job["root"])
    env = os.environ
    env.update({name: template[0] for name, template in job["env"].items() if len(template) == 1})
    env.update(PWD=job["root"], ARA_DEVICE=kind)
    env.setdefault("PYTHONUNBUFFERED", "1")
    # Another thread count gives other bits, so it cannot follow --jobs or the machine.
    for name in _THREAD_VARIABLES:
        env.setdefault(name, env.get("OMP_NUM_THREADS", "1"))
    if kind == "cuda":
        env.setdefault("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        env.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    else:
        _show_only("")  # or the record could say cpu of a run on a GPU
    sources.enter(job["sources"], job["root"])


def _show_only(gpus: str) -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = gpus
    if "HIP_VISIBLE_DEVICES" in os.environ:  # on AMD it would outrank the other
        os.environ["HIP_VISIBLE_DEVICES"] = gpus


def _execute(argv: list[str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would hand that on
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot start '{argv[0]}': {error.strerror}\n"))
        os._exit(127)


def _call(batch: Batch, job: Job, trial: TrialFolder, slots: Mapping[str, str], shared: Shared) -> NoReturn:
    call = function.Call(
        function=job["function"],
        params=job["params"],
        optional=job["optional"],
        steps={name: slots[name] for name in job["steps"].get(str(trial.seed), ())},
        seed=trial.seed,
        device=slots["device"],
        out=trial.out,
        locks=batch.shared_locks,
        refusal=trial.path(REFUSAL),
    )
    if needs_a_new_interpreter(job):
        write_json(trial.path("call.json"), call)
        _execute(worker_argv("call", trial.path("call.json")))
    if shared.depth != "function":
        sources.watch_this_process(job["sources"], job["root"])
    function.call_and_exit(call, quickly=shared.depth != "nothing")


def _run_command(job: Job, trial: TrialFolder, slots: Mapping[str, str], shared: Shared) -> NoReturn:
    inner = {**slots, "python": sources.python_for_wrappers(job["sources"], trial)}
    argv = [fill(job["argv"][0], slots), *(fill(word, inner) for word in job["argv"][1:])]
    if shared.depth == "libraries":
        sources.watch_this_process(job["sources"], job["root"])
        script.run_script_and_exit(argv)
    _execute(argv)


def become(
    batch: Batch, job: Job, trial: TrialFolder, device: Device, slots: Mapping[str, str], shared: Shared
) -> NoReturn:
    """Called in a new child process."""
    os.setsid()
    processes.die_with_parent()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    processes.redirect(trial.stdout if job["result"]["path"] == ["stdout"] else trial.log, trial.log)
    processes.close_inherited()
    os.environ.update({name: fill(template, slots) for name, template in job["env"].items() if template[1:]})
    os.environ.update(ARA_SEED=slots["seed"], ARA_OUT=trial.out, ARA_NOTES=trial.notes)
    if device.unit:
        _show_only(device.unit)
    if shared.depth != "nothing":
        chance.reseed()
    sources.in_trial(job["sources"], trial)
    if job["function"]:
        _call(batch, job, trial, slots, shared)
    _run_command(job, trial, slots, shared)
