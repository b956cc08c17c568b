"""Measures a probe's code and data as they are now, for the judge to compare its trials with."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ara_cli.judge.counting import Today
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Run
from ara_cli.model.version import Key, Source, Version
from ara_cli.portable import globs
from ara_cli.spec.probe import Probe

# Gives the version now of one of today's arms, from the versions recorded for it.
Measure = Callable[[Arm, Sequence[Version]], Version]


def recorded_versions(runs: Sequence[Run]) -> list[tuple[Arm, Version]]:
    """Latest first, each once. A run that has left no trial yet has the version that it began with."""
    found: dict[tuple[Arm, Version], None] = {}
    for run in reversed(runs):
        if run.start.overrides:
            continue
        for trial in run.trials:
            if trial.version and trial.was_attempted:
                found[trial.arm, trial.version] = None
        ran = {trial.record.arm for trial in run.trials if trial.was_attempted}
        for index, asked in enumerate(run.start.arms):
            if asked.version and index not in ran:
                found[asked.arm, asked.version] = None
    return list(found)


def with_what_cannot_be_seen(now: Version, latest_first: Sequence[Version], probe: Probe) -> Version:
    """What this checkout cannot compare is taken to be as the latest trial found it."""
    unseen: dict[Key, Source] = {}
    for version in latest_first:
        for key, source in version.by_key.items():
            is_elsewhere = source.kind == "data" or source.place not in ("", now.place)
            if is_elsewhere and key not in now.by_key:
                unseen.setdefault(key, source)
    if not unseen:
        return now
    is_output = globs.matcher(probe.outputs)
    return now.filled_from(
        [replace(now, sources=[each for each in unseen.values() if not is_output(each.path)])]
    )


def today(criteria: Criteria, runs: Sequence[Run], measure: Measure) -> Today:
    """For every arm that has run, and for the arm of today's matrix that it stands for."""
    stands_for: dict[Arm, Arm] = {}
    recorded: dict[Arm, list[Version]] = {}
    for arm, version in recorded_versions(runs):
        if arm not in stands_for:
            stands_for[arm] = criteria.arms.match(arm) or arm.on(criteria.params)
        recorded.setdefault(stands_for[arm], []).append(version)
    versions = {arm: measure(arm, its) for arm, its in recorded.items()}
    return versions | {arm: versions[now] for arm, now in stands_for.items()}
