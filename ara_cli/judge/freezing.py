"""`ara freeze`: when stale evidence stands for the code as it was."""

from collections.abc import Sequence

from ara_cli.judge.counting import Today, current_trials
from ara_cli.model.records import Freeze
from ara_cli.model.trial import Trial
from ara_cli.model.version import Version


def _still_holds(held: Version, now: Version) -> bool:
    """A later change to anything but an imported module ends a freeze."""
    if held.fingerprint is None:
        return held.is_same(now.without_modules())
    if now.fingerprint is None or held.fingerprint.core != now.fingerprint.core:
        return False
    same_list = held.fingerprint.data is None or set(held.fingerprint.data) == set(now.fingerprint.data or ())
    return same_list and not any(held.source_changes(now))


def _is_without_probe(freeze: Freeze) -> bool:
    """It was made after the probe had been removed."""
    return all(held.fingerprint and not held.fingerprint.core for held in freeze.held)


def is_frozen(freezes: Sequence[Freeze], trials: Sequence[Trial], today: Today) -> bool:
    current = set(current_trials(trials, today))
    stale = {trial.version.digest for trial in trials if trial.version and trial not in current}
    versions = set(today.values())
    for freeze in freezes:
        if not stale.issubset(freeze.evidence):
            continue
        if _is_without_probe(freeze):
            if not versions:
                return True
        elif all(any(_still_holds(held, now) for now in versions) for held in freeze.held):
            return True
    return False
