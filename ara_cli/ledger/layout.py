"""Where things are, in evidence/ and in the store."""

import contextlib
import os
import re

from ara_cli.ledger.store import find_store
from ara_cli.ledger.store import visible as visible

EVIDENCE = "evidence"
CODE = f"{EVIDENCE}/.code"
# Inside git these two hold links into the store. Outside git they are the store.
WORK = f"{EVIDENCE}/.work"  # runs in progress
LARGE = f"{EVIDENCE}/.large"  # outputs that stay out of git
_COPIES = f"{WORK}/.copies"

RUN_START = "run.json"
RUN_END = "end.json"
TRIAL_RECORD = "record.json"
LATE = "-late"  # ends the folder of a result that turned up after its trial was written off

ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")
_TRIAL = re.compile(rf"(arm-\d+-)?seed-\d+({LATE})?")
_RECORD = re.compile(rf"{ID.pattern}(\.json|/{RUN_START}|/{RUN_END}|/{_TRIAL.pattern}/{TRIAL_RECORD})")


def id_in(name: str) -> str:
    """The run or decision that a record belongs to, from its name below the claim's folder."""
    found = ID.match(name)
    return found[0] if found else ""


def is_trial(name: str) -> bool:
    return bool(_TRIAL.fullmatch(name))


def is_record(name: str) -> bool:
    """From its name below the claim's folder."""
    return bool(_RECORD.fullmatch(name))


def claim_folders(root: str) -> dict[str, list[str]]:
    """By folded name."""
    folders: dict[str, list[str]] = {}
    for name in visible(f"{root}/{EVIDENCE}"):
        folders.setdefault(name.casefold(), []).append(name)
    return folders


def holds_records(root: str, folder: str) -> bool:
    return any(map(id_in, visible(f"{root}/{EVIDENCE}/{folder}")))


def work_folder(root: str) -> str:
    store = find_store(root)
    return store.part("work") if store else f"{root}/{WORK}"


def large_folder(root: str) -> str:
    """A user may make evidence/.large a link to a larger disk."""
    store = find_store(root)
    if store is None or os.path.islink(f"{root}/{LARGE}"):
        return f"{root}/{LARGE}"
    return f"{store.folder}/large"


def large_label(root: str) -> str:
    """How a record names `large_folder`. It is the same in every checkout."""
    return LARGE


def kept_path(root: str, place: str) -> str:
    """Where to open an output that a record places on this machine."""
    path = os.path.join(root, os.path.expanduser(place))
    if place.startswith(f"{LARGE}/") and not os.path.exists(path):
        return large_folder(root) + place.removeprefix(LARGE)
    return path


def copies_folders(root: str) -> list[str]:
    """Where the copies of uncommitted records may be. New ones go into the first."""
    store = find_store(root)
    if store is None:
        return [f"{root}/{_COPIES}"]
    return [store.part("copies"), *store.parts_left_behind("copies"), f"{root}/{_COPIES}"]


def batch_folders(root: str) -> list[str]:
    store = find_store(root)
    parents = [f"{root}/{WORK}"]
    if store:
        parents += [store.part("work"), *store.parts_left_behind("work")]
    paths = (f"{parent}/{name}" for parent in parents for name in visible(parent))
    return [path for path in paths if not os.path.islink(path)]


def add_link(root: str, folder: str, target: str) -> None:
    """In WORK or LARGE. A link is only a convenience, so a file system without them does no harm."""
    parent = f"{root}/{folder}"
    if os.path.dirname(target) != parent and os.path.isdir(target):
        with contextlib.suppress(OSError):
            os.symlink(
                os.path.relpath(target, os.path.realpath(parent)), f"{parent}/{os.path.basename(target)}"
            )


def refresh_links(root: str) -> None:
    """Makes evidence/.work and evidence/.large show what the store holds."""
    for folder, stored in ((WORK, work_folder(root)), (LARGE, large_folder(root))):
        present = set(visible(f"{root}/{folder}"))
        wanted = set(visible(stored))
        for name in present - wanted:
            link = f"{root}/{folder}/{name}"
            if os.path.islink(link) and not os.path.exists(link):
                with contextlib.suppress(OSError):
                    os.remove(link)
        for name in wanted - present:
            add_link(root, folder, f"{stored}/{name}")
