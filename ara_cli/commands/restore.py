"""`ara restore`: brings back evidence that git never had, or writes out the code of a run."""

import os
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger import code, placing, restoring
from ara_cli.model.evidence import Damage, Run
from ara_cli.model.version import Source
from ara_cli.planning.settle import settled_project
from ara_cli.project.index import open_project
from ara_cli.views.view import Summary


class Restored(NamedTuple):
    mended: list[Damage]
    code: int  # files of kept code
    beyond_repair: list[Damage]
    claims: list[Summary]


class Written(NamedTuple):
    run: str
    files: list[str]
    not_kept: list[str]


def restore(start: str, name: str | None) -> Restored:
    project = open_project(start, cached=False)
    root = project.root
    placing.prepare(root)
    mended: list[Damage] = []
    beyond_repair: list[Damage] = []
    touched = []
    digests: set[str] = set()
    for entry in project.select([name] if name else []):
        evidence = project.evidence(entry)
        mended += restoring.restore_from_copies(root, [entry["id"], *entry["aliases"]], evidence)
        beyond_repair += [damage for damage in evidence.open_damage() if not damage.restorable]
        digests |= restoring.code_digests(evidence)
        if evidence.open_damage():
            touched.append(entry["id"])
    code_files = code.put_code_back(root, sorted(digests))
    now = settled_project(root)
    return Restored(mended, code_files, beyond_repair, now.summaries(now.select(touched)) if touched else [])


def _is_inside(source: Source) -> bool:
    return not source.path.startswith(("/", "~")) and ".." not in source.path.split("/")


def _write(path: str, content: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    mode = 0o777 if content.startswith(b"#!") else 0o666
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.write(content)


def _contents(root: str, run: Run) -> tuple[dict[str, bytes], list[str]]:
    """By path; and what cannot be had."""
    contents: dict[str, bytes] = {}
    not_kept = []
    for source in restoring.files_of(run):
        content = code.find_code(root, source, run.start.commit) if _is_inside(source) else None
        if content is None:
            not_kept.append(source.path)
        else:
            contents.setdefault(source.path, content)
    for trial in run.trials:
        sources = trial.version.sources if trial.version else []
        not_kept += [source.path for source in sources if source.kind != "file" and source.digest]
    return contents, sorted(set(not_kept) - set(contents))


def write_code(start: str, name: str, run_name: str, folder: str) -> Written:
    if os.path.lexists(folder) and (not os.path.isdir(folder) or os.listdir(folder)):
        raise AraError(f"--to: '{folder}' is not an empty folder", "name a new one; nothing is overwritten")
    project = open_project(start)
    run = project.evidence(project.owner(project.find(name))).find_run(run_name)
    if run.start.purpose == "adopt":
        raise AraError(f"run {run.start.id} was adopted, so ara never saw its code")
    contents, not_kept = _contents(project.root, run)
    if not contents:
        hint = f"not kept: {', '.join(not_kept)}" if not_kept else ""
        raise AraError(f"no file of run {run.start.id} was kept, and git has none of them", hint)
    for path, content in contents.items():
        _write(os.path.join(os.path.abspath(folder), path), content)
    return Written(run.start.id, sorted(contents), not_kept)
