"""What an order would run, and how long such trials took before."""

from collections.abc import Iterable
from statistics import fmean

from ara_cli.planning.launch import planned_runs
from ara_cli.planning.order import Order, Want
from ara_cli.planning.stage import Stage
from ara_cli.project.index import Project
from ara_cli.runner import refusals
from ara_cli.views.view import Plan, PlannedTrial


def _usual_seconds(project: Project, owner: str) -> tuple[dict[str, float], float | None]:
    """For each place in the matrix that has run, and for the probe as a whole."""
    by_place: dict[str, list[float]] = {}
    for trial in project.survey.trials(project.find(owner)):
        if trial.record.seconds is not None and trial.record.state == "finished":
            by_place.setdefault(trial.arm.place, []).append(trial.record.seconds)
    means = {place: fmean(seconds) for place, seconds in by_place.items()}
    return means, fmean(means.values()) if means else None


def seconds_of(project: Project, wants: Iterable[Want]) -> float | None:
    """Added up, however many run at once. None if none of their probes has run."""
    usual: dict[str, tuple[dict[str, float], float | None]] = {}
    known = []
    for want in wants:
        if want.owner not in usual:
            usual[want.owner] = _usual_seconds(project, want.owner)
        by_place, overall = usual[want.owner]
        if overall is not None:
            known.append(by_place.get(want.arm.place, overall))
    return round(sum(known), 3) if known else None


def _planned_trial(project: Project, want: Want) -> PlannedTrial:
    label = want.arm.label
    if not want.is_known:
        label = dict(project.criteria(project.find(want.owner)).cell_of(want.arm))
    return PlannedTrial(claim=want.owner, arm=label, seed=want.seed)


def forecast(project: Project, order: Order, stage: Stage) -> Plan:
    """Refuses what a real run would refuse before it starts."""
    for run in planned_runs(project, order, stage, stage.ready.values()):
        refusals.check(run.work)
    wants = [*stage.ready.values(), *stage.later.values()]
    notes = ["under stop_early, more seeds follow unless these decide"] if stage.may_look_again else []
    trials = [_planned_trial(project, want) for want in wants]
    return Plan(trials=trials, seconds=seconds_of(project, wants), notes=notes)
