"""The gated fold: one kernel sums up two children in their parent, after one gate has ordered them."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

RELUCTANCE = 2.0  # a new gate swaps one time in eight: most words keep their order


class Folded(NamedTuple):
    """Each is (row, internal node, ...), in address order."""

    states: Tensor
    logits: Tensor  # of a swap
    swaps: Tensor  # its chance, which is 0 where there is nothing to swap
    joins: Tensor  # whether both children hold a word


def network(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Fold(nn.Module):
    """Without `gated`, no node ever swaps."""

    def __init__(self, width: int, hidden: int, gated: bool = True) -> None:
        super().__init__()
        self.kernel = network(2 * width, hidden, width)
        self.gate = network(2 * width, width, 1) if gated else None

    def forward(self, leaves: Tensor, filled: Tensor, *, swapping: bool = True) -> Folded:
        """Words fill the leaves from the left. A node with no right child passes its left one on."""
        states = leaves
        levels: list[Folded] = []
        while states.shape[1] > 1:
            left, right = states[:, 0::2], states[:, 1::2]
            joins, filled = filled[:, 1::2], filled[:, 0::2]
            as_given = torch.cat([left, right], dim=-1)
            if self.gate is not None and swapping:
                logits = self.gate(as_given).squeeze(-1) - RELUCTANCE
            else:
                logits = as_given.new_full(joins.shape, -torch.inf)
            swaps = logits.sigmoid() * joins
            ordered = as_given.lerp(torch.cat([right, left], dim=-1), swaps[..., None])
            joined = functional.layer_norm(left + right + self.kernel(ordered), left.shape[-1:])
            states = torch.where(joins[..., None], joined, left)
            levels.insert(0, Folded(states, logits, swaps, joins))
        return Folded(*(torch.cat(parts, dim=1) for parts in zip(*levels, strict=True)))
