"""Rows of tokens on the leaves of a heap: what a model is shown, and what it should give back."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from .heap import level
from .mirror import leaf_mirror


class Rows(NamedTuple):
    observed: Tensor  # (row, leaf) the model's input
    target: Tensor  # (row, leaf) what the decoder should say
    cue: Tensor  # (row, ...) whatever else the model is told, such as the mirror flag

    def to(self, device: torch.device) -> "Rows":
        return Rows(*(column.to(device) for column in self))

    def batches(self, size: int) -> Iterator["Rows"]:
        """One shuffled epoch."""
        order = torch.randperm(len(self.target)).to(self.target.device)
        return map(Rows, *(torch.split(column.index_select(0, order), size) for column in self))


def mirror_some(canonical: Tensor, flags: Tensor) -> Tensor:
    """Mirror the rows whose flag is 1."""
    mirrored = canonical[:, leaf_mirror(depth=level(canonical.shape[1]))]
    return torch.where(flags.bool()[:, None], mirrored, canonical)


def flagged_rows(canonical: Tensor, mirror_share: float = 0.5) -> Rows:
    """The echo task: a coin mirrors each row, the cue says how it fell, and the target stays canonical."""
    flags = (torch.rand(len(canonical)) < mirror_share).long()
    return Rows(mirror_some(canonical, flags), canonical, flags)


def shared_rows(first: Tensor, second: Tensor) -> int:
    """How many distinct rows occur in both."""
    return len(set(map(tuple, first.tolist())) & set(map(tuple, second.tolist())))
