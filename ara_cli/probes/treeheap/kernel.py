"""The local root/left/right convolution.

Heaps are (batch, node, width). A kernel is (3, width, width): one matrix for each of the slots root, left
and right. The scalar kernel is the case of width 1.
"""

import torch
from torch import Tensor


def scalar_kernel(theta: Tensor) -> Tensor:
    return theta.view(3, 1, 1)


def swap_slots(kernel: Tensor) -> Tensor:
    """P_lr, for one kernel or a stack of them."""
    return kernel[..., [0, 2, 1], :, :]


def windows(heaps: Tensor) -> Tensor:
    """Each internal node beside its two children: (batch, internal node, 3 * width)."""
    return torch.cat([heaps[:, : heaps.shape[1] // 2], heaps[:, 1::2], heaps[:, 2::2]], dim=-1)


def convolve(heaps: Tensor, kernel: Tensor) -> Tensor:
    """K(H): internal nodes mix their window; leaves pass through."""
    internal = windows(heaps) @ kernel.flatten(0, 1)
    return torch.cat([internal, heaps[:, internal.shape[1] :]], dim=1)


def draw_heaps(count: int, nodes: int, width: int, spread: float) -> Tensor:
    return torch.empty(count, nodes, width, dtype=torch.float64).uniform_(-spread, spread)
