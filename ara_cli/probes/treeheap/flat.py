"""The echo with no gate and no routes: the cheapest way to the right tokens."""

import torch
from torch import Tensor

from .echo import WIDTH, Echo
from .fold import network
from .rows import Rows

HIDDEN = 256


class FlatEcho(Echo):
    """One network writes the state from all leaves, and from the first `cues` tokens of the cue."""

    def __init__(self, vocabulary: int, leaves: int, cues: int = 0, padding: int | None = None) -> None:
        super().__init__(vocabulary, network((leaves + cues) * WIDTH, HIDDEN, leaves * WIDTH), padding)
        self.cues = cues

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        cue = rows.cue.view(len(rows.cue), -1)[:, : self.cues]
        inputs = self.write(torch.cat([rows.observed, cue], dim=1))
        return self.router(inputs.flatten(1)).view(len(inputs), -1, WIDTH), inputs.new_zeros(())
