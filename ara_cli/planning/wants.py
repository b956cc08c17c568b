"""The trials that an order asks of one claim, as things stand."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ara_cli.judge import steps
from ara_cli.judge.counting import current_trials
from ara_cli.judge.grid import Grid
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rechecking import candidates
from ara_cli.judge.rules import cells_read, rules_of
from ara_cli.model.arm import Arm, Cell, Matrix, Params, Selection, as_text, is_selected
from ara_cli.model.criteria import Criteria
from ara_cli.model.words import Purpose
from ara_cli.planning.order import Order, Want, trial_key
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.spec.matrix import resolved


def is_judged(project: Project, entry: Entry) -> bool:
    """Whether any claim has checks on its probe. Trials made while none has are never judged."""
    return any(project.spec(member).claim.checks for member in project.family(entry))


def _narrowed(criteria: Criteria, cells: Sequence[Cell], where: Selection) -> list[Cell]:
    chosen = resolved(where, criteria.matrix)
    return [cell for cell in cells if any(is_selected(arm.label, chosen) for arm in criteria.cells[cell])]


def tuning_wants(owner: str, grid: Grid, cell: Cell, purpose: Purpose) -> Iterator[Want]:
    for arm, seed in grid.choices[cell].lacking:
        yield Want(owner, arm, seed, "explore" if purpose == "explore" else "tune")


def _in_cell(
    owner: str, grid: Grid, cell: Cell, seeds: Sequence[int], again: Collection[int], purpose: Purpose
) -> Iterator[Want]:
    """Each of `seeds` that has no result, and each of `again`."""
    choice, criteria = grid.choices[cell], grid.criteria
    yield from tuning_wants(owner, grid, cell, purpose)
    if choice.obstacle:
        return
    attempts = grid.attempts(cell)
    done = {seed for seed in attempts if grid.has_result(cell, seed)}
    if not criteria.checks:
        done |= {seed for seed in attempts if steps.valid_trials(grid, attempts[seed])}
    wanted = [seed for seed in seeds if seed not in done or seed in again]
    if criteria.result and criteria.result.rows:  # one trial gives every seed
        wanted = (criteria.seeds or [0])[:1] if wanted or again or not done else []
    arm = choice.winner or criteria.cells[cell][0]
    for seed in wanted:
        yield Want(owner, arm, seed, purpose, is_known=choice.winner is not None, is_repeat=seed in done)


def _whole_grid(judgement: Judgement) -> Grid:
    """The judge leaves out the arms that only other claims read, but those must not run twice either."""
    sheet = judgement.current.table.sheet
    if len(sheet.cells) == len(judgement.criteria.cells):
        return sheet.grid
    return Grid(judgement.criteria, current_trials(judgement.trials, judgement.case.today))


def _only_carried(grid: Grid, cell: Cell) -> set[int]:
    """The seeds of this arm with no result of their own on today's code."""
    return {
        seed
        for seed, attempts in grid.attempts(cell).items()
        if all(attempt.trial.carried or attempt.result is None for attempt in attempts)
    }


def _counted(project: Project, entry: Entry, order: Order, judgement: Judgement) -> Iterator[Want]:
    owner, criteria = project.owner(entry), judgement.criteria
    purpose: Purpose = "run" if is_judged(project, entry) else "explore"
    if order.kind == "replicate" and not order.is_drawn:
        purpose = "replicate"
    table = judgement.current.table
    if criteria.checks:
        grid, declared, counted = _whole_grid(judgement), table.declared, list(table.seeds)
    else:
        grid, declared, counted = project.survey.usable_grid(owner), criteria.seeds, criteria.seeds
    # A seed that runs in one arm must run in all, or the other claims on this probe would lack it.
    only_its_own = owner is not entry and criteria.checks and order.seeds is None
    cells = cells_read(rules_of(criteria)) if only_its_own else list(criteria.cells)
    seeds = counted if order.seeds is None else order.seeds
    again: Collection[int] = ()
    if entry["id"] in order.again:
        again = set(order.seeds or declared or [0])
    for cell in _narrowed(criteria, cells, order.where):
        if entry["id"] in order.carried:
            again = _only_carried(grid, cell)
        yield from _in_cell(owner["id"], grid, cell, seeds, again, purpose)


def explored_criteria(criteria: Criteria, overrides: Params) -> Criteria:
    """With `--set` applied, and every value of a tuned axis as an arm like any other."""
    matrix: Matrix = {}
    for axis, values in criteria.matrix.items():
        matrix[axis] = {}
        # What only some values set is what tells them apart, so there `--set` changes the default alone.
        pinned = {
            key: value for key, value in overrides.items() if all(key in each for each in values.values())
        }
        for name, settings in values.items():
            is_plain = axis in pinned and list(settings) == [axis]
            matrix[axis][as_text(pinned[axis]) if is_plain else name] = settings | pinned
    return replace(criteria, matrix=matrix, params=criteria.params | overrides, select=None)


def changes_nothing(criteria: Criteria, overrides: Params) -> bool:
    """Such a `--set` makes an ordinary run, or a failure could be had without its counting."""
    declared = {arm.params_key for arm in criteria.arms.all}
    return all(arm.params_key in declared for arm in explored_criteria(criteria, overrides).arms.all)


def _explored(project: Project, entry: Entry, order: Order, judgement: Judgement) -> Iterator[Want]:
    criteria, owner, overrides = judgement.criteria, project.owner(entry), order.overrides[entry["id"]]
    declared = {arm.params_key: arm for arm in criteria.arms.all}
    losers = _losers(judgement, overrides, order.where)
    seeds = order.seeds or judgement.current.table.declared or [0]
    if criteria.result and criteria.result.rows:
        seeds = seeds[:1]
    where = resolved(order.where, criteria.matrix)
    for arm in explored_criteria(criteria, overrides).arms.all:
        if arm.place in losers or not is_selected(arm.label, where):
            continue
        counts = arm.params_key in declared and is_judged(project, entry)
        for seed in seeds:
            yield Want(owner["id"], declared.get(arm.params_key, arm), seed, "run" if counts else "explore")


def _losers(judgement: Judgement, overrides: Params, where: Selection) -> set[str]:
    """Where `select` has chosen, exploring keeps to its choice, unless told otherwise."""
    criteria = judgement.criteria
    if criteria.select is None or criteria.select.axis in (*overrides, *where):
        return set()
    losers: list[Arm] = []
    for cell, choice in judgement.table.sheet.grid.choices.items():
        losers += [arm for arm in criteria.cells[cell] if choice.winner not in (None, arm)]
    return {arm.place for arm in losers}


def _rechecked(project: Project, entry: Entry, order: Order, judgement: Judgement) -> Iterator[Want]:
    owner = project.owner(entry)["id"]
    for arm, originals in candidates(judgement):
        seed = order.picks.get(trial_key(owner, arm))
        if seed is not None and seed in originals:
            yield Want(owner, arm, seed, "recheck", carries_from=originals[seed].version)


def wants_of(project: Project, entry: Entry, order: Order, judgement: Judgement) -> list[Want]:
    if order.kind == "recheck":
        return list(_rechecked(project, entry, order, judgement))
    if entry["id"] in order.overrides:
        return list(_explored(project, entry, order, judgement))
    return list(_counted(project, entry, order, judgement))
