"""Starting a project, and adding specs to it, the bundled ones included."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import ara_cli
from ara_cli.errors import AraError
from ara_cli.ledger import layout
from ara_cli.project import relations
from ara_cli.project.index import (
    CLAIMS,
    Project,
    find_root,
    open_project,
    spec_files,
)
from ara_cli.spec.load import load_spec
from ara_cli.views.wording import listing

Note = Callable[[str], None]


def ensure_project(start: str, note: Note) -> str:
    root = find_root(start)
    if root is None:
        root = init(start, False, lambda _: None)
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
    depends_on: list[str]


def _bundled() -> dict[str, _Bundled]:
    """By each folded name. A wheel carries them; a checkout has them in its own claims/."""
    package = Path(ara_cli.__file__).parent
    folder = package / "bundled_claims" if (package / "bundled_claims").is_dir() else package.parent / CLAIMS
    found: dict[str, _Bundled] = {}
    for path in spec_files(str(folder)):
        claim = load_spec(path, path).claim
        found |= {name.casefold(): _Bundled(claim.id, Path(path), claim.depends_on) for name in claim.names}
    return found


def _add_bundled(root: str, bundled: dict[str, _Bundled], names: Sequence[str], note: Note) -> None:
    graph = {name: [need.casefold() for need in entry.depends_on] for name, entry in bundled.items()}
    wanted = {bundled[name].id: bundled[name].path for name in (*names, *relations.reachable(graph, names))}
    project = Project(root)
    added = [
        add_spec(root, path.name, path.read_bytes())
        for name, path in wanted.items()
        if not project.knows(name)
    ]
    if added:
        note(f"added the bundled {listing(added, 3)}")


def init(start: str, example: bool, note: Note) -> str:
    root = os.path.realpath(start)
    existed = os.path.isdir(f"{root}/{CLAIMS}")
    os.makedirs(f"{root}/{CLAIMS}", exist_ok=True)
    layout.ensure(root)
    note("this is a project already" if existed else f"started a project: {CLAIMS}/ and {layout.EVIDENCE}/")
    if example:
        bundled = _bundled()
        _add_bundled(root, bundled, list(bundled), note)
    note("next:  ara run S1-KERNEL-MIRROR-C01" if example else 'next:  ara new ID --command "..."')
    return root


def project_with(start: str, names: Sequence[str], note: Note) -> Project:
    """The project, with any of these claims that it lacks and that ara bundles."""
    project = open_project(start) if find_root(start) else None
    unknown = [name.casefold() for name in names if not (project and project.knows(name))]
    bundled = _bundled() if unknown and not (project and project.problems) else {}
    if unknown and all(name in bundled for name in unknown):
        _add_bundled(ensure_project(start, note), bundled, unknown, note)
        project = None
    return project or open_project(start)
