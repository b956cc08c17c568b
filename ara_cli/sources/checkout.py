"""This checkout of the project: its name, and which files git tracks or ignores in it."""

import contextlib
import os
from collections import Counter
from functools import cached_property

from ara_cli.hashing import hash_bytes
from ara_cli.portable.globs import is_within
from ara_cli.portable.places import as_recorded, is_outside
from ara_cli.portable.trees import MANY_FILES
from ara_cli.watch import Watch


def _ancestors(key: str) -> list[str]:
    """The key itself, then each folder above it, and last the root as ''."""
    found = [key]
    while key:
        key = key.rpartition("/")[0]
        found.append(key)
    return found


class Checkout:
    def __init__(self, root: str, watch: Watch) -> None:
        self.root, self.watch = root, watch

    def _find_git_folder(self) -> str | None:
        for folder in _ancestors(self.root):
            path = f"{folder}/.git"
            kind = self.watch.kind(path)
            if kind == "folder":
                return path
            if kind == "file":  # a worktree or a submodule
                return os.path.join(folder, self._read(path).removeprefix("gitdir:").strip())
        return None

    @property
    def git_folder(self) -> str | None:
        return self.watch.shared("git folder", self._find_git_folder)

    @property
    def private_folder(self) -> str:
        """For what belongs to this checkout alone. Neither a clone nor `git clean` reaches it."""
        return f"{self.git_folder}/ara-checkout" if self.git_folder else f"{self.root}/.ara/checkout"

    def _read(self, path: str) -> str:
        self.watch.will_read(path)
        try:
            with open(path, "rb") as file:
                return os.fsdecode(file.read()).strip()
        except OSError:
            return ""

    @cached_property
    def _name_by_path(self) -> str:
        return hash_bytes(os.fsencode(self.root))[:16]

    def _stored_name(self) -> str:
        return self._read(f"{self.private_folder}/name") if self.git_folder else ""

    @property
    def name(self) -> str:
        """It outlasts a move and a new host name, and a clone has another. Without git, the path decides."""
        return self.watch.shared("checkout", self._stored_name) or self._name_by_path

    def take_a_name(self) -> str:
        """Before a run."""
        if self.git_folder and not self._stored_name():
            with contextlib.suppress(OSError):
                os.makedirs(self.private_folder, exist_ok=True)
                with open(f"{self.private_folder}/name", "x", encoding="utf-8") as file:
                    file.write(os.urandom(8).hex())
        return self._stored_name() or self._name_by_path

    def is_here(self, place: str) -> bool:
        return place in (self.name, self._name_by_path)

    def _listed(self, *options: str) -> frozenset[str]:
        import subprocess

        if not self.git_folder:
            return frozenset()
        command = ["git", "--no-optional-locks", "ls-files", "-z", *options]
        try:
            done = subprocess.run(command, cwd=self.root, capture_output=True, stdin=subprocess.DEVNULL)
        except OSError:
            return frozenset()
        names = as_recorded(os.fsdecode(done.stdout)).split("\0")
        return frozenset(name.rstrip("/") for name in names) - {"", "."}

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return self._listed("--cached", "--recurse-submodules")

    @cached_property
    def _ignored(self) -> frozenset[str]:
        return self._listed("--others", "--ignored", "--exclude-standard", "--directory")

    def _will_ask_git(self, key: str) -> None:
        if self.git_folder:
            self.watch.will_read(f"{self.git_folder}/index")
            self.watch.will_read(f"{self.git_folder}/info/exclude")
            for folder in _ancestors(f"{self.root}/{key}"):
                self.watch.will_read(f"{folder}/.gitignore")

    def tracks(self, key: str) -> bool:
        self._will_ask_git(key)
        return key in self._tracked

    def tracks_part_of(self, folder: str) -> bool:
        self._will_ask_git(folder)
        return any(is_within(key, folder) for key in self._tracked)

    def ignores(self, key: str) -> bool:
        self._will_ask_git(key)
        return not self._ignored.isdisjoint(_ancestors(key))

    def ignores_part_of(self, folder: str) -> bool:
        return self.ignores(folder) or any(is_within(key, folder) for key in self._ignored)

    @cached_property
    def _mostly_ignored(self) -> list[str]:
        counts = Counter(os.path.dirname(key) for key in self._ignored)
        return [folder for folder, count in counts.items() if folder and count > MANY_FILES]

    def ignored_folders(self) -> list[str]:
        """With those that hold a few tracked files among a great many ignored ones."""

        def find() -> list[str]:
            crowded = set(self._mostly_ignored)
            inner = (key for key in self._ignored if crowded.isdisjoint(_ancestors(key)))
            folders = [key for key in inner if not key.endswith("__pycache__")]
            return sorted([*crowded, *(key for key in folders if os.path.isdir(f"{self.root}/{key}"))])

        return self.watch.shared("ignored folders", find)

    def is_private(self, key: str) -> bool:
        """Whether a clone would lack it: it is ignored, outside, or behind a link that leads out."""
        if is_outside(key) or self.ignores(key) or key in self._mostly_ignored:
            return True
        return not is_within(os.path.realpath(f"{self.root}/{key}"), self.root)
