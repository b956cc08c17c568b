"""What `show` says of a claim's sources and surroundings, beyond whether they are stale."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence

from ara_cli.hashing import hash_bytes
from ara_cli.model.trial import Trial
from ara_cli.model.version import DECLARED, Source, Version
from ara_cli.portable import globs
from ara_cli.portable.literals import is_code
from ara_cli.portable.places import is_outside
from ara_cli.sources import journal
from ara_cli.sources.feeding import span
from ara_cli.sources.measure import can_be_compared
from ara_cli.sources.scanner import Scanner

_SHOWN = 5


def _some(names: Sequence[str]) -> str:
    if len(names) <= _SHOWN:
        return ", ".join(names)
    return f"{', '.join(names[:_SHOWN])} and {len(names) - _SHOWN} more"


def _why_not_compared(source: Source) -> str:
    if source.kind == "data":
        return "data not compared, as this machine does not have what the run used"
    if source.place.startswith("@"):
        return f"files not compared, as they are on the host {source.place[1:]}"
    if is_outside(source.path):
        return "code not compared, as it is outside the project and the run was in another checkout"
    return "files not compared, as they are git-ignored or generated and the run was in another checkout"


def _not_compared(versions: Sequence[Version], scanner: Scanner) -> Iterator[str]:
    by_reason: dict[str, set[str]] = {}
    for version in versions:
        for source in version.sources:
            if not can_be_compared(source, version, scanner):
                by_reason.setdefault(_why_not_compared(source), set()).add(source.path)
    for reason, paths in sorted(by_reason.items()):
        yield f"{reason}: {_some(sorted(paths))}"


def untracked(sources: Iterable[Source], scanner: Scanner) -> list[str]:
    """A warning, if a clone would lack some of these and so find the evidence stale."""
    checkout = scanner.checkout
    keys = sorted({source.path for source in sources if source.kind != "data" and not source.place})
    present = (key for key in keys if checkout.git_folder and scanner.watch.kind(f"{scanner.root}/{key}"))
    lacking = [key for key in present if not checkout.tracks(key) and not checkout.tracks_part_of(key)]
    if not lacking:
        return []
    return [f"git does not track {_some(lacking)}; in a clone that lacks a source, the evidence is stale"]


def _may_be_outputs(trials: Sequence[Trial], today: Sequence[Version], scanner: Scanner) -> Iterator[str]:
    """Files that make the evidence stale only because a source names them."""
    named = {
        each.path for now in today for each in now.sources if each.found in ("entry", "named", "in folder")
    }
    versions = {trial.version for trial in trials if trial.version}
    changed = {change.name for version in versions for now in today for change in version.changes(now)}
    by_a_probe = globs.matcher(journal.written_here(scanner.checkout))
    suspects = []
    for key in sorted(named & changed):
        stamp = os.stat(f"{scanner.root}/{key}").st_mtime if os.path.isfile(f"{scanner.root}/{key}") else 0
        during_a_trial = any(span(trial)[0] <= stamp <= span(trial)[1] for trial in trials)
        if not is_code(key) and stamp and (during_a_trial or by_a_probe(key)):
            suspects.append(key)
    if suspects:
        yield (
            f"a probe may have written {_some(suspects)}; if this one does not read it, "
            "add it to probe.outputs, which needs no rerun"
        )


def _variables(trials: Sequence[Trial]) -> Iterator[str]:
    recorded: dict[str, set[str]] = {}
    for trial in trials:
        for name, digest in trial.record.environment.variables.items():
            recorded.setdefault(name, set()).add(digest)
    described = []
    for name, digests in sorted(recorded.items()):
        if name not in os.environ:
            described.append(f"{name} (not set here)")
        elif digests != {hash_bytes(os.fsencode(os.environ[name]))[:16]}:
            described.append(f"{name} (another value here)")
        else:
            described.append(name)
    if described:
        yield f"shell variables that the sources name were set: {', '.join(described)}"


@functools.cache
def _distributions() -> dict[str, list[str]]:
    from importlib import metadata

    return dict(metadata.packages_distributions())


@functools.cache
def _installed(module: str) -> str:
    """Empty if ara's Python does not have it."""
    from importlib import metadata, util

    try:
        return metadata.version(module)
    except (metadata.PackageNotFoundError, ValueError):
        names = _distributions().get(module, []) if module.isidentifier() and util.find_spec(module) else []
        return metadata.version(names[0]) if len(set(names)) == 1 else ""


def _is_same_release(one: str, other: str) -> bool:
    """A module's __version__ may be shorter than its package's, or lack the name of the build."""
    numbers = (version.partition("+")[0].split(".") for version in (one, other))
    return all(a.lstrip("0") == b.lstrip("0") for a, b in zip(*numbers, strict=False))


def _libraries(trials: Sequence[Trial]) -> Iterator[str]:
    recorded = {pair for trial in trials for pair in trial.record.environment.libraries.items()}
    differing = [
        f"{name} {version} then, {_installed(name)} here"
        for name, version in sorted(recorded)
        if _installed(name) and not _is_same_release(version, _installed(name))
    ]
    if differing:
        yield f"libraries differ: {'; '.join(differing)}"


def remarks(trials: Sequence[Trial], today: Sequence[Version], scanner: Scanner) -> list[str]:
    versions = list({trial.version: None for trial in trials if trial.version})
    # `run` has warned of the declared ones before it began.
    revealed = [source for version in today for source in version.sources if source.found not in DECLARED]
    return [
        *_not_compared(versions, scanner),
        *untracked(revealed, scanner),
        *_may_be_outputs(trials, today, scanner),
        *_variables(trials),
        *_libraries(trials),
    ]
