"""A person's decisions: downgrade, reinstate, amend and freeze."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ara_cli.commands.logs import find_run
from ara_cli.errors import AraError
from ara_cli.judge.counting import set_aside_ids
from ara_cli.judge.judgement import Judgement, freeze_marks
from ara_cli.ledger import git, layout, write
from ara_cli.model.records import Criteria
from ara_cli.project import relations
from ara_cli.project.index import Project, open_project
from ara_cli.spec.load import Spec
from ara_cli.views.describe import check_views
from ara_cli.views.view import Summary
from ara_cli.views.wording import listing, measured, plural


class Decided(NamedTuple):
    notes: list[str]
    claims: list[Summary]


def _record(project: Project, judgements: Sequence[tuple[Judgement, dict[str, Any]]]) -> None:
    author = git.author(project.root)
    for judgement, fields in judgements:
        write.add_decision(project.root, judgement.claim.id, judgement.evidence, by=author, **fields)


def _afterwards(project: Project, names: Sequence[str], *notes: str) -> Decided:
    now = Project(project.root)
    return Decided([note for note in notes if note], now.summaries(now.select(names)) if names else [])


def _stated(reason: str) -> str:
    if not reason.strip():
        raise AraError("--reason is empty", "say why, for whoever reads this claim's history")
    return reason.strip()


def _failing_checks(judgement: Judgement, spec: Spec) -> str:
    failing = [check for check in check_views(judgement, spec) if check["state"] == "fail"]
    words = [f"{check['name']} is {measured(check)}, not {check['bound']}" for check in failing]
    return f"failing checks: {'; '.join(words)}" if words else "no reason was given"


def downgrade(
    start: str,
    name: str,
    reason: str | None,
    misdirected: bool,
    superseded_by: str | None,
    ask: Callable[[str], str],
) -> Decided:
    """`ask` is given the default reason, and returns the one to record."""
    project = open_project(start)
    head = project.find(name)
    judgement = project.judge(head)
    successor = project.find(superseded_by)["id"] if superseded_by else ""
    if successor == head["id"]:
        raise AraError("--superseded-by: a claim cannot supersede itself")
    reason = (reason or "").strip()
    repeats = any(
        reason in ("", earlier.reason)
        and earlier.misdirected >= misdirected
        and successor in ("", earlier.superseded_by)
        for earlier in judgement.downgrades
    )
    if not repeats:
        reason = reason or ask(_failing_checks(judgement, project.spec(head)))
        fields = {
            "kind": "downgrade",
            "reason": reason,
            "misdirected": misdirected,
            "superseded_by": successor,
        }
        _record(project, [(judgement, fields)])
    resting = relations.reachable(relations.reverse(project.graph), [head["id"]])
    return _afterwards(
        project,
        [head["id"]],
        f"{head['id']} was downgraded already" if repeats else f"downgraded {head['id']}: {reason}",
        f"undermined, because they rest on it: {listing(resting, 50)}" if resting else "",
        f'its evidence is kept; undo with  ara reinstate {shlex.quote(head["id"])} --reason "WHY"',
    )


def reinstate(start: str, name: str, reason: str) -> Decided:
    project = open_project(start)
    judgement = project.judge(project.find(name))
    lifts = [decision.id for decision in judgement.downgrades]
    if not lifts:
        return _afterwards(project, [name], f"{judgement.claim.id} is not downgraded")
    _record(project, [(judgement, {"kind": "reinstate", "reason": _stated(reason), "lifts": lifts})])
    return _afterwards(project, [name], f"reinstated {judgement.claim.id}")


def _target(project: Project, judgement: Judgement, name: str) -> tuple[str, bool]:
    """What to set aside, and whether it is damaged or lost."""
    evidence = judgement.evidence
    damaged = {damage.id for damage in evidence.damage if name in damage.id}
    if len(damaged) == 1:
        return damaged.pop(), True
    known = {run.start.id for run in evidence.runs} | {decision.id for decision in evidence.decisions}
    if layout.ID.fullmatch(name) and name not in known and git.ever_had(project.root, name):
        return name, True
    run = find_run(evidence, name)
    return run.start.id, False


def amend(start: str, name: str, reason: str, set_aside: Sequence[str]) -> Decided:
    project = open_project(start)
    judgement = project.judge(project.find(name))
    reason = _stated(reason)
    if not set_aside:
        _record(
            project,
            [(judgement, {"kind": "amend", "reason": reason, "criteria": Criteria.of(judgement.claim)})],
        )
        return _afterwards(project, [name], "today's criteria apply, and the history says so")
    already = set_aside_ids(judgement.evidence)
    targets = dict(_target(project, judgement, each) for each in set_aside)
    fields = {"kind": "set_aside", "reason": reason}
    _record(
        project,
        [
            (judgement, {**fields, "target": target, "damaged": damaged})
            for target, damaged in targets.items()
            if damaged or target not in already
        ],
    )
    return _afterwards(
        project, [name], f"set aside {listing(list(targets))}: no longer counted, and nothing was deleted"
    )


def freeze(start: str, names: Sequence[str], stale: bool, reason: str) -> Decided:
    if not names and not stale:
        raise AraError("nothing to freeze", "name a claim, or pass --stale")
    project = open_project(start)
    reason = _stated(reason)
    decisions = []
    for head in project.select(names):
        judgement = project.judge(head)
        if stale and ("stale" not in judgement.flags or judgement.downgrades):
            continue
        if not judgement.basis.attempts or judgement.basis.kind == "adopted":
            raise AraError(f"{head['id']} has no run to freeze", "only evidence from `ara run` can go stale")
        marks = freeze_marks(judgement.today, judgement.marks)
        target = judgement.basis.attempts[0].digest
        decisions.append((judgement, {"kind": "freeze", "reason": reason, "target": target, "marks": marks}))
    _record(project, decisions)
    frozen = [judgement.claim.id for judgement, _ in decisions]
    until = ", until anything but an imported module changes" if frozen else ""
    return _afterwards(project, frozen, f"froze {plural(len(frozen), 'claim')}{until}")
