"""A forest of parameter trees that undoes a program of mirrors and frontings, and each tree's own loss.

The write and read trees are the echo model's embeddings and decoder; the other three are here.
"""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from .echo import WIDTH, Echo
from .gate import small_logits
from .routes import blend, choose
from .rows import Rows

LEAVES = 8
STEPS = 3
KINDS = NOTHING, MIRROR, FRONT = range(3)  # what a step of a program does


class Operator(nn.Module):
    """One learned route, and a trigger that says for which kinds of step it fires."""

    def __init__(self) -> None:
        super().__init__()
        self.route = small_logits(LEAVES, LEAVES)
        self.trigger = small_logits(len(KINDS), 2)

    def forward(self) -> tuple[Tensor, Tensor]:
        """Its route for each kind of step, and its entropy."""
        route, route_entropy = choose(self.route)
        fires, trigger_entropy = choose(self.trigger)
        idle = torch.eye(LEAVES, device=route.device)
        return blend(fires, torch.stack([idle, route])), route_entropy + trigger_entropy


class Forest(nn.Module):
    """A router whose cue is the program. `compose` learns in which order to go through its steps."""

    def __init__(self) -> None:
        super().__init__()
        self.mirror, self.time = Operator(), Operator()
        self.compose = small_logits(STEPS, STEPS)

    def forward(self, rows: Rows, *, compose_only: bool = False) -> tuple[Tensor, Tensor]:
        (mirror, mirror_entropy), (time, time_entropy) = self.mirror(), self.time()
        order, order_entropy = choose(self.compose)
        by_kind = time @ mirror
        kinds = order @ functional.one_hot(rows.cue, len(KINDS)).float()
        steps = blend(kinds, by_kind.detach() if compose_only else by_kind)
        routes = reduce(lambda done, step: step @ done, steps.unbind(dim=1))
        return routes, mirror_entropy + time_entropy + order_entropy


def own_losses(model: Echo, rows: Rows, state_weight: float, entropy_weight: float) -> Tensor:
    """Five losses, each of which reaches one tree only. Under Adam their sum trains the trees apart."""
    forest = model.router
    assert isinstance(forest, Forest)
    tokens = torch.arange(len(model.embeddings), device=rows.target.device)
    write = functional.cross_entropy(model.embeddings @ model.embeddings.T / WIDTH**0.5, tokens)
    read = functional.cross_entropy(model.decoder(model.embeddings.detach()), tokens)

    observed, canonical = model.write(rows.observed).detach(), model.write(rows.target).detach()
    routes, entropy = forest(rows, compose_only=True)
    state = functional.mse_loss(routes @ observed, canonical)

    # On programs of one step at most, an operator has to undo its own kind and leave the others alone.
    simple = (rows.cue != NOTHING).sum(dim=1) <= 1
    kinds, observed, canonical = rows.cue[simple].amax(dim=1), observed[simple], canonical[simple]
    for operator, kind in [(forest.mirror, MIRROR), (forest.time, FRONT)]:
        wanted = torch.where((kinds == kind)[:, None, None], canonical, observed)
        state = state + functional.mse_loss(operator()[0][kinds] @ observed, wanted)
    loss: Tensor = write + read + state_weight * state + entropy_weight * entropy
    return loss
