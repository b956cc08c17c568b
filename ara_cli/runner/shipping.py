"""The files of a run's own copy of the project."""

import os

from ara_cli.ledger import git
from ara_cli.runner.work import RunWork

MAX_TRACKED_BYTES = 5_000_000


def tracked_files(root: str) -> dict[str, str]:
    """A probe may look for any of these, and quietly do otherwise if it is not there."""
    inside = os.path.realpath(root) + os.sep
    found = {}
    for name in git.checkout(root).tracked:
        path = os.path.join(root, name)
        is_small = os.path.isfile(path) and os.path.getsize(path) <= MAX_TRACKED_BYTES
        if is_small and os.path.realpath(path).startswith(inside):
            found[name] = path
    return found


def _is_private(name: str) -> bool:
    return any(part.startswith(".env") for part in name.split("/"))


def _is_below(name: str, folders: set[str]) -> bool:
    return any(f"{name}/".startswith(f"{folder}/") for folder in folders)


def files_of(run: RunWork, tracked: dict[str, str]) -> dict[str, str]:
    """The path of each, by its name in the copy. `data` is linked instead."""
    data = {path for work in run.arms for path in work.probe.data}
    files = {name: path for name, path in tracked.items() if not _is_below(name, data)}
    for work in run.arms:
        files |= work.code.shipment()
    return {name: path for name, path in sorted(files.items()) if not _is_private(name)}
