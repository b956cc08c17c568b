"""The echo model: write tokens to leaves, bring the leaves to a state, read it with one decoder."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .routes import share
from .rows import Rows
from .training import train

WIDTH = 32


class Echo(nn.Module):
    """`router` says which leaves each slot of the state reads. `padding` is a token that is never scored."""

    def __init__(self, vocabulary: int, router: nn.Module, padding: int | None = None) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(vocabulary, WIDTH))
        self.router = router
        self.decoder = nn.Linear(WIDTH, vocabulary)
        self.padding = padding

    def write(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.embeddings)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """The state, (row, slot, width), and the entropy of the choices that led to it."""
        routes, entropy = self.router(rows)
        return routes.bmm(self.write(rows.observed)), entropy

    def scored(self, state: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """One list of all the slots that count, and their tokens."""
        if self.padding is None:
            return state.flatten(0, 1), tokens.flatten()
        real = tokens != self.padding
        return state[real], tokens[real]


def echo_loss(model: Echo, rows: Rows, state_weight: float = 0.0, entropy_weight: float = 0.0) -> Tensor:
    state, entropy = model(rows)
    state, target = model.scored(state, rows.target)
    loss = functional.cross_entropy(model.decoder(state), target)
    if state_weight:
        loss = loss.add(functional.mse_loss(state, model.write(target).detach()), alpha=state_weight)
    if entropy_weight:
        loss = loss.add(entropy, alpha=entropy_weight)
    return loss


def fit(
    model: Echo,
    rows: Rows,
    loss: Callable[..., Tensor] = echo_loss,
    *,
    epochs: int,
    batch: int = 256,
    rate: float = 0.02,
    anneal: bool = False,
    **weights: float,
) -> list[float]:
    """Train where the rows are, by default with the published batch size and Adam rate."""
    model.to(rows.target.device)
    loss_of = partial(loss, model, **weights)
    batches = partial(rows.batches, batch)
    return train(model.parameters(), loss_of, batches, epochs=epochs, rate=rate, anneal=anneal)


@torch.no_grad()
def hits(model: Echo, rows: Rows) -> Tensor:
    """Which slots are decoded to their target; padding is never a miss."""
    correct: Tensor = model.decoder(model(rows)[0]).argmax(dim=-1) == rows.target
    return correct if model.padding is None else correct | (rows.target == model.padding)


def exact(model: Echo, rows: Rows) -> float:
    """The share of rows without one wrong token."""
    return share(hits(model, rows).all(dim=1))


@torch.no_grad()
def state_scores(model: Echo, state: Tensor, canonical: Tensor) -> dict[str, float]:
    """How far a state is from the embeddings of the canonical tokens.

    Training changes the embeddings' scale, so the error is also given as a share of their variance.
    """
    state, tokens = model.scored(state, canonical)
    wanted = model.write(tokens)
    error = functional.mse_loss(state, wanted).item()
    variance = wanted.var(dim=0).mean().item()
    return {"state_mse": error, "embedding_variance": variance, "state_error_relative": error / variance}


def baseline_scores(baseline: Echo, losses: list[float], ood: Rows) -> dict[str, float]:
    return {"baseline_ood_exact": exact(baseline, ood), "baseline_loss_drop": losses[0] - losses[-1]}
