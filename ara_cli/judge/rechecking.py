"""Which arms `ara recheck` may rerun, and on which seeds."""

from typing import Literal, NamedTuple

from ara_cli.judge.carrying import metrics_that_differ
from ara_cli.judge.grid import results_of
from ara_cli.judge.judgement import Judgement
from ara_cli.model.arm import Arm
from ara_cli.model.trial import Trial

Refusal = Literal["not stale", "no probe", "rows", "params or data", "seeds do not differ", "tried"]


class Candidate(NamedTuple):
    arm: Arm  # today's
    originals: dict[int, Trial]  # for each seed that may be drawn, the trial that it would repeat


def _stale_arms(judgement: Judgement) -> dict[Arm, dict[int, Trial]]:
    current = set(judgement.current.trials)
    found = {}
    for arm, by_seed in judgement.table.sheet.grid.by_arm.items():
        stale = {}
        for seed, attempts in by_seed.items():
            for attempt in attempts:
                if attempt.result is not None and attempt.trial not in current:
                    stale[seed] = attempt.trial
        if stale:
            found[arm] = stale
    return found


def _earlier_rechecks(judgement: Judgement, arm: Arm) -> list[tuple[int, bool]]:
    """Of this arm with today's version, even if set aside: each one's seed, and whether it ran."""
    today, found = judgement.case.today, []
    for run in (run for run in judgement.case.runs if run.start.purpose == "recheck"):
        for index, asked in enumerate(run.start.arms):
            ran = [trial for trial in run.trials if trial.record.arm == index and trial.was_attempted]
            version = ran[0].version if ran else asked.version
            if asked.arm.params_key == arm.params_key and version and version.is_same(today[arm]):
                found.append((asked.seeds[0], bool(ran)))
    return found


def _is_known_to_differ(judgement: Judgement, arm: Arm, originals: dict[int, Trial]) -> bool:
    """An ordinary run of today's code is as good a witness as a recheck."""
    for seed, attempts in judgement.current.table.sheet.grid.by_arm[arm].items():
        for attempt in attempts:
            if seed not in originals or not results_of([attempt]):
                continue
            if metrics_that_differ(attempt.trial, [originals[seed]], judgement.criteria):
                return True
    return False


def candidates(judgement: Judgement) -> list[Candidate]:
    """After one mismatch or crash, an arm and version cannot be rechecked. A cancelled one keeps its seed."""
    found = []
    for arm, originals in _stale_arms(judgement).items():
        earlier = _earlier_rechecks(judgement, arm)
        if any(ran for _, ran in earlier) or _is_known_to_differ(judgement, arm, originals):
            continue
        kept = {seed: originals[seed] for seed, _ in earlier[:1] if seed in originals}
        found.append(Candidate(arm, kept or originals))
    return found


def why_not_to_recheck(judgement: Judgement) -> Refusal | None:
    table, today, source = judgement.table, judgement.case.today, judgement.criteria.result
    if judgement.basis.kind != "stale":
        return "not stale"
    if not today:
        return "no probe"
    if source and source.rows:
        return "rows"
    for arm, version in {(trial.arm, trial.version) for trial in judgement.basis.trials}:
        changes = version.changes(today[arm]) if version else ()
        if any(change.subject in ("param", "data", "data list") for change in changes):
            return "params or data"
    # If the seeds all give the same, one that still does is no sign that the others would.
    if table.identical or len(table.sheet.valid) < 2:
        return "seeds do not differ"
    if not candidates(judgement):
        return "tried"
    return None
