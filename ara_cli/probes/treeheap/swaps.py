"""Where leaves go when internal nodes swap their children.

`swaps` is (row, internal node): the chance, or the fact, that each node swaps. A leaf's address has a bit
for each level, 1 for "right", and a swap flips that level's bit in every leaf below it.
"""

import torch
from torch import Tensor

from .heap import level


def ancestors(depth: int) -> Tensor:
    """(leaf, level): the internal nodes above each leaf, from the root down."""
    numbers = torch.arange(2**depth, 2 ** (depth + 1))  # counted from 1, a node's parent is its half
    return (numbers[:, None] >> torch.arange(depth, 0, -1)) - 1


def address_bits(depth: int) -> Tensor:
    """(leaf, level)"""
    return (torch.arange(2**depth)[:, None] >> torch.arange(depth - 1, -1, -1) & 1).float()


def moved_bits(swaps: Tensor) -> Tensor:
    """(row, leaf, level): the chance that each bit of a leaf's address is 1 after the swaps."""
    depth = level(swaps.shape[1])
    bits = address_bits(depth).to(swaps.device)
    return bits + (1 - 2 * bits) * swaps[:, ancestors(depth)]


def leaf_routes(swaps: Tensor) -> Tensor:
    """(row, slot, leaf): the chance that each leaf arrives at each slot."""
    routes = swaps.new_ones(len(swaps), 1, swaps.shape[1] + 1)
    for right in moved_bits(swaps).unbind(dim=-1):
        sides = torch.stack([1 - right, right], dim=1)
        routes = (routes[:, :, None] * sides[:, None]).flatten(1, 2)
    return routes
