"""The version that a probe has today, for the judge to compare evidence with."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ara_cli.hashing import hash_bytes
from ara_cli.model.version import DECLARED, MODULES, Call, Found, Key, Kind, Source, Version
from ara_cli.portable import globs
from ara_cli.portable.places import machine_id
from ara_cli.sources import journal
from ara_cli.sources.scanner import Scanner
from ara_cli.sources.search import Search, output_patterns
from ara_cli.spec.claim import Probe
from ara_cli.spec.command import split

__all__ = ["Scanner", "version_today"]


def call_of(probe: Probe) -> Call:
    env = {name: hash_bytes(value.encode(errors="replace"))[:16] for name, value in probe.env.items()}
    if probe.command:
        return Call(command=_by_words(probe.command), params=probe.params, env=env)
    return Call(function=probe.function, params=probe.params, env=env)


def _by_words(command: str) -> str:
    """One spelling for all that split into the same words."""
    spelled = []
    for word in split(command):
        bare = word.replace("{", "").replace("}", "")
        spelled.append(word if shlex.quote(bare) == bare else shlex.quote(word))
    return " ".join(spelled)


def _measured(source: Source, search: Search) -> Source:
    scanner, path = search.scanner, search.places.locate(source.path)
    if source.kind == "file":
        return replace(source, digest=scanner.digest(path), meaning=scanner.meaning(source.path, path))
    return replace(source, digest=scanner.tree(source.path, path, source.kind, source.without), meaning="")


def declared_source(key: str, found: Found, search: Search, here: str) -> Source:
    """As a run that began now, in the checkout called `here`, would record it."""
    scanner, path = search.scanner, search.places.locate(key)
    is_private = not search.places.in_package(key) and scanner.is_private(key)
    kind: Kind = "file"
    if key in search.large_folders:
        kind = "listing" if is_private else "folder"
    elif is_private and found != "input" and scanner.is_huge(path):
        kind = "listing"
    return _measured(Source(key, "", found, kind, place=here if is_private else ""), search)


def declared_keys(search: Search) -> dict[str, Found]:
    return {**search.files, **dict.fromkeys(search.large_folders, "in folder")}


def _still_counts(source: Source, search: Search) -> bool:
    if source.path in search.files or source.kind == "data":
        return True
    if search.is_output(source.path) or search.is_written(source.path):
        return False
    if source.found == "in folder":
        return not any(globs.is_within(source.path, folder) for folder in search.folders_written_into)
    return True


def can_be_compared(source: Source, version: Version, scanner: Scanner) -> bool:
    checkout = scanner.checkout
    if source.kind == "data" and version.fingerprint and source.place != machine_id():
        return False
    if source.place and not version.fingerprint:
        return checkout.is_here(source.place)
    if source.kind != "data":
        return True
    path = f"{scanner.root}/{source.path}"
    if not scanner.watch.kind(path):
        return False
    if source.partly_ignored and not checkout.is_here(version.place):  # a clone with only the tracked part
        scanner.watch.will_read_tree(path)
        return checkout.ignores_part_of(source.path)
    return True


def _without_side_files(source: Source, side_files: Sequence[str], search: Search) -> Source:
    """A folder is also the same if it differs only in files that the trials have put there since."""
    if source.kind == "file" or not side_files or not source.digest:
        return source
    path = search.places.locate(source.path)
    without = [*source.without, *side_files]
    return replace(source, meaning=search.scanner.tree(source.path, path, source.kind, without))


def _recorded_sources(recorded: Sequence[Version], search: Search, side_files: Sequence[str]) -> list[Source]:
    """Each as it is now."""
    declared = declared_keys(search)
    sources: dict[Key, Source] = {}
    differing = set()
    for version in recorded:
        for source in version.sources:
            if source.key not in sources:
                if not _still_counts(source, search) or not can_be_compared(source, version, search.scanner):
                    continue
                undeclared: Found = "loaded" if source.found in MODULES else "opened"
                found = "data" if source.kind == "data" else declared.get(source.path, undeclared)
                sources[source.key] = _measured(replace(source, found=found), search)
            if sources[source.key].digest != source.digest:
                differing.add(source.key)
    for key in differing:
        sources[key] = _without_side_files(sources[key], side_files, search)
    return list(sources.values())


def _was_seen_whole(data: str, versions: Iterable[Version], search: Search, written: Sequence[str]) -> bool:
    """Whether trials that ran before this path was listed under `data` used, or made, all of it."""
    used = {source.path for version in versions for source in version.sources}
    if not any(globs.is_within(path, data) or globs.is_within(data, path) for path in (*used, *written)):
        return False
    is_known = globs.matcher([*map(globs.escape, sorted(used)), *written])
    files = map(search.places.key, search.scanner.files(search.places.locate(data), "data"))
    return all(is_known(key) or search.is_output(key) or _is_placeholder(key) for key in files)


def _is_placeholder(key: str) -> bool:
    return key.endswith((".gitkeep", ".gitignore"))


def _data_to_hash(
    probe: Probe, recorded: Sequence[Version], search: Search, written: Sequence[str]
) -> list[str]:
    needed = []
    for path in probe.data:
        earlier = [version for version in recorded if path not in version.data]
        if not earlier or not _was_seen_whole(path, earlier, search, written):
            needed.append(path)
    return needed


def _is_made_for_another_seed(key: str, search: Search) -> bool:
    """That `train` has gone on to write ckpts/6 changes nothing for the seeds of `eval` that have run."""
    return search.is_for_any_seed(key) and globs.matcher(journal.written_here(search.scanner.checkout))(key)


def version_today(
    probe: Probe, recorded: Sequence[Version], scanner: Scanner, written: Sequence[str] = ()
) -> Version:
    """The declared sources as they are now, and each source of `recorded` that can be compared here.

    `written` is what feeding.written_by says of the probe's trials.
    """
    recorded = list(dict.fromkeys(recorded))
    current = [version for version in recorded if not version.fingerprint]
    declared = set()
    for version in recorded:
        for source in version.sources:
            scanner.learn(source)
            if source.found in DECLARED:
                declared.add(source.path)
    search = Search(probe, scanner, written, declared)
    sources = _recorded_sources(current, search, [*output_patterns(probe), *written])
    known = {source.path for version in current for source in version.sources}
    place = next(
        (version.place for version in reversed(current) if scanner.checkout.is_here(version.place)), ""
    )
    place = place or scanner.checkout.name
    for key, found in declared_keys(search).items():
        if key not in known and not _is_made_for_another_seed(key, search):
            sources.append(declared_source(key, found, search, place))
    today = Version(call_of(probe), sources, data=_data_to_hash(probe, current, search, written), place=place)
    if len(current) == len(recorded):
        return today
    return _with_format1(today, probe, [version for version in recorded if version.fingerprint], scanner)


def _with_format1(today: Version, probe: Probe, recorded: Sequence[Version], scanner: Scanner) -> Version:
    from ara_cli.sources.format1.fingerprint import measure

    fingerprint, sources = measure(probe, recorded, scanner)
    more = [source for source in sources if source.key not in today.by_key]
    return replace(today, sources=[*today.sources, *more], fingerprint=fingerprint)
