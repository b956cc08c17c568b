"""Starting a project, and adding specs to it, the bundled ones included."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger import layout, placing
from ara_cli.model.graph import reachable
from ara_cli.project.entry import CLAIMS, find_root, spec_files
from ara_cli.project.index import Project
from ara_cli.spec.load import load_spec
from ara_cli.views.wording import listing

Note = Callable[[str], None]


def make_project(start: str) -> str:
    root = os.path.realpath(start)
    os.makedirs(f"{root}/{CLAIMS}", exist_ok=True)
    placing.prepare(root)
    return root


def ensure_project(start: str, note: Note) -> str:
    root = find_root(start)
    if root is None:
        root = make_project(start)
        note(f"started a project in this folder: {CLAIMS}/ and {layout.EVIDENCE}/")
    return root


def add_spec(root: str, name: str, content: bytes) -> str:
    """Returns its path from the root. It never overwrites."""
    file = f"{CLAIMS}/{name}"
    os.makedirs(os.path.dirname(f"{root}/{file}"), exist_ok=True)
    try:
        with open(f"{root}/{file}", "xb") as out:
            out.write(content)
    except FileExistsError:
        raise AraError("exists already", "edit it, or choose another id", file=file) from None
    return file


class _Bundled(NamedTuple):
    id: str
    path: Path
    links: list[str]


def _bundled() -> dict[str, _Bundled]:
    """By each folded name. A wheel carries them; a checkout has them in its own claims/."""
    package = Path(__file__).parent.parent
    folder = package / "bundled_claims" if (package / "bundled_claims").is_dir() else package.parent / CLAIMS
    found: dict[str, _Bundled] = {}
    for path in spec_files(str(folder)):
        claim = load_spec(path, path).claim
        links = list(claim.depends_on)
        if claim.probe:
            links += filter(None, [claim.probe.shares, *(need.claim for need in claim.probe.needs.values())])
        found |= {name.casefold(): _Bundled(claim.id, Path(path), links) for name in claim.names}
    return found


def _add_bundled(root: str, bundled: dict[str, _Bundled], names: Sequence[str], note: Note) -> None:
    graph = {name: [need.casefold() for need in entry.links] for name, entry in bundled.items()}
    wanted = {bundled[name].id: bundled[name].path for name in (*names, *reachable(graph, names))}
    project = Project(root)
    added = [
        add_spec(root, path.name, path.read_bytes())
        for name, path in wanted.items()
        if not project.knows(name)
    ]
    if added:
        note(f"added the bundled {listing(added, 3)}")


def add_every_bundled_claim(root: str, note: Note) -> None:
    bundled = _bundled()
    _add_bundled(root, bundled, list(bundled), note)


def project_with(start: str, names: Sequence[str], note: Note) -> Project | None:
    """Adds those of these claims that the project lacks and that ara bundles. Returns it if it had all."""
    root = find_root(start)
    project = Project(root) if root else None
    unknown = [name.casefold() for name in names if not (project and project.knows(name))]
    if not unknown or (project and project.problems):
        return project
    bundled = _bundled()
    if all(name in bundled for name in unknown):
        _add_bundled(ensure_project(start, note), bundled, unknown, note)
    return None
