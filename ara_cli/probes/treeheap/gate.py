"""Gates: each turns rows into logits over routes."""

import torch
from torch import Tensor, nn

from .rows import Rows

SPREAD = 0.03
GATE_WIDTH = 8


def small_logits(*shape: int, spread: float = SPREAD) -> nn.Parameter:
    """Nearly uniform choices, with just enough noise to tell them apart."""
    return nn.Parameter(spread * torch.randn(shape))


class FlagGate(nn.Module):
    """Chooses by the cue alone, from a table."""

    def __init__(self, flags: int = 2, routes: int = 2) -> None:
        super().__init__()
        self.logits = small_logits(flags, routes)

    def forward(self, rows: Rows) -> Tensor:
        return self.logits.index_select(0, rows.cue)


class TokenGate(nn.Module):
    """Reads the whole row, and the cue as further tokens.

    It has embeddings of its own: the model's grow under the state loss, and would saturate it.
    """

    def __init__(self, vocabulary: int, tokens: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Embedding(vocabulary, GATE_WIDTH),
            nn.Flatten(),
            nn.Linear(tokens * GATE_WIDTH, 64),
            nn.ReLU(),
            nn.Linear(64, 2),
        )

    def forward(self, rows: Rows) -> Tensor:
        logits: Tensor = self.layers(torch.cat([rows.observed, rows.cue], dim=1))
        return logits


class NodeGate(nn.Module):
    """One kernel for all internal nodes, which reads the mean leaf of a node's left and right subheaps."""

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(vocabulary, GATE_WIDTH)
        self.kernel = nn.Linear(2 * GATE_WIDTH, 2)

    def forward(self, rows: Rows) -> Tensor:
        """(row, internal node, route)"""
        means = self.embeddings(rows.observed)
        levels: list[Tensor] = []
        while means.shape[1] > 1:
            siblings = means.view(len(means), -1, 2, GATE_WIDTH)
            levels.insert(0, siblings.flatten(2))
            means = siblings.mean(dim=2)
        logits: Tensor = self.kernel(torch.cat(levels, dim=1))
        return logits
