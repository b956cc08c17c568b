"""Gives a trial the outputs of its steps."""

from __future__ import annotations

import os
import shutil

from ...hashing import Hasher, hash_file, signature
from .batch import Batch, Job, Refusal, StepInput
from .trial import NoResult, TrialFolder


def is_intact(path: str, sha256: str, hasher: Hasher) -> bool:
    """A file is read again only if it may have changed."""
    if not os.path.isfile(path):
        return False
    key, stamp = f"step:{path}", signature(path)
    if hasher.memo.get(key, [""])[0] != stamp:
        hasher.memo[key] = [stamp, hash_file(path)]
    return hasher.memo[key][1] == sha256


def _inputs(job: Job, seed: int) -> dict[str, StepInput]:
    return job["steps"].get(str(seed), {})


def _changed(job: Job, seed: int, hasher: Hasher) -> list[str]:
    large = [step for step in _inputs(job, seed).values() if step["large"]]
    return [step["name"] for step in large if not is_intact(step["large"], step["sha256"], hasher)]


def prepare(job: Job, hasher: Hasher) -> None:
    for seed in job["seeds"]:
        for name in _changed(job, seed, hasher):
            raise Refusal(f"{name}, the output of a step, has just changed or gone", "try again")


def fill_slots(batch: Batch, job: Job, trial: TrialFolder) -> dict[str, str]:
    """A small file is copied, so that a reader cannot alter evidence. A large one is read where it lies."""
    slots = {}
    for slot, step in _inputs(job, trial.seed).items():
        if step["large"]:
            slots[slot] = step["large"]
        else:
            os.makedirs(trial.path("steps", slot))
            slots[slot] = trial.path("steps", slot, step["name"])
            shutil.copyfile(batch.step_file(step["sha256"]), slots[slot])
    return slots


def require_unchanged(job: Job, trial: TrialFolder, hasher: Hasher) -> None:
    for name in _changed(job, trial.seed, hasher):
        raise NoResult(
            f"step changed: {name} is no longer what its step wrote; a reader must leave it as it is"
        )
