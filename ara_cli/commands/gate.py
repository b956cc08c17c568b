"""`ara gate`."""

import shlex
from collections.abc import Iterator, Sequence

from ara_cli.errors import AraError
from ara_cli.ledger import layout
from ara_cli.ledger.history import removed_since
from ara_cli.model.evidence import Evidence
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import CLAIMS
from ara_cli.project.index import Project
from ara_cli.views.gate import objections
from ara_cli.views.view import Gated, GateView, Problem
from ara_cli.views.wording import listing


def _removed(project: Project, base: str) -> Iterator[Problem]:
    def evidence_of(folder: str) -> tuple[Evidence, list[str]] | None:
        if not project.knows(folder):
            return None
        entry = project.find(folder)
        return project.evidence(entry), project.folders(entry)

    for folder, record, names in removed_since(project.root, base, CLAIMS, evidence_of):
        mend = "and keep its spec: `ara downgrade` retires a claim, and an alias renames one"
        if project.knows(folder):
            own_up = f'ara amend {shlex.quote(folder)} --set-aside {record} --reason "WHY"'
            mend = f"or, if it is lost for good:  {own_up}"
        yield Problem(
            file=f"{layout.EVIDENCE}/{folder}",
            line=0,
            message=f"committed evidence was removed or rewritten since {base}: {listing(names, 3)}",
            hints=["restore it from git", mend],
        )


def gate(start: str, names: Sequence[str], base: str | None, strict: bool) -> GateView:
    project = settled_project(start, cached=False)
    if not project.entries and not project.problems:
        raise AraError(f"there are no claims in {CLAIMS}/, so nothing to pass", "write one with  ara new ID")
    claims = []
    for claim in project.summaries(project.select(names)):
        reasons = objections(claim, strict)
        claims.append(Gated(**claim, ok=not reasons, reasons=reasons))
    errors = [] if names else project.problems
    lost = []
    if not errors and not names:
        lost += project.unclaimed()
    if not errors and base:
        lost += _removed(project, base)
    ok = all(claim["ok"] for claim in claims) and not errors and not lost
    return GateView(ok=ok, claims=claims, errors=errors, lost=lost)
