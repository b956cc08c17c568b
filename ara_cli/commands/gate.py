"""`ara gate`."""

import os
import shlex
from collections.abc import Iterator, Sequence

from ara_cli.errors import AraError
from ara_cli.judge.gate import objections
from ara_cli.ledger import layout
from ara_cli.project.index import CLAIMS, Project, open_project
from ara_cli.views.view import Gated, GateView, Problem
from ara_cli.views.wording import listing


def _orphans(project: Project) -> Iterator[Problem]:
    for folder in project.orphans():
        mend = f"restore its spec, or add '{folder}' to the aliases of the claim that it became"
        message = "evidence that matches no claim's id or alias"
        yield Problem(file=f"{layout.EVIDENCE}/{folder}", line=0, message=message, hints=[mend])


def _removed(project: Project, base: str) -> Iterator[Problem]:
    """Evidence must still be here as it was first committed, under any of its claim's names."""
    from ara_cli.judge.counting import written_off
    from ara_cli.ledger import git

    by_record: dict[tuple[str, str], dict[str, str]] = {}
    for path, blob in git.displaced_since(project.root, base, CLAIMS).items():
        _, folder, name = [*path.split("/", 2), "", ""][:3]
        if layout.id_in(name):
            by_record.setdefault((folder, layout.id_in(name)), {})[name] = blob
    for (folder, record), files in by_record.items():
        head = project.find(folder) if project.knows(folder) else None
        homes = [f"{layout.EVIDENCE}/{home}" for home in (project.folders(head) if head else [folder])]
        places = [f"{home}/{name}" for home in homes for name in files]
        now = git.blobs(
            project.root, [place for place in places if os.path.isfile(f"{project.root}/{place}")]
        )
        gone = [
            name for name, blob in files.items() if all(now.get(f"{home}/{name}") != blob for home in homes)
        ]
        if gone and not (head and record in written_off(project.evidence(head))):
            own_up = f'ara amend {shlex.quote(folder)} --set-aside {record} --reason "WHY"'
            retire = "and keep its spec: `ara downgrade` retires a claim, and an alias renames one"
            yield Problem(
                file=f"{layout.EVIDENCE}/{folder}",
                line=0,
                message=f"committed evidence was removed or rewritten since {base}: {listing(gone, 3)}",
                hints=["restore it from git", f"or, if it is lost for good:  {own_up}" if head else retire],
            )


def gate(start: str, names: Sequence[str], base: str | None, strict: bool) -> GateView:
    project = open_project(start, cached=False)
    if not project.heads and not project.problems:
        raise AraError(f"there are no claims in {CLAIMS}/, so nothing to pass", "write one with  ara new ID")
    claims = []
    for claim in project.summaries(project.select(names)):
        reasons = objections(claim, strict)
        claims.append(Gated(**claim, ok=not reasons, reasons=reasons))
    errors = [] if names else project.problems
    lost = (
        [] if errors else [*(() if names else _orphans(project)), *(_removed(project, base) if base else ())]
    )
    ok = all(claim["ok"] for claim in claims) and not errors and not lost
    return GateView(ok=ok, claims=claims, errors=errors, lost=lost)
