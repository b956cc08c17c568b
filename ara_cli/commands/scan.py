"""`ara adopt --scan`: moves a whole lab's results in, and lists all that it could not place."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain

from ara_cli.documents import read_document, write_document
from ara_cli.errors import AraError
from ara_cli.interop.found import Options, label
from ara_cli.interop.lab import Known, Lab, Matches
from ara_cli.interop.old_results import Finder
from ara_cli.interop.spec_text import with_gates
from ara_cli.planning.adopted_run import record_adoption
from ara_cli.planning.adoption import Adoption, plan_adoption
from ara_cli.planning.register import record_criteria
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import Entry, as_error
from ara_cli.project.index import Project
from ara_cli.views.moving import LeftOver, Moved, Scanned

Note = Callable[[str], None]


def _plan(project: Project, entry: Entry, matches: Matches, options: Options, note: Note) -> Adoption:
    if matches.obstacle:
        raise AraError(matches.obstacle)
    criteria = project.criteria(entry)
    finder = Finder(project.root, criteria, options, note)
    adoption = plan_adoption(
        project, entry, chain.from_iterable(map(finder.in_file, matches.results)), options
    )
    if adoption.other_arms:
        note(f"{entry['id']}: {adoption.remarks()[-1]}")
    return adoption


def _refused(entry: Entry, matches: Matches, error: AraError, root: str) -> list[LeftOver]:
    """None of a claim's results is adopted without the others, which may be the ones that failed."""
    reason = "; ".join([str(error).replace(f"{root}/", ""), *error.hints[:1]])
    paths = [label(located.files[0], root) for located in matches.results] or [""]
    return [LeftOver(path=path, claim=entry["id"], reason=reason) for path in paths]


def _record(root: str, names: Sequence[str], lab: Lab, options: Options) -> None:
    """Planned again, from the specs as they now are."""
    project = Project(root)
    for entry in map(project.find, names):
        is_shared = project.owner(entry)["id"] != entry["id"]
        if is_shared:  # it must see what the claims that share its trials have just adopted
            project = Project(root)
        adoption = _plan(project, entry, lab.matches[entry["id"]], options, lambda _: None)
        if not options.explore and (is_shared or not adoption.fresh):
            record_criteria(project, entry)
        if adoption.fresh:
            record_adoption(project, adoption, options.explore)


def scan(
    start: str, folder: str, options: Options, gate_keys: Sequence[str], dry_run: bool, note: Note
) -> Scanned:
    if not os.path.isdir(folder):
        raise AraError("is not a folder", "for one file, write  ara adopt ID FILE", file=folder)
    project = settled_project(start)
    root = project.root
    if project.problems:  # that spec may be the one that a result names
        raise as_error(project.problems[0])
    claims = {entry["id"]: project.spec(entry).claim for entry in project.entries}
    lab = Lab(
        folder,
        root,
        [Known(claim.id, claim.names, claim.notes) for claim in claims.values()],
        options,
        gate_keys,
    )
    done = Scanned(dry_run=dry_run, adopted=[], left_over=lab.left_over)
    options = replace(options, force=True)  # the lab has matched ids already
    specs = {}
    for entry in sorted(project.entries, key=lambda entry: project.owner(entry)["id"] != entry["id"]):
        name = entry["id"]
        if name not in lab.matches:
            if not project.evidence(project.owner(entry)).runs:
                done["left_over"].append(LeftOver(path="", claim=name, reason="no result was found for it"))
            continue
        matches = lab.matches[name]
        gates = [] if claims[name].checks or options.explore else list(matches.gates)
        try:
            adoption = _plan(project, entry, matches, options, note)
            if gates:
                specs[entry["file"]] = with_gates(
                    read_document(f"{root}/{entry['file']}"), gates, entry["file"]
                )
        except AraError as error:
            done["left_over"] += _refused(entry, matches, error, root)
            continue
        sources = [placed.found.source for placed in adoption.fresh]
        done["adopted"].append(
            Moved(claim=name, results=sources, known=len(adoption.repeated), checks=gates, status="")
        )
        if not gates and not claims[name].checks:
            reason = "its results hold no gates, so it stays open; add checks, or pass  --checks-from KEY"
            done["left_over"].append(LeftOver(path="", claim=name, reason=reason))
    if dry_run or not done["adopted"]:
        return done

    for file, text in specs.items():
        write_document(f"{root}/{file}", text)
    names = [moved["claim"] for moved in done["adopted"]]
    _record(root, names, lab, options)
    project = Project(root)
    for moved, summary in zip(done["adopted"], project.summaries(project.select(names)), strict=True):
        moved["status"] = summary["status"]
    return done
