"""Measures that several experiments report."""

import torch
from torch import Tensor, nn

from .echo import Echo, exact, state_scores
from .routes import share
from .rows import Rows


def auc(scores: Tensor, labels: Tensor) -> float:
    """The chance that a true case scores above a false one. A tie counts half."""
    true, false = scores[labels].cpu(), scores[~labels].cpu().sort().values
    beaten = torch.searchsorted(false, true) + torch.searchsorted(false, true, right=True)
    return int(beaten.sum()) / (2 * len(true) * len(false))


def parameter_count(model: nn.Module) -> int:
    return sum(parameter.numel() for parameter in model.parameters())


@torch.no_grad()
def echo_scores(model: Echo, test: Rows, ood: Rows, canonical: Tensor) -> dict[str, float]:
    """`canonical` holds the OOD rows in canonical order, which the state is measured against."""
    state, tokens = model.scored(model(test)[0], test.target)
    return {
        "test_exact": exact(model, test),
        "ood_exact": exact(model, ood),
        "token_accuracy": share(model.decoder(state).argmax(dim=-1) == tokens),
        **state_scores(model, model(ood)[0], canonical),
    }
