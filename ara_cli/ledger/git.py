"""What git knows: who is working, on which commit, and what it has of the evidence."""

import getpass
import hashlib
import os
import subprocess
from functools import cached_property
from typing import NamedTuple

from ara_cli.ledger.layout import EVIDENCE
from ara_cli.ledger.store import top_folder


def call(root: str, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        return subprocess.run(command, cwd=root, input=stdin, capture_output=True)
    except OSError as error:
        return subprocess.CompletedProcess(command, 127, b"", f"git cannot be run: {error.strerror}".encode())


def answer(root: str, *arguments: str) -> str | None:
    done = call(root, *arguments)
    return None if done.returncode else os.fsdecode(done.stdout)


def refusal(root: str) -> list[str]:
    """Why git will not work in a folder that is one of its checkouts, in its own words."""
    if top_folder(root) is None:
        return []
    done = call(root, "rev-parse", "--git-dir")
    lines = done.stderr.decode(errors="replace").splitlines() if done.returncode else []
    return [line.strip().removeprefix("fatal: ") for line in lines if line.strip()]


def author(root: str) -> str:
    name = (answer(root, "config", "user.name") or "").strip()
    try:
        return name or getpass.getuser()
    except (KeyError, OSError):  # a container's uid may have no name
        return f"uid {os.getuid()}"


class Checkout(NamedTuple):
    commit: str | None
    modified: bool
    tracked: frozenset[str]


def checkout(root: str) -> Checkout:
    scope = ["--", ".", f":(exclude){EVIDENCE}"]
    tracked = frozenset((answer(root, "ls-files", "-z", *scope) or "").split("\0")[:-1])
    commit = answer(root, "rev-parse", "--verify", "HEAD")
    if commit is None:
        return Checkout(None, False, tracked)
    modified = bool(answer(root, "status", "--porcelain", "--untracked-files=no", *scope))
    return Checkout(commit.strip(), modified, tracked)


def current_branch(root: str) -> str:
    """Empty if there is none."""
    if top_folder(root) is None:
        return ""
    return (answer(root, "symbolic-ref", "--quiet", "HEAD") or "").strip()


def ignores(root: str, path: str) -> bool:
    return top_folder(root) is not None and bool(answer(root, "check-ignore", "--no-index", "--", path))


def ever_had(root: str, record: str) -> bool:
    return bool(answer(root, "log", "--all", "-1", "--format=%H", "--", f"{EVIDENCE}/*/{record}*"))


def read_blobs(root: str, names: list[str]) -> list[bytes]:
    """Empty for one that git does not have."""
    output = call(root, "cat-file", "--batch", stdin="".join(f"{name}\n" for name in names).encode()).stdout
    blobs = []
    position = 0
    for _ in names:
        line_end = output.find(b"\n", position)
        size = output[position:line_end].rpartition(b" ")[2]
        position = line_end + 1
        if size.isdigit():
            blobs.append(output[position : position + int(size)])
            position += int(size) + 1
        else:
            blobs.append(b"")
    return blobs


class Committed:
    """The evidence in this repository's commits. A stash does not count: it is as easily dropped as made."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.is_in_git = top_folder(root) is not None

    @cached_property
    def _objects(self) -> set[str]:
        walk = ["--objects", "--no-object-names", "--full-history", "--ignore-missing"]
        tips = ["--branches", "--tags", "--remotes", "HEAD"]
        return set((answer(self.root, "rev-list", *walk, *tips, "--", EVIDENCE) or "").split())

    def has(self, content: bytes) -> bool:
        """Whether a commit has exactly these bytes. A hook may have altered the file on its way in."""
        if not self.is_in_git or not self._objects:
            return False
        digest = hashlib.sha1 if len(next(iter(self._objects))) == 40 else hashlib.sha256
        return (
            digest(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest() in self._objects
        )

    @cached_property
    def branches(self) -> set[str]:
        """With the one that is checked out, even before its first commit."""
        listed = answer(self.root, "for-each-ref", "--format=%(refname)", "refs/heads") or ""
        return {*listed.split(), current_branch(self.root)}

    def was_given(self, path: str) -> bool:
        """Whether git still holds these bytes, even if no commit leads to them."""
        blob = answer(self.root, "hash-object", "--no-filters", "--", path)
        return blob is not None and answer(self.root, "cat-file", "-e", blob.strip()) is not None

    @cached_property
    def on_this_branch(self) -> set[str]:
        """The runs and decisions of which HEAD has a file."""
        paths = answer(self.root, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", EVIDENCE) or ""
        return {path.split("/")[2] for path in paths.split("\0") if path.count("/") >= 2}
