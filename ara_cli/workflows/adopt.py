"""`ara adopt`: takes in results that were made without ara."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ara_cli.errors import AraError
from ara_cli.hashing import hash_bytes, hash_file
from ara_cli.judge.counting import counted_attempts, counted_runs
from ara_cli.judge.metrics import NoMatch, Unusable, lookup
from ara_cli.judge.results import parse_result
from ara_cli.judge.view import RunReport
from ara_cli.judge.wording import listing
from ara_cli.ledger import git, layout, write
from ara_cli.runner.worker import pack
from ara_cli.runner.worker.batch import SeedFolder
from ara_cli.runner.worker.redact import secrets_in
from ara_cli.runner.worker.results import NoResult, result_in_file
from ara_cli.spec.fields import MAX_SEEDS
from ara_cli.spec.records import Criteria
from ara_cli.version import VERSION
from ara_cli.workflows.outcome import report_on
from ara_cli.workflows.project import open_project


@dataclass(frozen=True)
class _Found:
    source: str
    content: bytes
    identity: str
    beside: Path | None = None  # a folder whose other files come along


def read_result(path: str | Path) -> tuple[bytes, Any]:
    try:
        content = result_in_file(str(path))
        return content, parse_result(content)
    except (NoResult, ValueError) as error:
        raise AraError(str(error), file=str(path)) from None
    except OSError as error:
        raise AraError(f"cannot be read: {error.strerror}", file=str(path)) from None


def _identity(result: Any) -> str:
    return hash_bytes(json.dumps(result, sort_keys=True).encode())


def _label(path: Path, root: str) -> str:
    whole = Path(os.path.abspath(path))
    return pack.printable(
        str(whole.relative_to(root)) if whole.is_relative_to(root) else "/".join(whole.parts[1:][-2:])
    )


def _results_in(folder: Path, name: str) -> list[Path]:
    """A folder is one seed; failing that, each folder in it that has a result is one."""
    if pack.is_plain(str(folder / name)):
        return [folder / name]
    inner = sorted(
        path for path in folder.iterdir() if path.is_dir() and not path.is_symlink() and path.name[0] != "."
    )
    found = [result for path in inner for result in _results_in(path, name)]
    loose = [path for path in folder.glob("*.json") if pack.is_plain(str(path))]
    return found or (loose if len(loose) == 1 else [])


def _rows(path: Path, rows: str, root: str) -> Iterator[_Found]:
    content, result = read_result(path)
    if len(content) < path.stat().st_size:  # JSON Lines: each line is a row
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        content = f"[{','.join(line for line in lines if line.strip())}]".encode()
    try:
        found = lookup(parse_result(content) if content[:1] == b"[" else result, rows)
    except (NoMatch, Unusable, ValueError) as error:
        raise AraError(f"--rows: {error}", file=str(path)) from None
    found = list(found.values()) if isinstance(found, dict) else found
    if not isinstance(found, list) or not found or not all(isinstance(row, dict) for row in found):
        raise AraError(
            f"--rows: '{rows}' is not a list of objects", "it must give one for each seed", file=str(path)
        )
    copies: Counter[str] = Counter()
    for index, row in enumerate(found):
        identity = _identity(row)
        copies[identity] += 1  # equal rows are separate seeds
        text = json.dumps(row, indent=2, ensure_ascii=False) + "\n"
        yield _Found(
            f"{_label(path, root)} row {index + 1}", text.encode(), identity + "+" * (copies[identity] - 1)
        )


def _find(paths: Sequence[str], rows: str | None, result_name: str, root: str) -> Iterator[_Found]:
    for given in map(Path, paths):
        files = _results_in(given, result_name) if given.is_dir() else [given]
        if not files:
            raise AraError(f"holds no {result_name}", "name the result files themselves", file=str(given))
        for file in files:
            if rows:
                yield from _rows(file, rows, root)
            else:
                content, result = read_result(file)
                yield _Found(
                    _label(file, root), content, _identity(result), file.parent if given.is_dir() else None
                )


def _stage(found: _Found, seed: SeedFolder, large: str, root: str) -> dict[str, Any]:
    """Large files stay where they are, and the record names them."""
    os.makedirs(seed.out)
    kept, refused = {}, []
    for name in pack.entries(str(found.beside)) if found.beside else ():
        path = f"{found.beside}/{name}"
        if any(part[0] == "." for part in name.split("/")):
            continue
        if not pack.is_plain(path):
            refused.append(pack.printable(name))
        elif os.path.getsize(path) > pack.MAX_COMMITTED:
            place = _label(Path(path), root)
            kept[pack.printable(name)] = {
                "place": place,
                "size": os.path.getsize(path),
                "sha256": hash_file(path),
            }
        else:
            os.makedirs(os.path.dirname(f"{seed.out}/{name}"), exist_ok=True)
            shutil.copyfile(path, f"{seed.out}/{name}")
    pack.pack(seed, found.content, f"{root}/{large}", root, secrets_in(os.environ))
    files = pack.manifest(seed, f"{root}/{large}", large)
    outcome = {"seed": seed.seed, "state": "finished", "source": found.source, "identity": found.identity}
    return {**outcome, **files, "kept": kept | files["kept"], "refused": refused}


def adopt(
    start: str, name: str, paths: Sequence[str], rows: str | None, note: Callable[[str], None]
) -> RunReport:
    project = open_project(start)
    root, head = project.root, project.find(name)
    claim, evidence = project.spec(head).claim, project.evidence(head)
    has_file = (
        claim.probe and claim.probe.result != "stdout" and "{" not in os.path.basename(claim.probe.result)
    )
    result_name = os.path.basename(claim.probe.result) if claim.probe and has_file else pack.RESULT
    known = {attempt.record.identity: attempt.run.id for attempt in counted_attempts(counted_runs(evidence))}
    run_id = write.new_id()
    fresh: list[_Found] = []
    repeated: list[_Found] = []
    for found in _find(paths, rows, result_name, root):
        (repeated if found.identity in known else fresh).append(found)
        known.setdefault(found.identity, run_id)
    if len(fresh) > MAX_SEEDS:
        raise AraError(f"more than the limit of {MAX_SEEDS:,} seeds")
    if repeated:
        note(f"adopted already, so counted once: {listing([found.source for found in repeated], 3)}")
    if not fresh:
        return report_on(root, {known[found.identity]: claim.id for found in repeated})

    layout.ensure(root)
    staging = f"{root}/{layout.WORK}/.adopt-{run_id}"
    seeds = [SeedFolder(f"{staging}/{number}", number) for number in range(1, len(fresh) + 1)]
    outcomes = [
        _stage(found, seed, f"{layout.LARGE}/{run_id}/seed-{seed.seed}", root)
        for found, seed in zip(fresh, seeds, strict=True)
    ]
    try:
        run = write.start_run(
            root,
            claim.id,
            evidence,
            id=run_id,
            purpose="adopt",
            statement=claim.statement,
            criteria=Criteria.of(claim),
            seeds=[seed.seed for seed in seeds],
            by=git.author(root),
            ara=VERSION,
        )
        for outcome, seed in zip(outcomes, seeds, strict=True):
            run.add_seed(outcome, seed.files)
        run.end({})
    finally:
        write.discard_work(staging)
    report = report_on(root, {run_id: claim.id})
    if claim.checks and "adopted" not in report["claims"][0]["flags"]:
        note("these results are on file, but the claim's own runs take their place")
    return report
