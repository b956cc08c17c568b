"""`ara adopt`: takes in results that were made without ara."""

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ara_cli.commands.register import register
from ara_cli.errors import AraError
from ara_cli.hashing import hash_file
from ara_cli.interop.old_results import Found, find_results, label
from ara_cli.judge.counting import counted_attempts, counted_runs
from ara_cli.ledger import git, layout, write
from ara_cli.model.records import Criteria
from ara_cli.planning.outcome import report_on
from ara_cli.portable.redact import secrets_in
from ara_cli.project.index import open_project
from ara_cli.runner.worker import pack
from ara_cli.runner.worker.batch import SeedFolder
from ara_cli.spec.fields import MAX_SEEDS
from ara_cli.version import VERSION
from ara_cli.views.view import RunReport
from ara_cli.views.wording import listing


def _stage(found: Found, seed: SeedFolder, large: str, root: str) -> dict[str, Any]:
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
            place = label(Path(path), root)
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
    known = {attempt.record.identity: attempt.run.id for attempt in counted_attempts(counted_runs(evidence))}
    run_id = write.new_id()
    fresh: list[Found] = []
    repeated: list[Found] = []
    for found in find_results(paths, rows, claim, root):
        (repeated if found.identity in known else fresh).append(found)
        known.setdefault(found.identity, run_id)
    if len(fresh) > MAX_SEEDS:
        raise AraError(f"more than the limit of {MAX_SEEDS:,} seeds")
    if repeated:
        note(f"counted once, as equal to another result: {listing([found.source for found in repeated], 3)}")
    if not fresh:
        register(root, [claim.id], lambda _: None)  # as adopting would have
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
