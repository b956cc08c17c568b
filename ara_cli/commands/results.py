"""`ara results`, and `ara_cli.results()`: a row for each trial."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ara_cli.model.arm import as_text
from ara_cli.model.trial import Result
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import as_error
from ara_cli.readers.metrics import paths
from ara_cli.readers.stored import brief
from ara_cli.views.numbers import TrialRow, trial_rows

FIXED = ("claim", "run", "seed", "counted", "purpose", "problem")


class _Parts(NamedTuple):
    fixed: dict[str, Any]
    params: dict[str, Any]
    metrics: dict[str, Any]


def _metrics(result: Result | None) -> dict[str, Any]:
    """Under the paths that a check would use. A log gives its last values, and not its rows."""
    if result is None:
        return {}
    data = brief(result)
    if isinstance(data, dict) and isinstance(data.get("history"), list):
        data = {name: value for name, value in data.items() if name != "history"}
    return {path or "result": value for path, value in paths(data)}


def _parts(claim: str, row: TrialRow) -> _Parts:
    trial, outcome = row.trial, row.outcome
    values = (claim, trial.run.id, outcome.seed, row.counted, trial.run.purpose, outcome.cause)
    # An axis whose values have names is no param, but it is what one groups by.
    named = {axis: name for axis, name in trial.arm.label.items() if axis not in trial.arm.params}
    return _Parts(dict(zip(FIXED, values, strict=True)), named | trial.arm.params, _metrics(outcome.result))


def _flattened(trials: Sequence[_Parts]) -> Iterator[dict[str, Any]]:
    """A name that two things would share gets a prefix in every row, unless a result only echoes a param."""
    params = list(dict.fromkeys(name for trial in trials for name in trial.params))
    taken = {*FIXED, *params}
    clashing = set()
    for trial in trials:
        known = trial.params | trial.fixed
        for name in taken.intersection(trial.metrics):
            if name not in known or as_text(known[name]) != as_text(trial.metrics[name]):
                clashing.add(name)
    for trial in trials:
        row = dict(trial.fixed)
        for name, value in trial.params.items():
            row[f"params.{name}" if name in FIXED else name] = value
        for name, value in trial.metrics.items():
            row.setdefault(f"metrics.{name}" if name in clashing else name, value)
        yield row


def results(start: str, names: Sequence[str], tags: Sequence[str] = ()) -> list[dict[str, Any]]:
    project = settled_project(start)
    if project.problems and not names:  # the rows would lack that claim, and not say so
        raise as_error(project.problems[0])
    entries = project.select(names, tags)
    selected = {entry["id"] for entry in entries}
    trials: list[_Parts] = []
    for entry in entries:
        owner = project.owner(entry)["id"]
        if names or owner == entry["id"] or owner not in selected:  # shared trials come once
            trials += [_parts(entry["id"], row) for row in trial_rows(project.judge(entry))]
    return list(_flattened(trials))
