"""Stacks of matrix kernels: (layer, slot, width, width)."""

import torch
from torch import Tensor

from .kernel import swap_slots


def tie_slots(kernels: Tensor) -> Tensor:
    """The nearest kernels that cannot tell left from right."""
    return (kernels + swap_slots(kernels)) / 2


def draw_stack(layers: int, width: int, symmetric: bool) -> Tensor:
    """Scaled so that a layer keeps the variance of its input."""
    kernels: Tensor = torch.randn(layers, 3, width, width, dtype=torch.float64) / (3 * width) ** 0.5
    return tie_slots(kernels) if symmetric else kernels
