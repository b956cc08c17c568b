"""`ara redact`: takes out a secret that got into evidence, and says so in the claim's history."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger import code, files, git, restoring, scrubbing, write
from ara_cli.ledger.secrets import Masker, secrets_here
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import Redaction
from ara_cli.planning.settle import settled_project
from ara_cli.portable import credentials
from ara_cli.portable import redact as redacting
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project


class Redacted(NamedTuple):
    files: dict[str, list[str]]  # by claim
    code: int  # files of kept code that were removed
    left: list[str]  # files that still hold the secret, in a name or a check


@dataclass
class _Plan:
    entry: Entry
    evidence: Evidence
    edits: list[scrubbing.Edit]
    code: list[str]

    @property
    def names(self) -> list[str]:
        return [self.entry["id"], *self.entry["aliases"]]


def _spellings(secret: str | None) -> list[bytes]:
    if secret is None:
        return []
    if not credentials.can_be_replaced(secret):
        raise AraError(
            "that is too short, or a number: replacing it could alter a result",
            "give 8 characters or more, with some of the text around it if need be",
        )
    return redacting.spellings([secret])


def _plan(project: Project, entry: Entry, masker: Masker) -> _Plan:
    evidence = project.evidence(entry)
    if any(damage.restorable for damage in evidence.open_damage()):
        raise AraError(
            f"some evidence of {entry['id']} has vanished or was altered", "first type  ara restore"
        )
    with_secret = []
    for digest in sorted(restoring.code_digests(evidence)):
        if redacting.holds_secret(code.read_code(project.root, digest) or b"", masker.secrets):
            with_secret.append(digest)
    edits = scrubbing.edits_needed(project.root, project.folders(entry), masker)
    return _Plan(entry, evidence, edits, with_secret)


def _standing(root: str) -> dict[str, object]:
    """Of every claim, since others may share these trials."""
    project = Project(root, cached=False)
    standing: dict[str, object] = {}
    for claim in project.details(project.entries):
        values = [[(each["value"], each["state"]) for each in check["values"]] for check in claim["checks"]]
        standing[claim["id"]] = (claim["status"], claim["flags"], values)
    return standing


def _carry_out(root: str, plans: list[_Plan], reason: str) -> None:
    """The decision comes first. It allows each file before and after, so being killed does no harm."""
    before = _standing(root)
    author = git.author(root)
    decisions = []
    for plan in plans:
        rewrites = {edit.name: edit.rewrite for edit in plan.edits}
        redaction = Redaction(by=author, reason=reason, files=rewrites, code=plan.code)
        decisions.append(write.add_decision(root, plan.entry["id"], plan.evidence, redaction))
        for edit in plan.edits:
            scrubbing.apply(root, plan.names, edit)
    changed = [claim for claim, standing in _standing(root).items() if standing != before[claim]]
    if changed:
        for plan, decision in zip(plans, decisions, strict=True):
            scrubbing.undo(root, plan.entry["id"], plan.names, plan.edits, decision.id)
        raise AraError(f"redacting that would change how {changed[0]} is judged; nothing was changed")
    for plan in plans:
        for digest in plan.code:
            code.remove_code(root, digest)


def _still_holding(project: Project, entries: list[Entry], secrets: list[bytes]) -> list[str]:
    left = []
    for entry in entries if secrets else ():
        for file, _ in scrubbing.evidence_files(project.root, project.folders(entry)):
            content = files.read_bytes(f"{project.root}/{file}")
            if redacting.without_values(content, secrets) != content:
                left.append(file)
    return left


def redact(start: str, names: Sequence[str], secret: str | None, home: bool, reason: str) -> Redacted:
    """Removes `secret`, and whatever ara would keep out of a new run today."""
    if not reason.strip():
        raise AraError("--reason is empty", "say why, for whoever reads this claim's history")
    project = settled_project(start, cached=False)
    given = _spellings(secret)
    masker = Masker([*given, *secrets_here(project.root)], hides_home=home)
    entries = project.select(names)
    plans = [_plan(project, entry, masker) for entry in entries]
    plans = [plan for plan in plans if plan.edits or plan.code]
    if plans:
        _carry_out(project.root, plans, masker.text(reason.strip()))
    return Redacted(
        files={plan.entry["id"]: [edit.file for edit in plan.edits] for plan in plans},
        code=len({digest for plan in plans for digest in plan.code}),
        left=_still_holding(project, entries, given),
    )
