"""Prepares a project for evidence, and puts files into evidence/ and the store."""

import contextlib
import os

from ara_cli.ledger import files, layout, shield


def _drafts_near(root: str, target: str) -> str:
    if target.startswith(f"{root}/{layout.EVIDENCE}/"):
        shield.ignored_folder(f"{root}/{layout.WORK}")
        return f"{root}/{layout.WORK}"
    return layout.work_folder(root)


def move_to(root: str, source: str, target: str) -> None:
    files.move(source, target, _drafts_near(root, target))


def write_to(root: str, content: bytes, target: str) -> None:
    draft = files.draft_in(layout.work_folder(root))
    try:
        files.write_durably(draft, content)
        move_to(root, draft, target)
    finally:
        files.remove(draft)


def copy_to(root: str, source: str, target: str) -> None:
    draft = files.draft_in(layout.work_folder(root))
    try:
        files.copy(source, draft)
        move_to(root, draft, target)
    finally:
        files.remove(draft)


def _move_into_store(root: str) -> None:
    """What was made before the project had a store, or by a release that had none."""
    large = layout.large_folder(root)
    moves = [(f"{root}/{layout.LARGE}", large)]
    own_copies, *others = layout.copies_folders(root)
    if others:
        moves += [(f"{others[-1]}/{claim}", f"{own_copies}/{claim}") for claim in layout.visible(others[-1])]
    for source, target in moves:
        for name in layout.visible(source) if source != target else ():
            if not os.path.islink(f"{source}/{name}"):
                with contextlib.suppress(OSError):  # on another disk, it stays where it is
                    os.makedirs(target, exist_ok=True)
                    os.rename(f"{source}/{name}", f"{target}/{name}")


def prepare(root: str) -> None:
    """Call it before writing anything to evidence/ or the store."""
    for folder in (layout.WORK, layout.LARGE):
        shield.ignored_folder(f"{root}/{folder}")
    os.makedirs(layout.work_folder(root), exist_ok=True)
    shield.shield_evidence(root)
    if not any(os.path.dirname(batch) == f"{root}/{layout.WORK}" for batch in layout.batch_folders(root)):
        _move_into_store(root)
    layout.refresh_links(root)
