"""Slurm's commands: what to pass them, and what their answers mean."""

from __future__ import annotations

import math
import os
import re
import subprocess
from typing import NamedTuple

from .batch import Options, Refusal

_TAKE_YES_OR_NO = ("kill-on-invalid-dep",)
_SPARE_MINUTES = 5


class JobId(NamedTuple):
    number: str
    cluster: str  # empty for the one that the login node belongs to


class Limits(NamedTuple):
    array_size: int
    counts_gpus: bool


def ask(*argv: str) -> str:
    # A default such as SQUEUE_PARTITION would hide our jobs, and they would pass for lost.
    filters = ("SQUEUE_", "SACCT_", "SCANCEL_", "SINFO_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(filters)}
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", env=env
        )
    except OSError as error:
        raise Refusal(
            f"cannot run {argv[0]}: {error.strerror}", "put Slurm on the PATH with `setup`"
        ) from None
    if done.returncode:
        words = done.stderr.strip().splitlines() or [f"{argv[0]} failed"]
        if "contact slurm controller" in done.stderr:
            raise Refusal(*words, "try again when `sinfo` answers there")
        raise Refusal(*words, "check the host's `slurm` options in ara.yaml")
    return done.stdout


def says(refusal: Refusal, pattern: str) -> bool:
    return bool(re.search(pattern, "\n".join(refusal.args), re.IGNORECASE))


def _named(options: Options) -> Options:
    return {key.lstrip("-").replace("_", "-"): value for key, value in options.items()}


def option(options: Options, *names: str) -> str:
    """The value given under any of an option's names."""
    named = _named(options)
    return next((named[name] or "" for name in names if name in named), "")


def flags(options: Options) -> list[str]:
    found = []
    for name, value in _named(options).items():
        flag, joint = (f"-{name}", "") if len(name) == 1 else (f"--{name}", "=")
        word = "yes" if value is None else value.lower()
        is_on, is_off = word in ("true", "yes", "on"), word in ("false", "no", "off")
        if name in _TAKE_YES_OR_NO:
            found.append(f"{flag}=yes" if is_on else f"{flag}=no")
        elif is_on:
            found.append(flag)
        elif not is_off:
            found.append(f"{flag}{joint}{value}")
    return found


def asks_for_gpus(options: Options) -> bool:
    return any(re.match(r"--gres=.*gpu|--gpus|-G", flag) for flag in flags(options))


def on_cluster(cluster: str) -> list[str]:
    return [f"--clusters={cluster}"] if cluster else []


def _chosen_cluster(options: Options) -> list[str]:
    """Of several, the first stands for all."""
    return on_cluster(option(options, "clusters", "cluster", "M").partition(",")[0])


def limits(options: Options) -> Limits:
    config = ask("scontrol", *_chosen_cluster(options), "show", "config")
    sizes = re.findall(r"(?:MaxArraySize\s*=\s*|max_array_tasks=)([1-9]\d*)", config)
    return Limits(min(map(int, sizes), default=1000), bool(re.search(r"GresTypes\s*=.*\bgpu\b", config)))


def partitions(options: Options) -> list[str]:
    listing = ask("sinfo", *_chosen_cluster(options), "-h", "-o", "%P (%a, nodes: %D, gres: %G)")
    return listing.replace(", gres: (null)", "").splitlines()


def _longest_minutes(options: Options) -> float:
    """The MaxTime of the partitions that the job may go to."""
    chosen = option(options, "partition", "p") or os.environ.get("SBATCH_PARTITION", "")
    listing = ask("sinfo", *_chosen_cluster(options), "-h", "-o", "%P|%l")
    longest = math.inf
    rows = re.findall(r"(?m)^([^|*\n]+)(\*?)\|(?:(\d+)-)?(?:(\d+):)?(\d+):\d+$", listing)
    for name, is_default, days, hours, minutes in rows:
        if name in chosen.split(",") or (is_default and not chosen):
            longest = min(longest, (int(days or 0) * 24 + int(hours or 0)) * 60 + int(minutes))
    return longest


def time_limit(options: Options, timeout: float | None) -> list[str]:
    """For a job whose options set none. Over its partition's limit, it would be pending for ever."""
    if not timeout or option(options, "time", "t"):
        return []
    minutes = min(math.ceil(timeout / 60) + _SPARE_MINUTES, _longest_minutes(options))
    return [f"--time={minutes}"]


def try_options(options: Options) -> None:
    """Refuses what Slurm would refuse, or could not start as things are."""
    ask("sbatch", "--test-only", *flags({**options, "hold": "false"}), "--wrap=true")


def submit(*arguments: str) -> JobId:
    answer = ask("sbatch", "--parsable", "--no-requeue", *arguments)
    number, _, cluster = answer.split()[-1].partition(";")
    return JobId(number, cluster)


def queue(numbers: list[str], cluster: str) -> str:
    """A line `JOB_INDEX|STATE|REASON` for each of these jobs that the controller remembers."""
    try:
        jobs = ",".join(numbers)
        return ask("squeue", *on_cluster(cluster), "-ahr", "-t", "all", "-j", jobs, "-o", "%F_%K|%T|%r")
    except Refusal as refusal:
        if not says(refusal, "invalid job id"):
            raise
    if len(numbers) == 1:
        return ""
    return "".join(queue([number], cluster) for number in numbers)  # one forgotten id fails them all


def accounts(numbers: list[str], cluster: str) -> str:
    """The same from the accounting database, where there is one."""
    try:
        return ask("sacct", *on_cluster(cluster), "-nXP", "-j", ",".join(numbers), "-o", "JobID,State,Reason")
    except Refusal:
        return ""
