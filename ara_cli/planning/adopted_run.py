"""Copies old results into the evidence, as one run."""

import itertools
import os
import shutil
from dataclasses import replace
from pathlib import Path

from ara_cli.hashing import hash_file
from ara_cli.interop.found import Found, label
from ara_cli.ledger import git, layout, placing, write
from ara_cli.ledger.packing import pack_job
from ara_cli.model.arm import Arm
from ara_cli.model.records import ArmRun, KeptFile, RunStart, TrialRecord
from ara_cli.planning.adoption import Adoption, Placed
from ara_cli.portable import names
from ara_cli.project.index import Project
from ara_cli.runner.worker import pack
from ara_cli.runner.worker.trial import TrialFolder
from ara_cli.version import VERSION


def _by_arm_and_seed(fresh: list[Placed]) -> dict[Arm, dict[int, Placed]]:
    """A result that names no seed takes the lowest number that is free in its arm."""
    arms: dict[Arm, dict[int, Placed]] = {placed.arm: {} for placed in fresh}
    for placed in fresh:
        if placed.found.seed is not None:
            arms[placed.arm][placed.found.seed] = placed
    numbers = {arm: itertools.count(1) for arm in arms}
    for placed in fresh:
        if placed.found.seed is None:
            seeds = arms[placed.arm]
            seeds[next(number for number in numbers[placed.arm] if number not in seeds)] = placed
    return arms


def _companions(found: Found, is_log: bool) -> dict[str, Path]:
    """The files that come along with a result, by their names."""
    if found.beside is None:
        return {file.name: file.resolve() for file in found.files if is_log}
    visible = (name for name in pack.entries(str(found.beside)) if "/." not in f"/{name}")
    # A lab's folder may hold the project's own evidence.
    return {name: found.beside / name for name in visible if not any(map(layout.id_in, name.split("/")))}


def _staged(found: Found, record: TrialRecord, trial: TrialFolder, job: pack.PackJob) -> TrialRecord:
    """Large files stay where they are, and the record names them."""
    os.makedirs(trial.out)
    content = found.content()
    kept, refused = {}, []
    for name, path in _companions(found, content.is_log).items():
        if not pack.is_plain(str(path)):
            refused.append(pack.printable(name))
        elif (size := path.stat().st_size) > pack.MAX_COMMITTED:
            kept[pack.printable(name)] = KeptFile(
                place=label(path, trial.root), size=size, sha256=hash_file(str(path))
            )
        else:
            Path(trial.out, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(trial.out, name))
    if content.rows:
        Path(trial.path(names.ROWS)).write_bytes(content.rows)
    packed = pack.pack(job, trial, content.summary, "")
    kept |= {name: KeptFile(**fields) for name, fields in packed["kept"].items()}
    result_file = pack.printable(found.files[0].name) if found.files else ""
    return replace(record, files=packed["files"], kept=kept, refused=refused, result_file=result_file)


def record_adoption(project: Project, adoption: Adoption, explore: bool) -> str:
    """Returns the run's id. It is recorded with the claim whose trials the adopting claim uses."""
    root, owner = project.root, project.owner(adoption.entry)
    arms = _by_arm_and_seed(adoption.fresh)
    start = RunStart(
        id=write.new_id(),
        purpose="explore" if explore else "adopt",
        statement=project.spec(owner).claim.statement,
        criteria=project.criteria(owner),
        arms=[ArmRun(arm=arm, seeds=sorted(seeds)) for arm, seeds in arms.items()],
        by=git.author(root),
        ara=VERSION,
    )
    placing.prepare(root)
    staging = f"{layout.work_folder(root)}/.adopt-{start.id}"
    job = pack_job(root, project.probe(owner))
    try:
        staged = []
        for index, seeds in enumerate(arms.values()):
            for seed, (found, _, identity) in seeds.items():
                place = f"{layout.LARGE}/{start.id}/{start.trial_name(index, seed)}"
                trial = TrialFolder(f"{staging}/{index}", seed, root, layout.kept_path(root, place), place)
                record = TrialRecord(
                    arm=index,
                    seed=seed,
                    state="finished",
                    source=found.source,
                    identity=identity,
                    seed_is_known=found.seed is not None,
                )
                staged.append((_staged(found, record, trial, job), trial.files))
        run = write.start_run(root, owner["id"], project.evidence(owner), start)
        for record, files in staged:
            run.add_trial(record, files)
        run.end({}, "")
    finally:
        write.discard_work(staging)
    return start.id
