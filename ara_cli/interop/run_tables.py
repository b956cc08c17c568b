"""Tells a table with a run in each row, such as MLflow's or W&B's export, from the log of one run."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from ara_cli.errors import AraError
from ara_cli.interop.found import Options
from ara_cli.model.criteria import is_number
from ara_cli.portable.formats.base import Row
from ara_cli.readers.metrics import STEP_NAMES
from ara_cli.readers.rows import MAX_ROWS, SEED_NAMES, folded, settings

_RUN_NAMES = ("name", "run_name", "mlflow.runname", "run_id", "id")


def is_export(names: Collection[str]) -> bool:
    known = set(map(folded, names))
    return "run_id" in known or {"name", "state"} <= known or {"name", "status"} <= known


def placing_columns(names: Iterable[str], axes: Collection[str], options: Options) -> list[str]:
    """Those named like the seed or an axis."""
    wanted = {*map(folded, axes), *([folded(options.seed_from)] if options.seed_from else SEED_NAMES)}
    return [name for name in names if wanted.intersection(settings({name: 0}))]


def step_column(names: Collection[str]) -> str | None:
    return next((name for name in names if folded(name).rpartition("/")[2] in STEP_NAMES), None)


def run_name(row: Row) -> str:
    fields = settings(row)
    return next((str(fields[name]) for name in _RUN_NAMES if name in fields), "")


def with_short_names(row: Row) -> Row:
    """MLflow's `metrics.acc` is `acc` too, as the script logged it."""
    short = {
        name.removeprefix("metrics."): value for name, value in row.items() if name.startswith("metrics.")
    }
    return short | row


def runs_in(rows: Iterator[Row], columns: Sequence[str], file: str) -> list[list[Row]]:
    """The rows of each seed and arm. A sparse row belongs to the run of the row before."""
    runs: defaultdict[str, list[Row]] = defaultdict(list)
    before: list[Row] = []
    place = None
    for row in rows:
        if any(column in row for column in columns):
            place = repr([row.get(column) for column in columns])
        (before if place is None else runs[place]).append(row)
        if len(runs) > MAX_ROWS:
            raise AraError(f"more than the limit of {MAX_ROWS:,} seeds", file=file)
    first, *others = runs.values()
    return [before + first, *others]


def is_a_curve(rows: Sequence[Row], step: str) -> bool:
    """Two runs of one seed would start their steps again, or end at the same one."""
    steps = [row[step] for row in rows if is_number(row.get(step))]
    return len(set(steps)) > 1 and all(earlier <= later for earlier, later in pairwise(steps))


def is_of_one_run(rows: Iterable[Row], step: str | None) -> bool:
    """Runs that ended at rising steps would pass for a curve, but for their names."""
    names, steps = set(), []
    for row in rows:
        names.add(run_name(row))
        if len(names - {""}) > 1 or step is None:
            return False
        steps.append({step: row.get(step)})
    return step is not None and is_a_curve(steps, step)
