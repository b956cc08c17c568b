"""Compares evidence with what git's history has of it, for `gate --base`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.ledger import files, git, layout
from ara_cli.ledger.seal import stated_seal
from ara_cli.ledger.verify import Rewrites
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import Redaction

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=DMT")

# From a folder's name to its claim's evidence and all of that claim's folders. None if no claim owns it.
EvidenceOf = Callable[[str], tuple[Evidence, list[str]] | None]


class Removed(NamedTuple):
    folder: str  # below evidence/
    id: str  # of the run or decision
    names: list[str]


def _fork_point(root: str, base: str) -> str:
    fork = None if base.startswith("-") else git.answer(root, "merge-base", base, "HEAD")
    if fork:
        return fork.strip()
    if refusal := git.refusal(root):
        raise AraError(f"--base: git refuses this folder: {refusal[0]}", *refusal[1:])
    raise AraError(
        f"--base: git finds no merge base of '{base}' and HEAD",
        "name a branch or commit that this clone has; in CI, fetch the whole history (fetch-depth: 0)",
    )


def _homes(root: str, fork: str, specs: str) -> set[str]:
    """The project's folder in the repository, and any from which its specs were moved since the fork."""
    here = (git.answer(root, "rev-parse", "--show-prefix") or "").removesuffix("\n")
    renames = ["-M", "--diff-filter=R", "--name-status", "-z", fork, "--", f":(top)*{specs}/*"]
    moves = git.answer(root, "diff", *renames) or ""
    pairs = re.findall(rf"R\d+\0([^\0]*/|){specs}/[^\0]+\0([^\0]+)", moves)
    earlier = {old for old, new in pairs if new.startswith(f"{here}{specs}/") and old != here}
    # A project that only gave up some specs still answers for its own evidence.
    return {
        here,
        *(old for old in earlier if not git.answer(root, "ls-files", f":(top,literal){old}{specs}")),
    }


def _displaced_since(root: str, base: str, specs: str) -> dict[str, str]:
    """Each evidence file removed or changed since the merge base, with the blob that it first was."""
    fork = _fork_point(root, base)
    walk = ["--format=", "-m", "--full-history", "--reverse", "--topo-order", f"{fork}..HEAD"]
    first: dict[str, str] = {}
    for home in _homes(root, fork, specs):
        scope = [f"--relative={home}", "--", f":(top,literal){home}{layout.EVIDENCE}"]
        for verb, *span in (["diff", fork], ["log", *walk], ["diff", "HEAD"]):
            listing = git.answer(root, verb, *_RAW, *span, *scope)
            if listing is None:
                raise AraError(
                    f"--base: git could not compare evidence with '{base}'", "is the clone complete?"
                )
            for blob, path in re.findall(r":\d+ \d+ (\w+) \w+ \w\0([^\0]+)\0", listing):
                first.setdefault(path, blob)
    return first


def _first_seals(root: str, base: str, specs: str) -> dict[str, dict[str, str]]:
    """By folder and name. Records are enough, since each holds the hashes of its files."""
    records = []
    for path, blob in _displaced_since(root, base, specs).items():
        folder, _, name = path.removeprefix(f"{layout.EVIDENCE}/").partition("/")
        if layout.is_record(name):
            records.append((folder, name, blob))
    contents = git.read_blobs(root, [blob for _, _, blob in records]) if records else []
    seals: dict[str, dict[str, str]] = {}
    for (folder, name, _), content in zip(records, contents, strict=True):
        seals.setdefault(folder, {})[name] = stated_seal(content)
    return seals


def _is_still_here(root: str, homes: list[str], name: str, seal: str, rewrites: Rewrites) -> bool:
    for home in homes:
        content = files.read_if_there(f"{root}/{layout.EVIDENCE}/{home}/{name}")
        if content is not None and rewrites.allow(name, seal, stated_seal(content)):
            return True
    return False


def removed_since(root: str, base: str, specs: str, evidence_of: EvidenceOf) -> list[Removed]:
    """A record must still be here as it was first committed, under any of its claim's names."""
    removed = []
    for folder, seals in _first_seals(root, base, specs).items():
        evidence, homes = evidence_of(folder) or (Evidence(), [folder])
        rewrites = Rewrites()
        for redaction in evidence.decided(Redaction):
            rewrites.add(redaction)
        gone: dict[str, list[str]] = {}
        for name, seal in seals.items():
            if not _is_still_here(root, homes, name, seal, rewrites):
                gone.setdefault(layout.id_in(name), []).append(name)
        written_off = evidence.written_off()
        removed += [Removed(folder, id, names) for id, names in gone.items() if id not in written_off]
    return removed
