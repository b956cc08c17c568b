"""Encoders of words. Each gives a memory, (sentence, slot, width), and says which slots are in use."""

import torch
from torch import Tensor, nn

from .fold import Fold, network
from .heap import level
from .parallel import WORDS
from .swaps import moved_bits

WIDTH = 64


class FoldEncoder(nn.Module):
    """The memory holds every node. A leaf knows the address that the swaps above it have moved it to."""

    def __init__(self, hidden: int, gated: bool) -> None:
        super().__init__()
        self.fold = Fold(WIDTH, hidden, gated)
        self.address = nn.Parameter(0.3 * torch.randn(level(WORDS), WIDTH))
        self.swapping = True

    def forward(self, words: Tensor, filled: Tensor) -> tuple[Tensor, Tensor]:
        folded = self.fold(words, filled, swapping=self.swapping)
        leaves = words + (2 * moved_bits(folded.swaps) - 1) @ self.address
        return torch.cat([folded.states, leaves], dim=1), torch.cat([folded.joins, filled], dim=1)


class BagEncoder(nn.Module):
    """Each word by itself, with no position."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.network = network(WIDTH, hidden, WIDTH)

    def forward(self, words: Tensor, filled: Tensor) -> tuple[Tensor, Tensor]:
        return words + self.network(words), filled


class TransformerEncoder(nn.Module):
    """One layer with four heads, over learned positions."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.3 * torch.randn(WORDS, WIDTH))
        self.layer = nn.TransformerEncoderLayer(
            WIDTH, 4, hidden, dropout=0, batch_first=True, norm_first=True
        )

    def forward(self, words: Tensor, filled: Tensor) -> tuple[Tensor, Tensor]:
        return self.layer(words + self.positions, src_key_padding_mask=~filled), filled
