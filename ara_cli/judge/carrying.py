"""`ara recheck`: when one rerun lets an arm's other results carry over to a later version."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ara_cli.model.criteria import Criteria, ResultSource
from ara_cli.model.records import ArmRun
from ara_cli.model.trial import NoMatch, Outcome, Result, Trial, Unusable
from ara_cli.model.version import Version


def _results(trials: Sequence[Trial], source: ResultSource | None) -> list[Result]:
    outcomes = (outcome for trial in trials for outcome in trial.outcomes(source))
    return [outcome.result for outcome in outcomes if outcome.result is not None]


def _seen(result: Result, metric: str) -> str:
    try:
        return repr(result.value(metric))
    except (NoMatch, Unusable) as problem:
        return str(problem)


def _is_repeated(metric: str, results: Sequence[Result]) -> bool:
    return len({_seen(result, metric) for result in results}) == 1


def checked_metrics(criteria: Criteria) -> list[str]:
    metrics = [metric for check in criteria.checks for metric in (check.metric, check.minus) if metric]
    if criteria.select:
        metrics.append(criteria.select.metric)
    return list(dict.fromkeys(metrics))


def metrics_that_differ(rerun: Trial, originals: Sequence[Trial], criteria: Criteria) -> list[str]:
    """Among those checked today, and those checked when it was rerun: dropping a check mends no mismatch."""
    metrics = dict.fromkeys([*checked_metrics(criteria), *checked_metrics(rerun.run.criteria)])
    results = _results([rerun, *originals], criteria.result)
    return [metric for metric in metrics if not _is_repeated(metric, results)]


@dataclass(frozen=True)
class _CarriedResult:
    """A metric that differed in the rerun does not carry."""

    result: Result
    witnesses: list[Result]  # the rerun's result, and those that it repeated

    def value(self, metric: str) -> Any:
        if not _is_repeated(metric, self.witnesses):
            raise NoMatch(f"a recheck gave another value, so there is no '{metric}'")
        return self.result.value(metric)

    def load(self) -> Any:
        whole = self.result.load()
        if not isinstance(whole, dict):
            return whole
        return {name: value for name, value in whole.items() if _is_repeated(name, self.witnesses)}


def _carried_version(own: Version, repeated: Version, rerun: Version) -> Version:
    """The rerun vouches for what the trial that it repeated had used, and for nothing else."""
    more = [source for source in own.sources if source.key not in repeated.by_key]
    return rerun.filled_from([Version(own.call, more)]) if more else rerun


def _carried(trial: Trial, version: Version, witnesses: Sequence[Trial]) -> Trial:
    def outcomes(source: ResultSource | None) -> list[Outcome]:
        seen = _results(witnesses, source)
        found = []
        for outcome in trial.outcomes(source):
            if outcome.result is not None:
                outcome = outcome._replace(result=_CarriedResult(outcome.result, seen))
            found.append(outcome)
        return found

    return replace(trial, version=version, outcomes=outcomes, carried=True)


def trials_of_version(trials: Sequence[Trial], asked: ArmRun, version: Version) -> list[Trial]:
    of_arm = (trial for trial in trials if trial.arm.params_key == asked.arm.params_key)
    return [trial for trial in of_arm if trial.version and trial.version.is_same(version)]


def repeated_by(rerun: Trial, trials: Sequence[Trial]) -> list[Trial]:
    """The trials that a recheck may carry over."""
    asked = rerun.run.arms[rerun.record.arm]
    if asked.carries_from is None:
        return []
    others = [trial for trial in trials if trial.folder != rerun.folder]
    return trials_of_version(others, asked, asked.carries_from)


def with_carried(trials: Sequence[Trial], criteria: Criteria) -> list[Trial]:
    """Adds a copy of each trial that a recheck carries over, failures included, with the later version."""
    found = list(trials)
    for rerun in (trial for trial in trials if trial.run.purpose == "recheck"):
        repeated = rerun.run.arms[rerun.record.arm].carries_from
        earlier = repeated_by(rerun, found)
        originals = [trial for trial in earlier if trial.seed == rerun.seed]
        if not (_results([rerun], criteria.result) and _results(originals, criteria.result)):
            continue
        if repeated is None or rerun.version is None or metrics_that_differ(rerun, originals, criteria):
            continue
        copies = []
        for trial in earlier:  # the repeated one too: it shows whether its seed was drawn at random
            if trial.version:
                version = _carried_version(trial.version, repeated, rerun.version)
                copies.append(_carried(trial, version, [rerun, *originals]))
        place = found.index(rerun)
        found[place:place] = copies
    return found


def count_carried(trials: Sequence[Trial], source: ResultSource | None) -> int:
    """The carried trials that have not been run again. A rerun that crashed does not do."""
    carried = {(trial.arm.params_key, trial.seed) for trial in trials if trial.carried}
    for trial in trials:
        if carried and not trial.carried and _results([trial], source):
            carried.discard((trial.arm.params_key, trial.seed))
    return len(carried)
