"""A comparison: one of the things that a check asks, as it must hold for each combination of axes left."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from ara_cli.model.arm import Cell, Label, is_selected, label_text
from ara_cli.model.criteria import Check, Criteria


@dataclass(eq=False)
class Comparison:
    """In each seed: the mean over `cells`, less the mean over `against` if there are any."""

    check: Check
    label: Label  # the axes that are left
    against_label: Label  # where the other side differs
    cells: list[Cell] = field(default_factory=list)
    against: list[Cell] = field(default_factory=list)

    def __str__(self) -> str:
        parts = [label_text(self.label)]
        if self.against_label:
            parts.append(f"versus {label_text(self.against_label)}")
        if self.check.across:
            parts.append(f"across {', '.join(self.check.across)}")
        return " ".join(filter(None, parts))

    @property
    def all_cells(self) -> list[Cell]:
        return self.cells + self.against


def _rivals(check: Check, label: Label, criteria: Criteria) -> Iterator[Label]:
    """What to change in this label to get each arm that it is compared with."""
    if check.along:
        names = [
            name for name in criteria.matrix[check.along] if name in check.where.get(check.along, [name])
        ]
        for name in reversed(names[: names.index(label[check.along])]):
            if tuple((label | {check.along: name}).items()) in criteria.cells:
                yield {check.along: name}
                return
    # With no `where` on those axes, the baselines are not set against each other.
    elif check.where.keys() & check.versus.keys() or not is_selected(label, check.versus):
        for combination in itertools.product(*check.versus.values()):
            yield dict(zip(check.versus, combination, strict=True))


def comparisons_of(check: Check, criteria: Criteria) -> list[Comparison]:
    found: dict[tuple[Cell, Cell], Comparison] = {}

    def comparison_for(label: Label, rival: Label) -> Comparison:
        left = {axis: name for axis, name in label.items() if axis not in check.across}
        return found.setdefault((tuple(left.items()), tuple(rival.items())), Comparison(check, left, rival))

    for cell in criteria.cells:
        label = dict(cell)
        if not is_selected(label, check.where):
            continue
        if not check.compares:
            comparison_for(label, {}).cells.append(cell)
            continue
        for rival in _rivals(check, label, criteria):
            other = tuple((label | rival).items())
            if other != cell and other in criteria.cells:
                comparison = comparison_for(label, rival)
                comparison.cells.append(cell)
                comparison.against.append(other)
    return list(found.values())
