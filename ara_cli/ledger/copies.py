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


def _last_record(copy: str) -> str:
    return copy if os.path.isfile(copy) else f"{copy}/{layout.RUN_END}"


def _branch_note(copy: str) -> str:
    """Beside the copy of a run or a decision."""
    return f"{os.path.dirname(copy)}/.{layout.id_in(os.path.basename(copy))}.branch"


def note_branch(copy: str, branch: str) -> None:
    if branch:
        with open(_branch_note(copy), "wb") as file:
            file.write(os.fsencode(branch))


class Copies:
    """One look at the copies, and at what git has of them."""

    def __init__(self, root: str, watch: Watch) -> None:
        self.root, self.watch = root, watch
        self._store = find_store(root)
        self._committed = Committed(root)

    @cached_property
    def folders(self) -> list[str]:
        return layout.copies_folders(self.root)

    @cached_property
    def _claims_with_copies(self) -> dict[str, set[str]]:
        return {parent: set(layout.visible(parent)) for parent in self.folders}

    def of_claim(self, names: list[str]) -> dict[str, str]:
        """The path of each copy, by the name that its run or decision has in the claim's folder."""
        if self._store:
            self.watch.will_read(f"{self._store.common_folder}/worktrees")
        found: dict[str, str] = {}
        for parent in reversed(self.folders):
            for name in names:
                folder = f"{parent}/{name.casefold()}"
                self.watch.will_read(folder)
                if name.casefold() in self._claims_with_copies[parent]:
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

    def is_in_evidence(self, copy: str) -> bool:
        return os.path.basename(copy) in self._in_evidence

    @cached_property
    def _in_evidence(self) -> set[str]:
        evidence = f"{self.root}/{layout.EVIDENCE}"
        return {name for claim in layout.visible(evidence) for name in layout.visible(f"{evidence}/{claim}")}

    def went_with_its_branch(self, copy: str) -> bool:
        """Deleting a branch discards the records that were committed there, as it does its code."""
        branch = os.fsdecode(files.read_if_there(_branch_note(copy)) or b"")
        if not branch or branch in self._ask_git().branches:
            return False
        return self._ask_git().was_given(_last_record(copy))

    def is_of_another_branch(self, run: str) -> bool:
        """A run that was committed while it ran leaves its later trials behind at a change of branch."""
        start = f"{run}/{layout.RUN_START}"
        if not (os.path.exists(start) and self.is_committed(start)):
            return False
        return os.path.basename(run) not in self._ask_git().on_this_branch


def _is_needless(copy: str, copies: Copies) -> bool:
    last = _last_record(copy)
    if not os.path.exists(last):  # it is still running
        return False
    if copies.is_committed(last):
        return copies.is_committed(copy)
    return not copies.is_in_evidence(copy) and copies.went_with_its_branch(copy)


def drop_committed(root: str) -> None:
    copies = Copies(root, Watch(for_a_cache=False))
    for parent in copies.folders:
        for claim in layout.visible(parent):
            for name in layout.visible(f"{parent}/{claim}"):
                path = f"{parent}/{claim}/{name}"
                if _is_needless(path, copies):
                    draft = files.draft_in(parent)
                    with contextlib.suppress(FileNotFoundError):  # another process was quicker
                        os.rename(path, draft)
                    files.remove(draft)
                    files.remove(_branch_note(path))
