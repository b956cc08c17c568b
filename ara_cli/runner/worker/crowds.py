"""Sums up a folder of which a trial read so many files that the folder is one source."""

from __future__ import annotations

import os
from collections import Counter
from typing import NamedTuple

from ...hashing import Hasher
from ...portable import globs, trees
from ...portable.watching import Folder, SourcesJob


class Listing(NamedTuple):
    key: str
    path: str
    old: list[str]  # the paths of its files that are older than the trial
    new: list[str]  # the keys of the others


def list_folder(key: str, path: str, start: int) -> Listing:
    listing = Listing(key, path, [], [])
    for file in trees.walk(path):
        try:
            is_new = os.stat(file).st_ctime_ns >= start
        except OSError:
            continue
        if is_new:
            listing.new.append(key + file[len(path) :])
        else:
            listing.old.append(file)
    return listing


def _side_files(listing: Listing, job: SourcesJob) -> list[str]:
    """Patterns of the files that trials put there."""
    top = listing.key.split("/")[0]
    patterns = {each for each in job["outputs"] if each.startswith("*") or each.split("/")[0] == top}
    earlier = [each for each in job["written"] if globs.is_within(each, listing.key)]
    sample = listing.old[:: len(listing.old) // 1000 + 1]
    endings = Counter(map(trees.ending_of, sample))
    for name in (*trees.patterns_for(listing.new), *earlier):
        # The next trial's side file may have another name, but it will have the same ending.
        ending = trees.ending_of(name)
        is_rare = ending and endings[ending] * 10 < len(sample)
        patterns.add(f"{globs.escape(listing.key)}/**/*{ending}" if is_rare else name)
    return sorted(patterns)


def sum_up(listing: Listing, job: SourcesJob, root: str, hasher: Hasher) -> Folder:
    is_ignored = any(globs.is_within(listing.key, each) for each in job["ignored"])
    is_linked_in = not globs.is_within(os.path.realpath(listing.path), os.path.realpath(root))
    kind = "listing" if is_ignored or is_linked_in else "folder"
    without = _side_files(listing, job)
    files = trees.files_of(listing.path, listing.key, without, listing.old)
    digest = trees.tree_digest(listing.path, files, kind, hasher) if files else ""
    return Folder(path=listing.key, kind=kind, digest=digest, without=without)
