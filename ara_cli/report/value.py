"""One number of a claim, to stand in a sentence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ara_cli.errors import AraError
from ara_cli.model.arm import Label, is_selected
from ara_cli.model.criteria import is_number
from ara_cli.report import numbers, standing
from ara_cli.report.digits import Digits
from ara_cli.report.grid import Cell
from ara_cli.report.numbers import Measured, Series
from ara_cli.report.words import Value
from ara_cli.views import wording
from ara_cli.views.view import CheckView


class Quoted(NamedTuple):
    cell: Cell
    unit: str = ""
    seeds: str = ""  # those that it is from
    names_seeds: bool = False
    warning: str = ""  # why it does not stand


class _Figure(NamedTuple):
    series: Series
    value: Any
    sd: float | None
    bounds: Sequence[float | None]  # that rounding must not move it onto


def _require_one(labels: Sequence[Label], claim: str, option: str) -> None:
    if axes := numbers.varying_axes(labels):
        hint = "add  " + " ".join(f"{option} {axis}={labels[0].get(axis)}" for axis in axes)
        raise AraError(f"{claim} has a value for each {' and '.join(axes)}", hint)


def _one_arm(measured: Measured, wanted: Value) -> Series:
    claim, metric = measured.claim["id"], wanted.numbers.metrics[0]
    found = numbers.chosen(measured, metric, wanted.numbers)
    _require_one([each.label for each in found], claim, "--where")
    if not wanted.versus:
        return found[0]
    others = numbers.chosen(
        measured, metric, wanted.numbers, numbers.selection(wanted.versus, measured, "--versus")
    )
    if len(others) > 1:
        raise AraError("--versus takes one value of an axis")
    return numbers.difference(found[0], others[0])


def _of_metric(measured: Measured, wanted: Value) -> _Figure:
    series = _one_arm(measured, wanted)
    bounds = []
    for check in measured.claim["checks"]:
        if wanted.numbers.metrics[0] in (check["name"], check["metric"]):
            bounds += [check["min"], check["max"]]
    return _Figure(series, *series.mean_and_sd, list(dict.fromkeys(bounds)))


def _of_check(checks: list[CheckView], measured: Measured, wanted: Value) -> _Figure:
    """Its own statistic: a margin, an average over an axis, a median."""
    claim, name = measured.claim["id"], checks[0]["name"]
    if wanted.numbers.across:
        raise AraError(f"--across takes a metric, and '{name}' is a check", f"name  {checks[0]['metric']}")
    where = numbers.selection(wanted.numbers.where, measured)
    versus = numbers.selection(wanted.versus, measured, "--versus")
    found = [
        each for each in checks if is_selected(each["arm"], where) and is_selected(each["against"], versus)
    ]
    if not found:
        known = wording.listing([each["comparison"] for each in checks], 3)
        raise AraError(f"the check '{name}' of {claim} makes no such comparison", f"it has  {known}")
    _require_one([each["arm"] for each in found], claim, "--where")
    _require_one([each["against"] for each in found], claim, "--versus")
    check = found[0]
    values = {entry["seed"]: entry["value"] for entry in check["values"] if not entry["problem"]}
    series = Series(check["arm"], values)
    if len(values) < len(check["values"]):  # a mean of the other seeds would hide it
        series = Series(check["arm"], gap="no value")
    elif check["value"] is None:
        series = Series(check["arm"], gap=numbers.NO_RESULT)
    sd = None if standing.statistic(check) else check["sd"]
    return _Figure(series, check["value"], sd, [check["min"], check["max"]])


def _cell(figure: _Figure, wanted: Value) -> Cell:
    series, value, sd, bounds = figure
    if series.gap:
        return Cell(series.gap)
    if sd is None and not is_number(value) and any(each != value for each in series.values.values()):
        return Cell("differs by seed")
    if wanted.numbers.percent or wanted.numbers.digits is not None:
        numbers.require_numbers(series)
    if wanted.numbers.percent:
        value, sd = value * 100.0, sd and sd * 100
        bounds = [100, *(bound * 100 for bound in bounds if bound is not None)]
    if wanted.numbers.digits is None:
        text, spread = wording.against(value, *bounds), wording.number(sd, 2)
    else:
        digits = Digits(wanted.numbers.digits)
        text, spread = digits.text(value), "" if sd is None else digits.text(sd)
    return Cell(text, spread if wanted.sd else "", is_number=is_number(value))


def quoted(measured: Measured, wanted: Value) -> Quoted:
    claim, metric = measured.claim, wanted.numbers.metrics[0]
    if metric == "status":
        return Quoted(Cell(standing.standing(claim)))
    # A check with no name of its own goes by its metric, and that word must still mean the metric.
    checks = [check for check in claim["checks"] if check["name"] == metric != check["metric"]]
    figure = _of_check(checks, measured, wanted) if checks else _of_metric(measured, wanted)
    cell = _cell(figure, wanted)
    used = set(figure.series.values)
    names_seeds = wanted.seeds
    if names_seeds is None:
        names_seeds = used != set(measured.criteria.seeds)
    return Quoted(
        cell,
        unit="%" if wanted.numbers.percent and cell.is_number else "",
        seeds=measured.seeds_in_words([figure.series]),
        names_seeds=names_seeds and bool(used),
        warning=", ".join(standing.caveats(claim)),
    )
