"""Whether a claim has held on seeds that nobody chose."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ara_cli.judge.tally import Tally, by_themselves
from ara_cli.model.evidence import Run
from ara_cli.model.trial import Trial

MIN_DRAWN = 3


class Obstacle(NamedTuple):
    kind: Literal["not held", "too few", "identical"]
    drawn: int
    passed: int = 0


class Replication(NamedTuple):
    drawn: list[int]
    unfinished: list[int]
    at: str | None = None  # when the latest draw that it rests on was made; None if it has not replicated
    obstacle: Obstacle | None = None


def seeds_to_draw(table: Tally) -> int:
    return max(MIN_DRAWN, len(table.sheet.declared.seeds))


def is_drawn_for(draw: Run, runs: Sequence[Run], trials: Sequence[Trial]) -> bool:
    """A draw belongs to the version that its seeds first ran on. After that, they are known."""
    folders = {trial.folder for trial in trials}
    arms = {trial.arm.place for trial in trials}
    seeds = set(draw.start.seeds)
    firsts: dict[tuple[str, int], Trial] = {}
    for trial in (trial for run in runs for trial in run.trials):
        if trial.was_attempted and trial.seed in seeds and trial.arm.place in arms:
            firsts.setdefault((trial.arm.place, trial.seed), trial)
    if firsts:
        return all(trial.folder in folders for trial in firsts.values())
    versions = {trial.version for trial in trials if trial.version}
    return any(asked.version.is_same(each) for asked in draw.start.arms if asked.version for each in versions)


def _not_held(table: Tally, seeds: Sequence[int], min_pass_rate: float) -> Obstacle | None:
    alone = by_themselves(table, seeds)
    if alone.reaches(min_pass_rate):
        return None
    return Obstacle("not held", len(seeds), alone.count("pass"))


def _obstacle(table: Tally, draws: Sequence[list[int]], seeds: list[int], rate: float) -> Obstacle | None:
    if table.identical:
        return Obstacle("identical", len(seeds))
    obstacle = _not_held(table, seeds, rate)
    if table.pools:  # each draw must hold alone, or one could draw until the mean clears its bound
        for draw in draws:
            obstacle = obstacle or _not_held(table, draw, rate)
    if obstacle is None and len(seeds) < seeds_to_draw(table):
        return Obstacle("too few", len(seeds))
    return obstacle


def replication(runs: Sequence[Run], trials: Sequence[Trial], table: Tally, rate: float) -> Replication:
    """`trials` are those of one version, and `table` is their tally."""
    replications = (run for run in runs if run.start.purpose == "replicate")
    draws = [run.start for run in replications if is_drawn_for(run, runs, trials)]
    drawn = [seed for draw in draws for seed in draw.seeds]
    unfinished = [seed for seed in drawn if seed not in table.seeds or not table.seeds[seed].is_complete]
    finished = [draw for draw in draws if set(unfinished).isdisjoint(draw.seeds)]
    if not finished:
        return Replication(drawn, unfinished)
    # A cancelled seed changes nothing, but one that ran counts even if the rest of its draw did not.
    attempted = [seed for seed in drawn if seed in table.seeds and table.seeds[seed].is_attempted]
    obstacle = _obstacle(table, [draw.seeds for draw in finished], attempted, rate)
    if obstacle:
        return Replication(drawn, unfinished, obstacle=obstacle)
    return Replication(drawn, unfinished, at=finished[-1].at)
