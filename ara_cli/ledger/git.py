"""What git knows: who is working, on which commit, and what evidence earlier commits had."""

import getpass
import os
import re
import subprocess
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger.layout import EVIDENCE


def _git(root: str, *arguments: str, stdin: bytes = b"") -> str | None:
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments], cwd=root, input=stdin, capture_output=True
        )
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def author(root: str) -> str:
    return (_git(root, "config", "user.name") or "").strip() or getpass.getuser()


class Checkout(NamedTuple):
    commit: str | None
    modified: bool
    tracked: frozenset[str]


def checkout(root: str) -> Checkout:
    commit = _git(root, "rev-parse", "--verify", "HEAD")
    if commit is None:
        return Checkout(None, False, frozenset())
    scope = ["--", ".", f":(exclude){EVIDENCE}"]
    modified = bool(_git(root, "status", "--porcelain", "--untracked-files=no", *scope))
    return Checkout(
        commit.strip(), modified, frozenset((_git(root, "ls-files", "-z", *scope) or "").split("\0"))
    )


def ignores_evidence(root: str) -> bool:
    """A pattern for the folder itself is the one thing that evidence/.gitignore cannot undo."""
    return bool(_git(root, "check-ignore", "--no-index", f"{EVIDENCE}/.gitattributes"))


def ever_had(root: str, record: str) -> bool:
    return bool(_git(root, "log", "--all", "-1", "--format=%H", "--", f"{EVIDENCE}/*/{record}*"))


def displaced_since(root: str, base: str) -> dict[str, str]:
    """Each evidence file removed or changed since the merge base, with the blob that it first was."""
    fork = None if base.startswith("-") else _git(root, "merge-base", base, "HEAD")
    if fork is None:
        raise AraError(
            f"--base: git finds no merge base of '{base}' and HEAD",
            "name a branch or commit that this clone has; in CI, fetch the whole history (fetch-depth: 0)",
        )
    raw = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--diff-filter=DMT"]
    walk = ["--format=", "-m", "--full-history", "--reverse", "--topo-order", f"{fork.strip()}..HEAD"]
    listings = [
        _git(root, "diff", *raw, fork.strip(), "--", EVIDENCE),
        _git(root, "log", *raw, *walk, "--", EVIDENCE),
        _git(root, "diff", *raw, "HEAD", "--", EVIDENCE),
    ]
    first: dict[str, str] = {}
    for listing in listings:
        if listing is None:
            raise AraError(f"--base: git could not compare evidence with '{base}'", "is the clone complete?")
        for blob, path in re.findall(r":\d+ \d+ (\w+) \w+ \w\0([^\0]+)\0", listing):
            first.setdefault(path, blob)
    return first


def blobs(root: str, paths: list[str]) -> dict[str, str]:
    """The names that git would give to these files as they are now."""
    names = []
    for start in range(0, len(paths), 500):
        names += (_git(root, "hash-object", "--no-filters", "--", *paths[start : start + 500]) or "").split()
    return dict(zip(paths, names, strict=False))
