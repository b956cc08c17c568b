"""`ara recheck`: one seed of each arm, after an edit that should not matter."""

import random
import shlex
from collections.abc import Iterator, Sequence

from ara_cli.errors import AraError
from ara_cli.judge.carrying import metrics_that_differ, repeated_by
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rechecking import Refusal, candidates, why_not_to_recheck
from ara_cli.planning.order import Order, trial_key
from ara_cli.planning.orders import carry_out, exists_at
from ara_cli.planning.outcome import report_on
from ara_cli.planning.settle import settled_project
from ara_cli.planning.stage import next_stage
from ara_cli.project.index import Project
from ara_cli.runner.work import Observer, Placement
from ara_cli.views.view import RunReport
from ara_cli.views.wording import listing

_REFUSALS: dict[Refusal, str] = {
    "not stale": "is not stale, so there is nothing to recheck",
    "no probe": "has no probe",
    "rows": "runs all its seeds at once, so a recheck would save nothing",
    "params or data": "has other params or data now, and results are not carried over those",
    "seeds do not differ": "has no seeds that differ, so one seed cannot speak for the others",
    "tried": "has been rechecked on this code already, or has given other values on it",
}


def _mismatches(judgement: Judgement, order: Order) -> Iterator[str]:
    for rerun in (trial for trial in judgement.trials if trial.run.id in order.runs):
        originals = [trial for trial in repeated_by(rerun, judgement.trials) if trial.seed == rerun.seed]
        if differing := metrics_that_differ(rerun, originals, judgement.criteria):
            arm = f" of {rerun.arm}" if rerun.arm.label else ""
            yield f"seed {rerun.seed}{arm} gave another {listing(differing)}, so nothing carries over from it"


def recheck(
    start: str, names: Sequence[str], stale: bool, placement: Placement, observer: Observer
) -> RunReport:
    if not names and not stale:
        raise AraError("nothing to recheck", "name a claim, or pass --stale")
    project, order = settled_project(start), Order("recheck", [])
    for entry in project.select(names):
        judgement = project.judge(entry)
        if stale and ("stale" not in judgement.flags or judgement.downgrades):
            continue
        if refusal := why_not_to_recheck(judgement):
            message = f"{entry['id']} {_REFUSALS[refusal]}"
            if not stale:
                raise AraError(
                    message, f"to run what is missing:  ara run --stale {shlex.quote(entry['id'])}"
                )
            observer.note(message)
            continue
        order.claims.append(entry["id"])
        for arm, originals in candidates(judgement):
            key = trial_key(project.owner(entry)["id"], arm)
            order.picks.setdefault(key, random.SystemRandom().choice(list(originals)))
    carry_out(
        project, order, next_stage(project, order, exists_at(project.root, placement)), placement, observer
    )
    after = Project(project.root)
    for text in dict.fromkeys(
        text for name in order.claims for text in _mismatches(after.judge(after.find(name)), order)
    ):
        observer.note(text)
    return report_on(project.root, order.runs, order.claims)
