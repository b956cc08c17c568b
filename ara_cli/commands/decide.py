"""A person's decisions: downgrade, reinstate, amend, freeze and note."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.judge.judgement import Judgement
from ara_cli.ledger import git, layout, write
from ara_cli.model.evidence import Evidence
from ara_cli.model.graph import reachable, reverse
from ara_cli.model.records import Amendment, AnyDecision, Downgrade, Freeze, Note, Reinstatement, SetAside
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.spec.load import Spec
from ara_cli.views.checks import check_views
from ara_cli.views.view import Summary
from ara_cli.views.wording import listing, measured, plural


class Decided(NamedTuple):
    notes: list[str]
    claims: list[Summary]


def _record(project: Project, decisions: Sequence[tuple[Entry, AnyDecision]]) -> None:
    author = git.author(project.root)
    for entry, decision in decisions:
        write.add_decision(project.root, entry["id"], project.evidence(entry), replace(decision, by=author))


def _afterwards(project: Project, names: Sequence[str], *notes: str) -> Decided:
    now = Project(project.root)
    return Decided([note for note in notes if note], now.summaries(now.select(names)) if names else [])


def _stated(reason: str) -> str:
    if not reason.strip():
        raise AraError("--reason is empty", "say why, for whoever reads this claim's history")
    return reason.strip()


def _failing_checks(judgement: Judgement, spec: Spec) -> str:
    words = []
    for check in check_views(judgement.table, spec):
        if check["state"] == "fail":
            name = f"{check['name']} {check['comparison']}".strip()
            words.append(f"{name} is {measured(check)}, not {check['bound']}")
    return f"failing checks: {'; '.join(words)}" if words else "no reason was given"


def _says_nothing_new(new: Downgrade, earlier: Downgrade) -> bool:
    same_words = new.reason in ("", earlier.reason) and new.superseded_by in ("", earlier.superseded_by)
    return same_words and (earlier.misdirected or not new.misdirected)


def downgrade(start: str, name: str, decision: Downgrade, ask: Callable[[str], str]) -> Decided:
    """Where the decision has no reason, `ask` is given the default one, and returns the one to record."""
    project = settled_project(start)
    entry = project.find(name)
    name, judgement = entry["id"], project.judge(entry)
    if decision.superseded_by:
        decision = replace(decision, superseded_by=project.find(decision.superseded_by)["id"])
    if decision.superseded_by == name:
        raise AraError("--superseded-by: a claim cannot supersede itself")
    if any(_says_nothing_new(decision, earlier) for earlier in judgement.downgrades):
        done = f"{name} was downgraded already"
    else:
        reason = decision.reason or ask(_failing_checks(judgement, project.spec(entry)))
        _record(project, [(entry, replace(decision, reason=reason))])
        done = f"downgraded {name}: {reason}"
    resting = reachable(reverse(project.depends_on), [name])
    undermined = f"undermined, because they rest on it: {listing(resting, 50)}" if resting else ""
    undo = f'its evidence is kept; undo with  ara reinstate {shlex.quote(name)} --reason "WHY"'
    return _afterwards(project, [name], done, undermined, undo)


def reinstate(start: str, name: str, reason: str) -> Decided:
    project = settled_project(start)
    entry = project.find(name)
    lifts = [decision.id for decision in project.judge(entry).downgrades]
    if not lifts:
        return _afterwards(project, [name], f"{entry['id']} is not downgraded")
    _record(project, [(entry, Reinstatement(reason=_stated(reason), lifts=lifts))])
    return _afterwards(project, [name], f"reinstated {entry['id']}")


def _ids(evidence: Evidence) -> list[str]:
    damaged = (damage.id for damage in evidence.damage)
    return [
        *(run.start.id for run in evidence.runs),
        *(decision.id for decision in evidence.decisions),
        *damaged,
    ]


def _set_aside(project: Project, entry: Entry, name: str, reason: str) -> tuple[Entry, SetAside]:
    """A run belongs to its probe, so it is set aside for every claim that shares it."""
    holder = entry if any(name in each for each in _ids(project.evidence(entry))) else project.owner(entry)
    evidence = project.evidence(holder)
    damaged = {damage.id for damage in evidence.damage if name in damage.id}
    if len(damaged) == 1:
        return holder, SetAside(reason=reason, target=damaged.pop(), damaged=True)
    if layout.ID.fullmatch(name) and name not in _ids(evidence) and git.ever_had(project.root, name):
        return holder, SetAside(reason=reason, target=name, damaged=True)
    return holder, SetAside(reason=reason, target=evidence.find_run(name).start.id)


def amend(start: str, name: str, reason: str, set_aside: Sequence[str]) -> Decided:
    project = settled_project(start)
    entry, reason = project.find(name), _stated(reason)
    if not set_aside:
        _record(project, [(entry, Amendment(reason=reason, criteria=project.criteria(entry)))])
        return _afterwards(project, [name], "today's criteria apply, and the history says so")
    targets = {}
    for each in set_aside:
        holder, decision = _set_aside(project, entry, each, reason)
        targets[decision.target] = holder, decision
    new = [
        (holder, each)
        for holder, each in targets.values()
        if each.damaged or each.target not in project.evidence(holder).set_aside()
    ]
    _record(project, new)
    family = [member["id"] for member in project.family(entry)]
    return _afterwards(
        project, family, f"set aside {listing(list(targets))}: no longer counted, and nothing was deleted"
    )


def _freeze_of(judgement: Judgement, reason: str) -> Freeze:
    trials, today = judgement.basis.trials, judgement.case.today
    versions = dict.fromkeys(trial.version.digest for trial in trials if trial.version)
    now = dict.fromkeys(today[trial.arm] for trial in trials if trial.arm in today)
    return Freeze(reason=reason, evidence=list(versions), held=[version.without_modules() for version in now])


def freeze(start: str, names: Sequence[str], stale: bool, reason: str) -> Decided:
    if not names and not stale:
        raise AraError("nothing to freeze", "name a claim, or pass --stale")
    project, reason = settled_project(start), _stated(reason)
    decisions = []
    for entry in project.select(names):
        judgement = project.judge(entry)
        if stale and ("stale" not in judgement.flags or judgement.downgrades):
            continue
        if not judgement.basis.trials or judgement.basis.kind == "adopted":
            raise AraError(f"{entry['id']} has no run to freeze", "only evidence from `ara run` can go stale")
        decisions.append((entry, _freeze_of(judgement, reason)))
    _record(project, decisions)
    frozen = [entry["id"] for entry, _ in decisions]
    until = ", until anything but an imported module changes" if frozen else ""
    return _afterwards(project, frozen, f"froze {plural(len(frozen), 'claim')}{until}")


def note(start: str, name: str, text: str) -> Decided:
    if not text.strip():
        raise AraError("the note is empty", "say what a reader of this claim's history should know")
    project = settled_project(start)
    entry = project.find(name)
    _record(project, [(entry, Note(reason=text.strip()))])
    return _afterwards(project, [name], f"noted in the history of {entry['id']}")
