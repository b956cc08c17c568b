"""An arm: one combination of a probe's matrix values. A probe with no matrix has one arm."""

import itertools
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ara_cli.model.masks import identities, identity

Params = dict[str, Any]
Label = dict[str, str]  # the name of a value, for each axis
Matrix = dict[str, dict[str, Params]]  # for each axis and the name of each value, the params that it sets
Selection = dict[str, list[str]]  # the names of some values, for some axes
Cell = tuple[tuple[str, str], ...]  # what checks name: a label, without the axis that `select` tunes


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def canonical(value: Any) -> str:
    """Equal only for equal JSON. To Python, 1 equals True and 1.0; to a script it may not."""
    return json.dumps(value, sort_keys=True)


@dataclass(frozen=True, eq=False)
class Arm:
    label: Label = field(default_factory=dict)
    settings: Params = field(default_factory=dict)  # the params that its axes set
    params: Params = field(default_factory=dict)  # all of them, filled in

    @cached_property
    def place(self) -> str:
        """Its place in the matrix, which a change of the probe's other params leaves as it is."""
        return canonical([identities(self.label), identities(self.settings)])

    @cached_property
    def params_key(self) -> str:
        return canonical(identities(self.params))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arm) and (self.place, self.params_key) == (other.place, other.params_key)

    def __hash__(self) -> int:
        return hash((self.place, self.params_key))

    def __str__(self) -> str:
        return label_text(self.label)

    def on(self, params: Params) -> "Arm":
        """The same place in the matrix, with other params beneath it."""
        return Arm(self.label, self.settings, params | self.settings)

    def agrees_on_settings(self, other: "Arm") -> bool:
        for name in self.settings | other.settings:
            if identity(self.params.get(name)) != identity(other.params.get(name)):
                return False
        return True


def label_text(label: Mapping[str, str]) -> str:
    return ", ".join(f"{axis}={name}" for axis, name in label.items())


def is_selected(label: Label, selection: Selection) -> bool:
    return all(label.get(axis) in names for axis, names in selection.items())


def arms_of(matrix: Matrix, exclude: Sequence[Selection], params: Params) -> list[Arm]:
    arms = []
    for names in itertools.product(*matrix.values()):
        label = dict(zip(matrix, names, strict=True))
        if any(is_selected(label, left_out) for left_out in exclude):
            continue
        settings: Params = {}
        for axis, name in label.items():
            settings |= matrix[axis][name]
        arms.append(Arm(label, settings, params | settings))
    return arms


class Arms:
    """The arms of one matrix. It tells which of them the arm of an earlier trial stands for."""

    def __init__(self, arms: Iterable[Arm]) -> None:
        self.all = list(arms)
        self._by_params = {arm.params_key: arm for arm in self.all}
        self._by_place = {arm.place: arm for arm in self.all}
        self._matched: dict[Arm, Arm | None] = {}

    def match(self, recorded: Arm) -> Arm | None:
        if recorded not in self._matched:
            self._matched[recorded] = self._find(recorded)
        return self._matched[recorded]

    def _find(self, recorded: Arm) -> Arm | None:
        # A trial is known by its filled-in params, so turning a param into an axis loses nothing.
        if recorded.params_key in self._by_params:
            return self._by_params[recorded.params_key]
        # Failing that, it is an earlier version of the arm that has its place, or its settings.
        if recorded.place in self._by_place:
            return self._by_place[recorded.place]
        for arm in self.all:
            if arm.agrees_on_settings(recorded):
                return arm
        return None
