"""The table of a claim's arms."""

from collections.abc import Sequence
from dataclasses import dataclass

from ara_cli.errors import AraError
from ara_cli.model.arm import Label
from ara_cli.report import leads, numbers, standing
from ara_cli.report.digits import Digits, suited_to
from ara_cli.report.grid import Cell, Grid
from ara_cli.report.numbers import Measured, Series
from ara_cli.report.words import Direction, Table
from ara_cli.views.wording import axis_value

Place = tuple[str, ...]  # the names of some axes' values


@dataclass(frozen=True)
class MetricCells:
    metric: str
    cells: dict[tuple[Place, Place], Series]  # by row and column
    digits: Digits
    best: Direction | None  # None where nothing is compared
    bold: list[Label]


@dataclass(frozen=True)
class ArmTable:
    row_axes: list[str]
    col_axes: list[str]
    rows: list[Place]
    cols: list[Place]
    metrics: list[MetricCells]
    seeds: str
    note: str
    warning: str
    undirected: list[str]  # metrics with no bold, because nothing says whether more is better

    def columns(self) -> list[tuple[str, Place, MetricCells]]:
        """Each with its heading."""
        found = []
        for col in self.cols:
            for each in self.metrics:
                parts = [axis_value(axis, name) for axis, name in zip(self.col_axes, col, strict=True)]
                if len(self.metrics) > 1 or not parts:
                    parts.append(each.metric)
                found.append((", ".join(parts), col, each))
        return found


def _place(label: Label, axes: Sequence[str]) -> Place:
    return tuple(label[axis] for axis in axes)


def _places(series: Sequence[Series], axes: Sequence[str], measured: Measured) -> list[Place]:
    """In the order of the matrix."""
    order = [{name: index for index, name in enumerate(measured.axes[axis])} for axis in axes]
    places = {_place(each.label, axes) for each in series}
    return sorted(places, key=lambda place: [ranks[name] for ranks, name in zip(order, place, strict=True)])


def _compared_axes(measured: Measured) -> set[str]:
    return {axis for check in measured.criteria.checks for axis in check.versus}


def _layout(measured: Measured, wanted: Table, series: Sequence[Series]) -> tuple[list[str], list[str]]:
    """Every axis that varies gets a place, so that nothing is averaged unasked."""
    rows = numbers.axis_names(wanted.rows, measured, "--rows")
    cols = numbers.axis_names(wanted.cols, measured, "--cols")
    for axis in rows + cols:
        if axis not in series[0].label or (axis in rows and axis in cols):
            raise AraError(f"'{axis}' is named twice", "give it to one of --rows, --cols and --across")
    left = [axis for axis in numbers.varying_axes([each.label for each in series]) if axis not in rows + cols]
    if left and not cols and len(rows + left) > 1 and len(wanted.numbers.metrics) == 1:
        narrow = [axis for axis in left if len(measured.axes[axis]) <= 8]
        cols = narrow[-1:]
    compared = _compared_axes(measured)  # they come last, so that rivals stand next to each other
    return rows + sorted((axis for axis in left if axis not in cols), key=compared.__contains__), cols


def _rival_axes(measured: Measured, rows: list[str], cols: list[str]) -> list[str]:
    """Values compete along the axes that the checks compare; failing that, down each column."""
    if compared := _compared_axes(measured):
        return [axis for axis in rows + cols if axis in compared]
    # What a check averages over, such as datasets, does not compete.
    averaged = {axis for check in measured.criteria.checks for axis in check.across}
    return [axis for axis in rows or cols if axis not in averaged]


def _leaders(
    measured: Measured, series: Sequence[Series], rival_axes: Sequence[str], best: Direction
) -> list[Label]:
    groups: dict[Place, list[Series]] = {}
    for each in series:
        others = [axis for axis in each.label if axis not in rival_axes]
        groups.setdefault(_place(each.label, others), []).append(each)
    found = (leads.leader(rivals, best, measured.criteria) for rivals in groups.values())
    return [leader.label for leader in found if leader]


def _digits(series: Sequence[Series], wanted: Table) -> Digits:
    if wanted.numbers.digits is not None:
        return Digits(wanted.numbers.digits)
    figures = [each.mean_and_sd for each in series if each.values]
    ceiling = 100 if wanted.numbers.percent else 1
    return suited_to([mean for mean, _ in figures], [sd or 0 for _, sd in figures], ceiling)


def _note(
    measured: Measured, wanted: Table, metrics: Sequence[MetricCells], placed: list[str], rivals: list[str]
) -> str:
    shown = [series for each in metrics for series in each.cells.values()]
    subject = ", ".join(each.metric for each in metrics)
    if wanted.numbers.percent:
        subject += " in %"
    subject = ", ".join([subject, *numbers.scope(measured, wanted.numbers, shown, placed)])
    seeds = measured.seeds_in_words(shown)
    if not seeds:
        return f"{subject}."
    if any(series.varies for series in shown):
        note = f"{subject}: mean ± standard deviation over {seeds}."
    else:
        note = f"{subject}: from {seeds}."
    directions = {each.best for each in metrics if each.bold}
    if directions:
        best = str(directions.pop()) if len(directions) == 1 else "best"
        note += (
            f" Bold: the {best}, where it leads every other {' and '.join(rivals)} (paired t-test, p < 0.05)."
        )
    return note


def arm_table(measured: Measured, wanted: Table) -> ArmTable:
    read = {
        metric: numbers.plain_numbers(measured, metric, wanted.numbers) for metric in wanted.numbers.metrics
    }
    first = next(iter(read.values()))
    rows, cols = _layout(measured, wanted, first)
    rivals = _rival_axes(measured, rows, cols)
    compares = bool(rivals) and wanted.best != "none" and leads.may_lead(measured)
    metrics = []
    for metric, series in read.items():
        best = (wanted.best or leads.direction(measured, metric)) if compares else None
        cells = {(_place(each.label, rows), _place(each.label, cols)): each for each in series}
        bold = _leaders(measured, series, rivals, best) if best else []
        metrics.append(MetricCells(metric, cells, _digits(series, wanted), best, bold))
    return ArmTable(
        row_axes=rows,
        col_axes=cols,
        rows=_places(first, rows, measured),
        cols=_places(first, cols, measured),
        metrics=metrics,
        seeds=measured.seeds_in_words(series for found in read.values() for series in found),
        note=_note(measured, wanted, metrics, rows + cols, rivals),
        warning=", ".join(standing.caveats(measured.claim)),
        undirected=[each.metric for each in metrics if compares and not each.best],
    )


def _cell(series: Series | None, metric: MetricCells, with_sd: bool) -> Cell:
    if series is None:
        return Cell("–")
    if series.gap:
        return Cell(series.gap)
    mean, sd = series.mean_and_sd
    spread = metric.digits.text(sd) if with_sd and sd is not None else ""
    return Cell(metric.digits.text(mean), spread, bold=series.label in metric.bold, is_number=True)


def as_grid(table: ArmTable) -> Grid:
    columns = table.columns()
    varies = {each.metric: any(series.varies for series in each.cells.values()) for each in table.metrics}
    rows = []
    for row in table.rows:
        cells = [_cell(each.cells.get((row, col)), each, varies[each.metric]) for _, col, each in columns]
        rows.append([*map(Cell, row), *cells])
    headers = [*table.row_axes, *(heading for heading, _, _ in columns)]
    return Grid(headers, rows, len(table.row_axes), table.note, table.warning)
