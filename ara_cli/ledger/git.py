"""What git knows: who is working, on which commit, and what evidence earlier commits had."""

import getpass
import os
import re
import subprocess
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger.layout import EVIDENCE

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=DMT")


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


def _homes(root: str, fork: str, specs: str) -> set[str]:
    """The project's folder in the repository, and any from which its specs were moved since the fork."""
    here = (_git(root, "rev-parse", "--show-prefix") or "").removesuffix("\n")
    moves = _git(
        root, "diff", "-M", "--diff-filter=R", "--name-status", "-z", fork, "--", f":(top)*{specs}/*"
    )
    pairs = re.findall(rf"R\d+\0([^\0]*/|){specs}/[^\0]+\0([^\0]+)", moves or "")
    gone = [old for old, new in pairs if new.startswith(f"{here}{specs}/") and old != here]
    # A project that only gave up some specs still answers for its own evidence.
    return {here, *(old for old in set(gone) if not _git(root, "ls-files", f":(top,literal){old}{specs}"))}


def displaced_since(root: str, base: str, specs: str) -> dict[str, str]:
    """Each evidence file removed or changed since the merge base, with the blob that it first was."""
    fork = None if base.startswith("-") else _git(root, "merge-base", base, "HEAD")
    if fork is None:
        raise AraError(
            f"--base: git finds no merge base of '{base}' and HEAD",
            "name a branch or commit that this clone has; in CI, fetch the whole history (fetch-depth: 0)",
        )
    fork = fork.strip()
    walk = ["--format=", "-m", "--full-history", "--reverse", "--topo-order", f"{fork}..HEAD"]
    listings = [
        _git(root, verb, *_RAW, f"--relative={home}", *span, "--", f":(top,literal){home}{EVIDENCE}")
        for home in _homes(root, fork, specs)
        for verb, *span in (["diff", fork], ["log", *walk], ["diff", "HEAD"])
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
