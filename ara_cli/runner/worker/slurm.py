"""Runs a batch as Slurm job arrays: one element for each trial."""

from __future__ import annotations

import os
import re
import shlex
import time
from typing import Any, NamedTuple

from . import facts, sbatch, slots
from .batch import Batch, Job, Plan, Refusal, Wanted, tasks_of
from .files import is_sound, last_lines, read_json, tail, touch, write_json
from .launching import worker_argv
from .scheduler import Verdict, Verdicts

SHARED_DISK_LAG = 60
LONGEST_SILENCE = 60  # between two questions to the controller
REHEARSAL_PATIENCE = 30

_KILLED = {
    "TIMEOUT": "timeout: Slurm's time limit ended it (TIMEOUT)",
    "DEADLINE": "timeout: Slurm's deadline passed (DEADLINE)",
    "PREEMPTED": "pre-empted: Slurm gave its node to another job (PREEMPTED)",
    "OUT_OF_MEMORY": "out of memory: Slurm ended it (OUT_OF_MEMORY)",
    "NODE_FAIL": "lost: its node failed (NODE_FAIL)",
    "BOOT_FAIL": "lost: its node did not boot (BOOT_FAIL)",
}
_OVER = ("COMPLETED", "FAILED", "CANCELLED", *_KILLED)
# squeue forgets a job after five minutes and sacct may be off, but Slurm also writes into the job's log.
_NOTICE_OF_END = " CANCELLED AT "
_LOG_WORDS = (
    ("DUE TO TIME LIMIT", "TIMEOUT"),
    ("DUE TO PREEMPTION", "PREEMPTED"),
    ("DUE TO NODE FAIL", "NODE_FAIL"),
    ("oom-kill", "OUT_OF_MEMORY"),
    ("oom_kill", "OUT_OF_MEMORY"),
    (_NOTICE_OF_END, "CANCELLED"),
)
_TOO_LONG = ("PENDING", "PartitionTimeLimit")  # sbatch takes such a job, and it waits for ever
_QUEUE_IS_FULL = "MaxSubmit|job submit limit"


class Array(NamedTuple):
    """It runs the batch's tasks from `first` on."""

    first: int
    size: int
    number: str  # empty if whoever submitted it died before noting the answer
    cluster: str


def _arrays(batch: Batch) -> list[Array]:
    path = batch.path("arrays.json")
    return [Array(*fields) for fields in read_json(path)] if is_sound(path) else []


def _array_of(task: int, arrays: list[Array]) -> Array | None:
    return next((array for array in arrays if array.first <= task < array.first + array.size), None)


def _task_numbers(plan: Plan) -> dict[tuple[str, int], int]:
    return {task: number for number, task in enumerate(tasks_of(plan["seeds"]))}


def check(plan: Plan, devices: set[tuple[str, int]]) -> str:
    if sbatch.asks_for_gpus(plan["options"]) and all(device == "cpu" for device, _ in devices):
        return "the seeds run on the CPU, though the job asks Slurm for GPUs; pass --device cuda to use them"
    return ""


def _write_script(batch: Batch, plan: Plan, worker: str) -> str:
    path = batch.path("task.sh")
    # With no arguments left, `source activate` in a setup does not take ours for its own.
    lines = [
        "#!/bin/bash",
        "ara_first=$1; set --",
        plan["prelude"],
        f"exec {plan['launcher'].strip()} {worker}",
    ]
    with open(path, "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")
    return path


def _needs(job: Job) -> tuple[int, float | None]:
    """What all the elements of one array must have in common."""
    gpus = job["gpus"] or 0
    return 0 if job["device"] == "cpu" else gpus, job["timeout"]


def _resources(plan: Plan, job: Job, limits: sbatch.Limits) -> list[str]:
    gpus, timeout = _needs(job)
    flags = [*sbatch.time_limit(plan["options"], timeout), *sbatch.flags(plan["options"])]
    if gpus and limits.counts_gpus and not sbatch.asks_for_gpus(plan["options"]):
        generic = [*filter(None, [sbatch.option(plan["options"], "gres")]), f"gpu:{gpus}"]
        flags.append(f"--gres={','.join(generic)}")
    return flags


def _take_turns(jobs: list[Job]) -> bool:
    """Whether two trials of one run could meet in a file of the run's copy."""
    places = []
    for job in jobs:
        places += [(job["run"], name) for seed in job["seeds"] for name in slots.turns_of(job, seed)]
    return len(set(places)) < len(places)


def _submit_array(batch: Batch, first: int, size: int, flags: list[str], at_once: int | None) -> None:
    span = f"0-{size - 1}%{at_once}" if at_once else f"0-{size - 1}"
    ours = [f"--array={span}", f"--job-name=ara-{batch.name}", f"--chdir={batch.folder}"]
    ours.append(f"--output=slurm-{first}-%a.log")
    if at_once and first:  # or each array would have that many running
        ours.append("--dependency=singleton")
    earlier, path = _arrays(batch), batch.path("arrays.json")
    write_json(path, [*earlier, Array(first, size, "", "")])  # so that it is never submitted twice
    try:
        job_id = sbatch.submit(*flags, *ours, batch.path("task.sh"), str(first))
    except Refusal:
        write_json(path, earlier)
        raise
    write_json(path, [*earlier, Array(first, size, *job_id)])


