"""As much of a spec as the index keeps: enough to name a claim, and to link it to others."""

import os
from typing import TypedDict

from ara_cli.errors import AraError
from ara_cli.views.view import Problem

CLAIMS = "claims"
CONFIG = "ara.yaml"
SPEC_ENDINGS = (".yaml", ".yml")


class Entry(TypedDict):
    id: str
    aliases: list[str]
    tags: list[str]
    depends_on: list[str]
    shares: str | None  # the claim that its probe is `from`
    needs: list[str]  # the claims whose probes are its steps
    file: str
    lines: dict[str, int]


def names_of(entry: Entry) -> list[str]:
    return [entry["id"], *entry["aliases"]]


def as_error(problem: Problem) -> AraError:
    return AraError(problem["message"], *problem["hints"], file=problem["file"], line=problem["line"])


def as_problem(error: AraError) -> Problem:
    return Problem(file=error.file, line=error.line, message=error.message, hints=error.hints)


def find_root(start: str) -> str | None:
    folder = os.path.realpath(start)
    while not (os.path.isdir(f"{folder}/{CLAIMS}") or os.path.isfile(f"{folder}/{CONFIG}")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def require_root(start: str) -> str:
    root = find_root(start)
    if root is None:
        raise AraError(
            f"no project here: neither this folder nor one above it has {CLAIMS}/ or {CONFIG}",
            "start one with  ara init   or name one with  ara -C DIR ...",
        )
    return root


def _refuse_unreadable(error: OSError) -> None:
    """To skip it would be to pass the gate without its claims."""
    if not isinstance(error, FileNotFoundError):
        path = str(error.filename)
        shown = path[path.rfind(f"/{CLAIMS}") + 1 :]
        raise AraError(f"cannot be read: {error.strerror}", "mend its permissions", file=shown)


def spec_files(folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True, onerror=_refuse_unreadable):
        folders[:] = [name for name in folders if name[0] != "."]
        for name in names:
            if name[0] != "." and name.lower().endswith(SPEC_ENDINGS):
                found.append(f"{parent}/{name}")
    return sorted(found)
