"""Soft routes: `route[j, i]` is the share of slot j that is read from leaf i.

A router is a module that maps rows to their routes, (row, slot, leaf), and the entropy of its choices.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .gate import SPREAD, small_logits
from .rows import Rows


def choose(logits: Tensor) -> tuple[Tensor, Tensor]:
    """The softmax of the logits, and its mean entropy."""
    log_shares = logits.log_softmax(dim=-1)
    shares = log_shares.exp()
    return shares, -(shares * log_shares).sum(dim=-1).mean()


def blend(shares: Tensor, routes: Tensor) -> Tensor:
    """The routes' weighted mean, for each set of shares."""
    return torch.unflatten(shares @ routes.flatten(1), -1, routes.shape[1:])


class GatedRoutes(nn.Module):
    """Two learned routes, blended for each row by a gate."""

    def __init__(self, gate: nn.Module, leaves: int, spread: float = SPREAD) -> None:
        super().__init__()
        self.gate = gate
        self.logits = small_logits(2, leaves, leaves, spread=spread)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        gates, gate_entropy = choose(self.gate(rows))
        routes, route_entropy = choose(self.logits)
        return blend(gates, routes), gate_entropy + route_entropy


class OneRoute(nn.Module):
    """The baseline without an inverse: one learned route for every row, and no gate."""

    def __init__(self, leaves: int) -> None:
        super().__init__()
        self.logits = small_logits(leaves, leaves)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        route, entropy = choose(self.logits)
        return route.expand(len(rows.observed), -1, -1), entropy


def route_scores(routes: Tensor, wanted: Tensor | Sequence[int]) -> dict[str, float]:
    """How many slots read mostly from the leaf that they should, and the mean share read from it."""
    leaves = torch.as_tensor(wanted, device=routes.device)
    return {
        "route_argmax_ok": share(routes.argmax(dim=-1) == leaves),
        "route_confidence": routes.gather(-1, leaves[..., None]).mean().item(),
    }


def share(hits: Tensor) -> float:
    """Counted in integers, so that all hits give exactly 1 on every device."""
    return int(hits.sum()) / hits.numel()


@torch.no_grad()
def match_routes(router: GatedRoutes, rows: Rows) -> tuple[dict[str, float], Tensor]:
    """Score the routes as identity and mirror, and give each row's gate in that order.

    Either route may have learned the mirror. The routes alone decide which did, so the gate can be wrong.
    """
    routes = router.logits.softmax(dim=-1)
    identity = torch.arange(routes.shape[-1])
    wanted = torch.stack([identity, identity.flip(0)])
    order = max([0, 1], [1, 0], key=lambda order: route_scores(routes[order], wanted)["route_confidence"])
    return route_scores(routes[order], wanted), router.gate(rows).softmax(dim=-1)[..., order]


def flag_scores(router: GatedRoutes, rows: Rows) -> dict[str, float]:
    """The routes' scores, and the share that each flag gives to its own route."""
    scores, gates = match_routes(router, rows)
    return {
        **scores,
        "identity_gate": gates[rows.cue == 0, 0].mean().item(),
        "mirror_gate": gates[rows.cue == 1, 1].mean().item(),
    }