def submit(batch: Batch, plan: Plan) -> None:
    """As many as Slurm will queue for one user. The others are submitted at a later poll."""
    first = sum(array.size for array in _arrays(batch))
    names = [name for name, _ in tasks_of(plan["seeds"])]
    if all(batch.is_cancelled(name) for name in set(names[first:])):
        return
    worker = shlex.join(worker_argv("task", batch.folder))
    _write_script(batch, plan, f"{worker} $((ara_first + SLURM_ARRAY_TASK_ID))")
    jobs = {name: batch.job(name) for name in plan["seeds"]}
    at_once = 1 if _take_turns(list(jobs.values())) else plan["at_once"]
    limits = sbatch.limits(plan["options"])
    most = limits.array_size
    while first < len(names) and most:
        job, size = jobs[names[first]], 0
        for name in names[first : first + most]:
            if _needs(jobs[name]) != _needs(job):
                break
            size += 1
        try:
            _submit_array(batch, first, size, _resources(plan, job, limits), at_once)
            first += size
        except Refusal as refusal:
            if not sbatch.says(refusal, _QUEUE_IS_FULL) or (size == 1 and not _is_only_full(refusal, first)):
                raise
            most = size // 2


def _is_only_full(refusal: Refusal, submitted: int) -> bool:
    """Slurm has the same general words for a request that breaks a limit of time or size."""
    return bool(submitted) or sbatch.says(refusal, "MaxSubmit")


class News:
    """What Slurm last said of a batch. Its controller is shared, so it is asked less and less often."""

    def __init__(self) -> None:
        self.states: dict[int, tuple[str, str]] = {}  # with the reason, by task
        self.asked: list[Array] = []  # another client may have submitted more since
        self.problem = ""
        self.refusal = "`ara collect` submits the rest"  # why some are not queued yet
        self.expects_an_end = False
        self.since = self.due = time.monotonic()

    def is_due(self, expects_an_end: bool) -> bool:
        now = time.monotonic()
        if expects_an_end and not self.expects_an_end:
            self.since = self.due = now
        self.expects_an_end = expects_an_end
        if now < self.due:
            return False
        shortest = 0.25 if expects_an_end else 2
        self.due = now + min(LONGEST_SILENCE, max(shortest, (now - self.since) / 2))
        return True

    def ask(self, arrays: list[Array], tasks: list[int]) -> None:
        """Only of the arrays that hold these tasks."""
        needed = {_array_of(task, arrays) for task in tasks}
        asked = [array for array in arrays if array in needed and array.number]
        states: dict[int, tuple[str, str]] = {}
        for cluster in {array.cluster for array in asked}:
            firsts = {array.number: array.first for array in asked if array.cluster == cluster}
            states.update(_states(sbatch.queue(list(firsts), cluster), firsts))
            if not states.keys() >= set(tasks):
                states = {**_states(sbatch.accounts(list(firsts), cluster), firsts), **states}
        self.states, self.asked = states, asked


_news: dict[str, News] = {}


def _states(listing: str, firsts: dict[str, int]) -> dict[int, tuple[str, str]]:
    rows = re.findall(r"^(\d+)_(\d+)\|(\w+)[^|\n]*\|(.*)$", listing, re.MULTILINE)
    return {firsts[job] + int(index): (state, why) for job, index, state, why in rows if job in firsts}


def _latest_news(batch: Batch, plan: Plan, wanted: Wanted) -> News:
    news = _news.setdefault(batch.folder, News())
    trials = tasks_of(wanted)
    all_done = all(os.path.exists(batch.trial_files(*trial).done) for trial in trials)
    if not news.is_due(all_done or any(batch.is_cancelled(job) for job in wanted)):
        return news
    numbers = _task_numbers(plan)
    try:
        submit(batch, plan)
    except Refusal as refusal:  # it is tried again next time
        news.refusal = refusal.args[0]
    try:
        news.ask(_arrays(batch), [numbers[trial] for trial in trials])
        _cancel_tasks(batch, [task for task, state in news.states.items() if state == _TOO_LONG])
        news.problem = ""
    except Refusal as refusal:  # the controller is busy or restarting: the jobs may be fine
        news.problem = f"Slurm to answer ({refusal.args[0]})"
    return news


def _has_settled(batch: Batch, task: int) -> bool:
    """Whether a finished task's files have had time to show on this node."""
    marker = batch.path(f"ended-{task}")
    if not os.path.exists(marker):
        touch(marker)
    return time.time() - os.path.getmtime(marker) > SHARED_DISK_LAG


def end_is_announced() -> bool:
    """Inside a job. Slurm says so in the job's log before it signals any process."""
    log = "/dev/fd/2"
    return os.path.isfile(log) and _NOTICE_OF_END in tail(log)


