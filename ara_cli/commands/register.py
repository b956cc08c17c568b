"""`ara register`."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from ara_cli.errors import AraError
from ara_cli.ledger import git, write
from ara_cli.model.records import Criteria
from ara_cli.project.index import (
    CLAIMS,
    SPEC_ENDINGS,
    Project,
    as_error,
    open_project,
)
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.spec.load import load_spec


def _copy_in(start: str, path: str, note: Note) -> str:
    """Returns the id of the claim in this file."""
    claim = load_spec(path, path).claim
    root = ensure_project(start, note)
    project, content = Project(root), Path(path).read_bytes()
    if not os.path.realpath(path).startswith(f"{root}/{CLAIMS}/"):
        taken = [project.find(name)["file"] for name in claim.names if project.knows(name)]
        if not taken:
            note(f"copied {path} to {add_spec(root, f'{claim.id}.yaml', content)}")
        elif Path(root, taken[0]).read_bytes() != content:
            raise AraError(
                f"'{claim.id}' is in {taken[0]} already", "edit that file, or change the id", file=path
            )
    return claim.id


def register(start: str, targets: Sequence[str], note: Note) -> list[dict[str, object]]:
    names = [_copy_in(start, each, note) if each.lower().endswith(SPEC_ENDINGS) else each for each in targets]
    project = open_project(start)
    if project.problems and not names:
        first, *others = map(as_error, project.problems)
        first.hints += [f"also {other}" for other in others[:20]]
        raise first
    author = git.author(project.root)
    registered: list[dict[str, object]] = []
    for head in project.select(names):
        criteria, evidence = Criteria.of(project.spec(head).claim), project.evidence(head)
        recorded = evidence.criteria_recorded()
        at, latest = recorded[-1] if recorded else ("", None)
        if latest != criteria:
            at = write.add_decision(
                project.root, head["id"], evidence, kind="register", by=author, criteria=criteria
            ).at
        registered.append({"id": head["id"], "file": head["file"], "at": at, "recorded": latest != criteria})
    if len(registered) == 1 and project.spec(project.select(names)[0]).claim.probe:
        note(f"next: commit, then  ara run {shlex.quote(str(registered[0]['id']))}")
    return registered
