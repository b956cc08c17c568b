"""Criteria: all that decides how results are judged. A spec states them, and records keep them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from ara_cli.model.arm import Arm, Arms, Cell, Matrix, Params, Selection, arms_of
from ara_cli.model.words import Over, Role

DEFAULT_RESULT = "{out}/summary.json"


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str = ""
    metric: str
    minus: str | None = None
    where: Selection = field(default_factory=dict)
    versus: Selection = field(default_factory=dict)
    along: str | None = None
    across: list[str] = field(default_factory=list)
    ratio: bool = False  # `versus` and `along` divide, and do not subtract
    min: float | None = None
    max: float | None = None
    above: float | None = None
    below: float | None = None
    equals: Any = None
    tolerance: float = 0
    reference: Any = None
    over: Over = "each"
    confident: bool = True  # a pooled check rests on confidence bounds, and not on the plain statistic
    nonfinite: Literal["invalid", "fail"] = "invalid"
    role: Role = "outcome"

    @property
    def measure(self) -> str:
        return f"{self.metric} - {self.minus}" if self.minus else self.metric

    @property
    def title(self) -> str:
        return self.name or self.measure

    @property
    def is_pooled(self) -> bool:
        return self.over != "each"

    @property
    def has_confidence(self) -> bool:
        return self.confident and self.over in ("mean", "median")

    @property
    def compares(self) -> bool:
        return bool(self.versus or self.along)

    @property
    def low(self) -> float | None:
        return self.min if self.above is None else self.above

    @property
    def high(self) -> float | None:
        return self.max if self.below is None else self.below


@dataclass(frozen=True, kw_only=True)
class Select:
    axis: str
    metric: str
    best: Literal["highest", "lowest"]
    seeds: list[int]  # for tuning only: they are never judged


@dataclass(frozen=True, kw_only=True)
class ResultSource:
    """Where a trial's result is, and when it has one."""

    path: str = DEFAULT_RESULT  # a file, a pattern of file names, or "stdout"
    pattern: str | None = None  # a regular expression over what the probe printed, in place of `path`
    rows: str | None = None
    exit_codes: tuple[int, ...] = (0,)


@dataclass(frozen=True, kw_only=True)
class Criteria:
    checks: list[Check]
    min_pass_rate: float = 1.0
    seeds: list[int] = field(default_factory=list)
    stop_early: bool = False
    matrix: Matrix = field(default_factory=dict)
    exclude: list[Selection] = field(default_factory=list)
    select: Select | None = None
    result: ResultSource | None = None  # None without a probe, and in format 1: the stored result is judged
    params: Params = field(default_factory=dict, compare=False)  # beneath the matrix; not a criterion

    @cached_property
    def arms(self) -> Arms:
        return Arms(arms_of(self.matrix, self.exclude, self.params))

    def cell_of(self, arm: Arm) -> Cell:
        tuned = self.select.axis if self.select else None
        return tuple((axis, name) for axis, name in arm.label.items() if axis != tuned)

    @cached_property
    def cells(self) -> dict[Cell, list[Arm]]:
        """With the arms that may fill each: one, or the candidates of `select`."""
        cells: dict[Cell, list[Arm]] = {}
        for arm in self.arms.all:
            cells.setdefault(self.cell_of(arm), []).append(arm)
        return cells
