"""A second copy of each record, until git has it. Without one, `git clean` could erase a failure unseen."""

import contextlib
import os
from functools import cached_property

from ara_cli.ledger import files, layout
from ara_cli.ledger.git import Committed
from ara_cli.ledger.store import find_store
from ara_cli.watch import Watch


def own_folder(root: str, claim: str) -> str:
    return f"{layout.copies_folders(root)[0]}/{claim.casefold()}"


class Copies:
    """One look at the copies, and at what git has of them."""

    def __init__(self, root: str, watch: Watch) -> None:
        self.root, self.watch = root, watch
        self._store = find_store(root)
        self._committed = Committed(root)

    @cached_property
    def folders(self) -> list[str]:
        return layout.copies_folders(self.root)

    def of_claim(self, names: list[str]) -> dict[str, str]:
        """The path of each copy, by the name that its run or decision has in the claim's folder."""
        if self._store:
            self.watch.will_read(f"{self._store.common_folder}/worktrees")
        found: dict[str, str] = {}
        for parent in reversed(self.folders):
            for name in names:
                folder = f"{parent}/{name.casefold()}"
                self.watch.will_read(folder)
                found |= {entry: f"{folder}/{entry}" for entry in layout.visible(folder)}
        return found

    def _ask_git(self) -> Committed:
        if self._store:
            self.watch.will_read(f"{self._store.git_folder}/HEAD")
            self.watch.will_read(f"{self._store.common_folder}/packed-refs")
            for folder in ("refs", "reftable"):
                self.watch.will_read_tree(f"{self._store.common_folder}/{folder}")
        return self._committed

    def is_committed(self, path: str) -> bool:
        """Whether git has this file, or every file in this folder."""
        committed = self._ask_git()
        contents = map(files.read_if_there, files.files_below(path))
        return all(content is None or committed.has(content) for content in contents)

    def is_of_another_branch(self, run: str) -> bool:
        """A run that was committed while it ran leaves its later trials behind at a change of branch."""
        start = f"{run}/{layout.RUN_START}"
        if not (os.path.exists(start) and self.is_committed(start)):
            return False
        return os.path.basename(run) not in self._ask_git().on_this_branch


def drop_committed(root: str) -> None:
    copies = Copies(root, Watch())
    for parent in copies.folders:
        for claim in layout.visible(parent):
            for name in layout.visible(f"{parent}/{claim}"):
                path = f"{parent}/{claim}/{name}"
                last = path if os.path.isfile(path) else f"{path}/{layout.RUN_END}"
                if os.path.exists(last) and copies.is_committed(last) and copies.is_committed(path):
                    draft = files.draft_in(parent)
                    with contextlib.suppress(FileNotFoundError):  # another process was quicker
                        os.rename(path, draft)
                    files.remove(draft)
