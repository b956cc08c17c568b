"""Checks, where the probe runs, that the code is what was fingerprinted, and notes what else it loaded."""

from __future__ import annotations

import contextlib
import os
import zlib
from typing import Any

from ...hashing import Hasher, chunks
from .batch import Batch, Job, locked, read_json, write_json


def locate(key: str, root: str, package: list[str]) -> str:
    """Files of the probe's own package are named from its parent, wherever it is installed."""
    if package and (key == package[0] or key.startswith(package[0] + "/")):
        return package[1] + key[len(package[0]) :]
    return os.path.join(root, key)


def watched_folders(job: Job) -> list[str]:
    return [*job["package"][1:], job["root"]]


def changed(job: Job, hasher: Hasher) -> list[str]:
    sources = job["sources"].items()
    return [key for key, value in sources if hasher.source(locate(key, job["root"], job["package"])) != value]


def drop_bytecode(job: Job) -> None:
    """For a wrapper that sets PYTHONPATH anew, and so starts Python without our hook."""
    stems: dict[str, set[str]] = {}
    for key in job["sources"]:
        folder, name = os.path.split(os.path.join(job["root"], key))
        if name.endswith(".py"):
            stems.setdefault(os.path.join(folder, "__pycache__"), set()).add(name[:-3])
    for folder, names in stems.items():
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            if name.partition(".")[0] in names:
                with contextlib.suppress(OSError):
                    os.remove(os.path.join(folder, name))


def data_hashes(batch: Batch, job: Job, hasher: Hasher) -> dict[str, str]:
    """Once a run, by whichever of its seeds comes first."""
    if not job["data"]:
        return {}
    saved = batch.path(job["run"], "data.json")
    with locked(saved + ".lock"):
        if not os.path.exists(saved):
            write_json(saved, {path: hasher.data(os.path.join(job["root"], path)) for path in job["data"]})
    hashes: dict[str, str] = read_json(saved)
    return hashes


def _key(path: str, job: Job) -> str:
    package = job["package"]
    if package and path.startswith(package[1] + os.sep):
        return package[0] + path[len(package[1]) :]
    return os.path.relpath(path, job["root"])


def _checksum(path: str) -> str:
    value = 0
    for chunk in chunks(path):
        value = zlib.crc32(chunk, value)
    return str(value)


def read_notes(
    files: list[str], job: Job, hasher: Hasher
) -> tuple[dict[str, Any], dict[str, str], list[str]]:
    """From what the hook wrote: facts about the environment, modules newly seen, and modules edited since."""
    facts: dict[str, Any] = {"libraries": {}}
    loaded, edited = {}, []
    lines = [
        line for file in files if os.path.exists(file) for line in b"".join(chunks(file)).split(b"\n")[:-1]
    ]
    for kind, *fields in (os.fsdecode(line).split("\0") for line in dict.fromkeys(lines)):
        if kind == "library":
            facts["libraries"][fields[0]] = fields[1]
        elif kind in ("python", "threads"):
            facts[kind] = fields[0]
        elif kind == "module":
            path, key = fields[0], _key(fields[0], job)
            in_data = any((key + "/").startswith(folder + "/") for folder in job["data"])
            is_ara = key.startswith("ara_cli/") and not key.startswith("ara_cli/probes/")
            if in_data or is_ara or not os.path.exists(path):  # the last: generated, used and removed
                continue
            if _checksum(path) != fields[1]:
                edited.append(key)
            if key not in job["sources"]:
                loaded[key] = hasher.source(path)
    return facts, loaded, edited
