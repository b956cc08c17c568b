"""A distribution shift on four leaves: some (token, slot) pairs occur only out of distribution."""

import torch
from torch import Tensor

from .rows import Rows

VOCABULARY = 64
LEAVES = 4


def draw_tokens(count: int, held_out: int, *, ood: bool = False) -> Tensor:
    """Rows without any held-out pair or, with `ood`, of nothing else.

    `held_out` tokens are kept from both outer slots, and as many others from both inner slots. A mirror
    maps each of these sets to itself, so a row's tokens say nothing of its direction.
    """
    banned = torch.zeros(LEAVES, VOCABULARY, dtype=torch.bool)
    banned[[0, 3], :held_out] = True
    banned[[1, 2], held_out : 2 * held_out] = True
    allowed = banned if ood and held_out else ~banned
    return torch.multinomial(allowed.float(), count, replacement=True).T.contiguous()


def shared_pairs(training: Rows, ood: Rows) -> int:
    """How many (token, slot) pairs of the OOD rows were trained on, as an input or as a target."""

    def pairs(rows: Rows) -> set[tuple[int, int]]:
        slots = torch.cat([rows.observed, rows.target]).T
        return {(token, slot) for slot, tokens in enumerate(slots) for token in tokens.unique().tolist()}

    # Tokens that an experiment adds to the vocabulary take no part in the shift.
    return sum(token < VOCABULARY for token, _ in pairs(training) & pairs(ood))


def draw_splits(held_out: int) -> tuple[Tensor, Tensor, Tensor]:
    """Canonical training, test and OOD rows, at the published sizes."""
    return draw_tokens(6144, held_out), draw_tokens(1024, held_out), draw_tokens(1024, held_out, ood=True)
