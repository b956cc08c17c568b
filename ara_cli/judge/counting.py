"""What counts: which trials a claim's status rests on."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from ara_cli.judge.rules import Rule
from ara_cli.judge.tally import Seed, Tally, tally
from ara_cli.judge.versions import versions_of
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Evidence, Run
from ara_cli.model.trial import Outcome, Trial
from ara_cli.model.version import Version

# For each arm that has run: its code and data as they are now. Empty if the claim has no probe.
Today = Mapping[Arm, Version]


class Basis(NamedTuple):
    """The trials of one version, and what they come to."""

    kind: Literal["current", "stale", "adopted"]
    trials: list[Trial]
    table: Tally
    earlier_failures: int = 0


def runs_on_file(evidences: Iterable[Evidence]) -> list[Run]:
    """Oldest first. A run that is set aside stays on file, and stops counting."""
    runs = []
    for evidence in evidences:
        aside = evidence.set_aside()
        runs += [run for run in evidence.runs if run.start.id not in aside]
    return sorted(runs, key=lambda run: (run.start.at, run.start.id))


def _is_half_adopted(run: Run) -> bool:
    listed = sum(len(asked.seeds) for asked in run.start.arms)
    return run.start.purpose == "adopt" and run.end is None and len(run.trials) < listed


def counted_runs(evidences: Iterable[Evidence]) -> list[Run]:
    """Exploratory runs never count. Nor does an adoption that was cut short: it lacks some seeds."""
    runs = [run for run in runs_on_file(evidences) if run.start.purpose != "explore"]
    return [run for run in runs if not _is_half_adopted(run)]


def without_result(trial: Trial, cause: str) -> Trial:
    return replace(trial, outcomes=lambda _: [Outcome(trial.seed, None, cause)])


def adopted_once_each(trials: Iterable[Trial]) -> list[Trial]:
    """A result adopted twice counts once. One whose seed is not known takes the lowest free number."""
    distinct: dict[tuple[str, str], Trial] = {}
    for trial in trials:
        distinct.setdefault((trial.arm.place, trial.record.identity), trial)
    taken = {trial.seed for trial in distinct.values() if trial.record.seed_is_known}
    free: defaultdict[str, Iterable[int]] = defaultdict(lambda: itertools.count(1))
    numbered = []
    for trial in distinct.values():
        if not trial.record.seed_is_known:
            trial = replace(trial, seed=next(seed for seed in free[trial.arm.place] if seed not in taken))
        numbered.append(trial)
    return numbered


def attempted_trials(runs: Iterable[Run], voided: Mapping[Trial, str]) -> list[Trial]:
    """Cancelled and interrupted trials change nothing. One that another trial fed has no result."""
    trials, adopted = [], []
    for trial in (trial for run in runs for trial in run.trials):
        if trial.is_adopted:
            adopted.append(trial)
        elif trial in voided:
            trials.append(without_result(trial, voided[trial]))
        elif trial.was_attempted:
            trials.append(trial)
    return trials + adopted_once_each(adopted)


def current_trials(trials: Iterable[Trial], today: Today) -> list[Trial]:
    is_current: dict[tuple[Arm, Version], bool] = {}
    current = []
    for trial in trials:
        if trial.version is None or trial.arm not in today:
            continue
        kind = trial.arm, trial.version
        if kind not in is_current:
            is_current[kind] = trial.version.is_same(today[trial.arm])
        if is_current[kind]:
            current.append(trial)
    return current


def _missed(seed: Seed, crashed: bool, reported: set[Rule]) -> bool:
    """`reported` are the rules whose metric this version gave at all: no seed is to blame for the others."""
    for rule, reading in seed.readings.items():
        if reading.state == "unusable" or (reading.state == "no_match" and rule in reported):
            return True
        if reading.state == "fail" and (reading.problem or not rule.check.is_pooled):
            return True
    if not seed.is_complete:
        return crashed
    pool = seed.finding.pool
    return pool is not None and pool.value is not None  # half a pool says nothing


def seeds_that_did_not_pass(table: Tally) -> list[int]:
    """After the code changes they stay declared, so that an edit cannot be used to drop them."""
    sheet = table.sheet
    crashed = set()
    for cell in sheet.cells:
        crashed |= {seed for seed in sheet.grid.attempts(cell) if not sheet.grid.has_result(cell, seed)}
    reported = {
        rule for seed in table.seeds.values() for rule, each in seed.readings.items() if each.is_valid
    }
    return [number for number, seed in table.seeds.items() if _missed(seed, number in crashed, reported)]


def displaces_older_evidence(table: Tally) -> bool:
    """Once every declared seed has a result, or one has a result that does not pass."""
    if not table.has_trials:
        return False
    for seed in table.seeds.values():
        # A value outside a pooled bound decides no verdict alone, but older evidence must not hide it.
        if any(reading.state not in ("pass", "missing") for reading in seed.readings.values()):
            return True
    if not table.declared:  # a script that runs all its seeds, and has left none
        return False
    return all(table.seeds[number].is_complete for number in table.declared)


class _Earlier(NamedTuple):
    trials: list[Trial]
    table: Tally
    missed: list[int]

    @property
    def has_results(self) -> bool:
        return _has_results(self.table)


def _has_results(table: Tally) -> bool:
    readings = (reading for seed in table.seeds.values() for reading in seed.readings.values())
    return any(reading.state != "missing" for reading in readings)


def _standing_version(current: Tally, others: Sequence[_Earlier]) -> _Earlier | None:
    """The latest evidence that displaced what came before it. None stands for today's."""
    if displaces_older_evidence(current):
        return None
    for version in others:
        if displaces_older_evidence(version.table):
            return version
    # Nothing got that far: prefer results to crashes, and today's code to earlier code.
    if _has_results(current):
        return None
    for version in others:
        if version.has_results:
            return version
    if current.has_trials or not others:
        return None
    return others[0]


def bases(
    criteria: Criteria, rules: Sequence[Rule], trials: Sequence[Trial], today: Today
) -> tuple[Basis, Basis]:
    """Today's trials, and those that stand. The two are one unless the evidence is stale or adopted."""

    def basis(kind: Literal["current", "stale"], its: list[Trial], before: Sequence[_Earlier]) -> Basis:
        missed = [seed for version in before for seed in version.missed]
        return Basis(kind, its, tally(criteria, rules, its, missed), len(missed))

    current = current_trials(trials, today)
    others = []
    for version in versions_of(trials, apart_from=set(current)):
        table = tally(criteria, rules, version)
        missed = [] if version[0].is_adopted else seeds_that_did_not_pass(table)
        others.append(_Earlier(version, table, missed))
    of_today = basis("current", current, others)

    standing = _standing_version(of_today.table, others)
    if standing is None:
        return of_today, of_today
    if standing.trials[0].is_adopted:  # they come last among the versions, so they displace no run
        return of_today, Basis("adopted", standing.trials, standing.table, of_today.earlier_failures)
    position = next(index for index, version in enumerate(others) if version is standing)
    return of_today, basis("stale", standing.trials, others[position + 1 :])
