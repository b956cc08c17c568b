"""The one training loop."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import torch
from torch import Tensor

from .optimisers import Optimiser, adam

Batch = TypeVar("Batch")


def train(
    parameters: Iterable[Tensor],
    loss_of: Callable[[Batch], Tensor],
    batches: Callable[[], Iterable[Batch]],
    *,
    epochs: int,
    rate: float,
    optimiser: Optimiser = adam,
    anneal: bool = False,
) -> list[float]:
    """Return each epoch's mean loss. `anneal` lowers the rate along a line towards zero."""
    learned = [parameter for parameter in parameters if parameter.requires_grad]
    update = optimiser(learned)
    losses = []
    for epoch in range(epochs):
        epoch_rate = rate * (1 - epoch / epochs) if anneal else rate
        for batch in batches():
            loss = loss_of(batch)
            gradients = torch.autograd.grad(loss, learned)
            with torch.no_grad():
                update(gradients, epoch_rate)
            losses.append(loss.detach())
    return torch.stack(losses).view(epochs, -1).mean(dim=1).tolist()
