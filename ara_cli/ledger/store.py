"""The store: what must not be committed, and must not be lost either.

It lies in git's own folder, which `git clean`, `git add`, a change of branch and `git worktree remove` all
leave alone:

    .git/ara/PROJECT/
      large/  code/                  shared by all worktrees
      CHECKOUT/work/  CHECKOUT/copies/

Git is never started to find it, since a cached `ara status` has no time for that.
"""

import os
from typing import NamedTuple

from ara_cli.hashing import hash_bytes

_MAIN = "main"
_WORKTREE = "wt-"


class Store(NamedTuple):
    git_folder: str  # of this checkout
    common_folder: str  # of the repository
    folder: str
    checkout: str

    def part(self, name: str) -> str:
        return f"{self.folder}/{self.checkout}/{name}"

    def parts_left_behind(self, name: str) -> list[str]:
        """Those of worktrees that have been removed. Whichever checkout looks next answers for them."""
        found = []
        for checkout in visible(self.folder):
            if checkout.startswith(_WORKTREE):
                worktree = f"{self.common_folder}/worktrees/{checkout.removeprefix(_WORKTREE)}"
                if not os.path.isdir(worktree):
                    found.append(f"{self.folder}/{checkout}/{name}")
        return found


def visible(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return []


def _pointed_to(file: str, prefix: bytes = b"") -> str:
    """The folder that one of git's files names."""
    with open(file, "rb") as pointer:
        path = os.fsdecode(pointer.read().removeprefix(prefix).rstrip(b"\r\n"))
    return os.path.realpath(os.path.join(os.path.dirname(file), path))


def top_folder(root: str) -> str | None:
    """Of the git checkout that the project is in."""
    folder = root
    while not (os.path.exists(f"{folder}/.git/HEAD") or os.path.isfile(f"{folder}/.git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def find_store(root: str) -> Store | None:
    """None outside git, and where git's folder is missing or somebody else's."""
    top = top_folder(root)
    if top is None:
        return None
    git_folder = common_folder = f"{top}/.git"
    checkout = _MAIN
    try:
        if os.path.isfile(git_folder):
            git_folder = common_folder = _pointed_to(git_folder, b"gitdir: ")
        if os.path.isfile(f"{git_folder}/commondir"):
            common_folder = _pointed_to(f"{git_folder}/commondir")
            checkout = _WORKTREE + os.path.basename(git_folder)
    except OSError:
        return None
    project = "top" if root == top else hash_bytes(os.fsencode(root[len(top) :]))[:8]
    folder = f"{common_folder}/ara/{project}"
    for existing in (folder, os.path.dirname(folder), common_folder):
        if os.path.isdir(existing):
            return (
                Store(git_folder, common_folder, folder, checkout) if os.access(existing, os.W_OK) else None
            )
    return None
