"""Which value of a table may be bold: a best one, whose lead the evidence supports."""

import re
from collections.abc import Sequence

from ara_cli.judge.looks import looks
from ara_cli.judge.stats import mean_bounds
from ara_cli.model.criteria import Criteria
from ara_cli.report import standing
from ara_cli.report.numbers import Measured, Series, difference
from ara_cli.report.words import Direction

# Two-sided 95%, because the best is picked after the values are seen.
_ALPHA = 0.025
_USUAL_DIRECTIONS: dict[Direction, set[str]] = {
    "highest": {"acc", "accuracy", "auc", "bleu", "f1", "precision", "recall", "reward", "return"},
    "lowest": {"loss", "err", "error", "mae", "mse", "rmse", "nll", "ppl", "perplexity", "wer", "latency"},
}


def direction(measured: Measured, metric: str) -> Direction | None:
    """Whether more is better, where the checks, `select` and the metric's name do not disagree.

    An ablation claims that its arm does worse, so the checks alone could point the wrong way.
    """
    found: set[Direction] = set()
    paths = {metric}
    for check in measured.criteria.checks:
        if metric not in (check.title, check.measure) or check.role != "outcome":
            continue
        paths.add(check.metric)
        if check.along or check.over == "std" or check.equals is not None:
            continue
        if check.high is None:
            found.add("highest")
        elif check.low is None:
            found.add("lowest")
    select = measured.criteria.select
    if select and select.metric in paths:
        found.add(select.best)
    words = set(re.findall(r"[a-z0-9]+", " ".join(paths).lower()))
    found.update(best for best, names in _USUAL_DIRECTIONS.items() if words & names)
    return found.pop() if len(found) == 1 else None


def may_lead(measured: Measured) -> bool:
    return not standing.caveats(measured.claim) and not measured.claim["seeds"]["identical"]


def _alpha(criteria: Criteria, seeds: int) -> float:
    """A run that stopped early may have stopped on luck, so its look's smaller share applies."""
    shares = [look.alpha for look in looks(criteria) if len(look.seeds) >= seeds]
    return min([_ALPHA, *shares[:1]])


def leader(rivals: Sequence[Series], best: Direction, criteria: Criteria) -> Series | None:
    """The best, if it is ahead of every other, paired by seed."""
    if len(rivals) < 2 or any(len(rival.values) < 2 for rival in rivals):
        return None
    pick = max if best == "highest" else min
    first = pick(rivals, key=lambda rival: rival.mean_and_sd[0])
    for other in rivals:
        if other is first:
            continue
        if not (first.varies or other.varies):  # one result, repeated, is no evidence of a lead
            return None
        lead = difference(first, other) if best == "highest" else difference(other, first)
        lower, _ = mean_bounds(list(lead.values.values()), _alpha(criteria, len(lead.values)))
        if not lower > 0:
            return None
    return first
