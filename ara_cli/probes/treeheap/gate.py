"""Gates: each turns rows into logits over routes."""

import torch
from torch import Tensor, nn

from .rows import Rows


def small_logits(*shape: int) -> nn.Parameter:
    """Nearly uniform choices, with just enough noise to tell them apart."""
    return nn.Parameter(0.03 * torch.randn(shape))


class FlagGate(nn.Module):
    """Chooses by the cue alone, from a table."""

    def __init__(self, flags: int = 2, routes: int = 2) -> None:
        super().__init__()
        self.logits = small_logits(flags, routes)

    def forward(self, rows: Rows) -> Tensor:
        return self.logits.index_select(0, rows.cue)
