"""`ara register`."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from ara_cli.errors import AraError
from ara_cli.planning.register import record_criteria
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import CLAIMS, SPEC_ENDINGS, as_error
from ara_cli.project.index import Project
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.spec.load import load_spec


class Registered(TypedDict):
    id: str
    file: str
    at: str
    recorded: bool  # False if the latest record had all of it


def _copy_in(start: str, path: str, note: Note) -> str:
    """Returns the id of the claim in this file."""
    claim = load_spec(path, path).claim
    root = ensure_project(start, note)
    if os.path.realpath(path).startswith(f"{root}/{CLAIMS}/"):
        return claim.id
    project, content = Project(root), Path(path).read_bytes()
    taken = [project.find(name)["file"] for name in claim.names if project.knows(name)]
    if not taken:
        note(f"copied {path} to {add_spec(root, f'{claim.id}.yaml', content)}")
    elif Path(root, taken[0]).read_bytes() != content:
        raise AraError(
            f"'{claim.id}' is in {taken[0]} already", "edit that file, or change the id", file=path
        )
    return claim.id


def register(start: str, targets: Sequence[str], note: Note) -> list[Registered]:
    names = [_copy_in(start, each, note) if each.lower().endswith(SPEC_ENDINGS) else each for each in targets]
    project = settled_project(start)
    if project.problems and not names:
        first, *others = map(as_error, project.problems)
        first.hints += [f"also {other}" for other in others[:20]]
        raise first
    entries, registered = project.select(names), []
    for entry in entries:
        at, is_new = record_criteria(project, entry)
        registered.append(Registered(id=entry["id"], file=entry["file"], at=at, recorded=is_new))
    if len(entries) == 1 and project.probe(entries[0]) and not project.survey.trials(entries[0]):
        note(f"next: commit, then  ara run {shlex.quote(entries[0]['id'])}")
    return registered
