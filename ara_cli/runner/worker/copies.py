"""A run's own copy of the project, on a host or under --isolate."""

from __future__ import annotations

import contextlib
import os
import shutil
from typing import List, Tuple

from ...hashing import hash_file
from .batch import Batch, Job
from .files import is_sound, read_json, write_json

Files = List[Tuple[str, str, str]]  # the name in the copy, where the content is now, and its hash


def _place(root: str, name: str) -> str:
    path = os.path.join(root, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path


def _link_data(root: str, name: str, data_root: str) -> None:
    path = os.path.join(root, name)
    if os.path.isdir(path) and not os.path.islink(path):
        with contextlib.suppress(OSError):
            os.rmdir(path)
    if not os.path.lexists(path):
        os.symlink(os.path.abspath(os.path.join(os.path.expanduser(data_root), name)), _place(root, name))


def make(batch: Batch, jobs: list[Job], files: Files, modes: dict[str, int], data_root: str) -> None:
    """For the jobs of one run, which share a root."""
    root = jobs[0]["root"]
    os.makedirs(batch.path("copies"), exist_ok=True)
    listing = {"root": root, "files": {name: digest for name, _, digest in files}}
    write_json(batch.path("copies", jobs[0]["run"]), listing)
    os.makedirs(root, exist_ok=True)
    for job in jobs:
        _place(root, job["result"]["path"][0])  # scripts expect the folder of a fixed result to be there
    for name, path, _ in files:
        shutil.copyfile(path, _place(root, name))
        os.chmod(os.path.join(root, name), modes[name] | 0o600)
    for name in sorted({name for job in jobs for name in job["data"]}):
        _link_data(root, name, data_root)


def add_step_files(batch: Batch, paths: dict[str, str]) -> None:
    """`paths` has the small outputs of steps, by their hashes."""
    for digest, path in paths.items():
        os.makedirs(os.path.dirname(batch.step_file(digest)), exist_ok=True)
        shutil.copyfile(path, batch.step_file(digest))


def _remove_unchanged(root: str, files: dict[str, str]) -> None:
    for name, digest in files.items():
        with contextlib.suppress(OSError):
            if hash_file(os.path.join(root, name)) == digest:
                os.remove(os.path.join(root, name))
    for folder, folders, names in os.walk(root, topdown=False):
        for name in folders + names:
            if os.path.islink(os.path.join(folder, name)):  # to data
                os.remove(os.path.join(folder, name))
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def remove(batch: Batch) -> None:
    """What a probe wrote beside its sources stays."""
    folder = batch.path("copies")
    for run in os.listdir(folder) if os.path.isdir(folder) else ():
        if is_sound(os.path.join(folder, run)):
            listing = read_json(os.path.join(folder, run))
            _remove_unchanged(listing["root"], listing["files"])