def _verdict_when_over(state: str, why: str, log: str, begun: bool) -> Verdict:
    """`state` is empty if Slurm has forgotten the job."""
    text = tail(log)
    state = state or next((meaning for words, meaning in _LOG_WORDS if words in text), "")
    if state == "NODE_FAIL":  # a node that only lost its network goes on computing
        return Verdict("presumed", "no_result", _KILLED[state], overrules=True)
    if state in _KILLED:
        return Verdict("ended", "no_result", _KILLED[state], overrules=True)
    if state == "CANCELLED":
        return Verdict("ended", "cancelled", "cancelled in Slurm", overrules=True)
    if not begun and (text or state == "FAILED"):
        return Verdict(
            "ended", "not_started", "; ".join(last_lines(log, 3)) or f"Slurm could not start it ({why})"
        )
    if not begun and not state:  # Slurm keeps no trace of an element that is cancelled while pending
        return Verdict("ended", "cancelled")
    if state == "FAILED":
        return Verdict("ended", "no_result", "lost: it left no result, and Slurm says FAILED")
    return Verdict(
        "presumed", "no_result", f"lost: it left no result, and Slurm says {state or 'nothing of it'}"
    )


def verdicts(batch: Batch, plan: Plan, wanted: Wanted) -> Verdicts:
    news = _latest_news(batch, plan, wanted)
    arrays, numbers = _arrays(batch), _task_numbers(plan)

    def verdict(job: str, seed: int, begun: bool) -> Verdict:
        task = numbers[job, seed]
        array = _array_of(task, arrays)
        if array is None:
            return Verdict("active", cause=f"room in Slurm's queue ({news.refusal})")
        if not array.number:
            return Verdict("silent", "cancelled", "a job whose id was not noted; `ara cancel` gives it up")
        state, why = news.states.get(task, ("", ""))
        if news.problem or array not in news.asked:
            return Verdict("active", cause=news.problem, overrules=True)
        if (state, why) == _TOO_LONG:
            return Verdict("ended", "not_started", "its `time` is over the partition's limit (MaxTime)")
        if state and state not in _OVER:
            reason = f"Slurm: {state} ({why})" if state == "PENDING" else ""
            return Verdict("active", cause=reason, overrules=True)
        is_done = os.path.exists(batch.trial_files(job, seed).done)
        if (
            state == "COMPLETED"
            and not is_done
            and not batch.is_cancelled(job)
            and not _has_settled(batch, task)
        ):
            return Verdict("active")
        return _verdict_when_over(
            state, why, batch.path(f"slurm-{array.first}-{task - array.first}.log"), begun
        )

    return verdict


def cancel(batch: Batch, plan: Plan, job: str) -> None:
    numbers = _task_numbers(plan)
    seeds = [seed for seed in plan["seeds"][job] if not os.path.exists(batch.trial_files(job, seed).done)]
    _cancel_tasks(batch, [numbers[job, seed] for seed in seeds])


def _cancel_tasks(batch: Batch, tasks: list[int]) -> None:
    arrays = _arrays(batch)
    by_cluster: dict[str, list[str]] = {}
    for task in tasks:
        array = _array_of(task, arrays)
        if array and array.number:
            by_cluster.setdefault(array.cluster, []).append(f"{array.number}_{task - array.first}")
    for cluster, elements in by_cluster.items():
        sbatch.ask("scancel", *sbatch.on_cluster(cluster), "--quiet", *elements)


def _await_end(job_id: sbatch.JobId, answer: str) -> tuple[str, str]:
    """Its state and the reason, once it has answered or ended, or patience has run out."""
    deadline, pause = time.monotonic() + REHEARSAL_PATIENCE, 0.25
    while True:
        time.sleep(pause)
        if os.path.exists(answer):
            return "COMPLETED", ""
        states = _states(sbatch.queue([job_id.number], job_id.cluster), {job_id.number: 0})
        state, why = states.get(0, ("FAILED", ""))
        if state in _OVER or time.monotonic() > deadline:
            return state, why
        pause *= 1.5


def rehearse(batch: Batch, plan: Plan, device: str) -> dict[str, Any]:
    options, answer = plan["options"], batch.path("survey.json")
    found = {"partitions": sbatch.partitions(options)}
    sbatch.try_options(options)
    script = _write_script(batch, plan, shlex.join(worker_argv("survey", answer, device)))
    ours = [
        "--array=0",
        "--time=2",
        "--job-name=ara-hosts",
        f"--chdir={batch.folder}",
        f"--output={batch.log}",
    ]
    job_id = sbatch.submit(*sbatch.flags({**options, "hold": "false"}), *ours, script)
    state, why = _await_end(job_id, answer)
    if is_sound(answer):
        return {**read_json(answer), **found}
    if state not in _OVER:
        sbatch.ask("scancel", *sbatch.on_cluster(job_id.cluster), "--quiet", job_id.number)
        hint = f"a test job is still {state} ({why}), so only the login node was tried"
        return {
            **facts.survey("cpu"),
            **found,
            "devices": ["those that Slurm gives each job"],
            "hints": [hint],
        }
    words = last_lines(batch.log, 8) or ["it left no log: do the compute nodes share the host's `workdir`?"]
    raise Refusal(f"a test job ended as {state}, and its worker did not answer", *words)
