"""Brings back what vanished from evidence/, or was altered there, before git had it."""

import os

from ara_cli.ledger import copies, layout, placing
from ara_cli.ledger.files import files_below
from ara_cli.model.evidence import Damage, Evidence, Run
from ara_cli.model.version import Source
from ara_cli.watch import Watch


def _put_back(root: str, copy: str, target: str) -> None:
    if not os.path.isdir(copy) or not os.path.exists(target):
        placing.copy_to(root, copy, target)
        return
    for file in files_below(copy):  # git may have left the empty folders
        placing.copy_to(root, file, target + file[len(copy) :])


def restore_from_copies(root: str, names: list[str], evidence: Evidence) -> list[Damage]:
    """Returns what it mended. A record that was set aside as lost stays lost."""
    copied = copies.Copies(root, Watch(for_a_cache=False)).of_claim(names)
    mended = [damage for damage in evidence.open_damage() if damage.restorable]
    for damage in mended:
        name = damage.file.split("/", 2)[2]
        entry = name.partition("/")[0]
        _put_back(root, copied[entry] + name[len(entry) :], f"{root}/{damage.file}")
    # The copies of a worktree that was removed are this checkout's from now on.
    own = copies.own_folder(root, names[0])
    for entry, path in copied.items():
        if not path.startswith(os.path.dirname(own) + "/") and layout.id_in(entry) in {d.id for d in mended}:
            placing.move_to(root, path, f"{own}/{entry}")
    return mended


def files_of(run: Run) -> list[Source]:
    """Each single file that the run was about, once."""
    versions = [each.version for each in run.start.arms] + [trial.version for trial in run.trials]
    found = {}
    for version in dict.fromkeys(versions):
        for source in version.sources if version else ():
            if source.kind == "file" and source.digest:
                found[source.path, source.digest] = source
    return list(found.values())


def code_digests(evidence: Evidence) -> set[str]:
    return {source.digest for run in evidence.runs for source in files_of(run)}
