"""Which subheap was mirrored, and how deep? Every node decides for itself whether to swap its children.

Canonical rows follow one order of the tokens, which the model has to learn. Nothing else marks the site.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

from .treeheap.echo import Echo, baseline_scores, exact, fit, state_scores
from .treeheap.gate import NodeGate, TokenGate
from .treeheap.heap import internal_count, level, subheap
from .treeheap.mirror import leaf_mirror
from .treeheap.routes import GatedRoutes, match_routes, route_scores, share
from .treeheap.rows import Rows, shared_rows
from .treeheap.runtime import start, write_trace

VOCABULARY = 64
DEPTH = 4
LEAVES = 2**DEPTH
NODES = range(internal_count(DEPTH))

Site = tuple[int, int]  # the subheap's top, and how many of its levels are swapped
SITES = [(top, levels) for top in NODES for levels in range(1, DEPTH - level(top) + 1)]
HELD_OUT = SITES[1::4]
TRAINED = [(0, 0), *(site for site in SITES if site not in HELD_OUT)]  # no levels: not mirrored at all


class NodeRoutes(nn.Module):
    """Two learned routes between a node's children, gated at each node, and joined into one over leaves."""

    def __init__(self) -> None:
        super().__init__()
        self.local = GatedRoutes(NodeGate(VOCABULARY), leaves=2)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        local, entropy = self.local(rows)
        routes = local.new_ones(len(local), LEAVES, 1, 1)
        for nodes in (2**up for up in reversed(range(DEPTH))):
            size = routes.shape[-1]
            # Axes: row, node, child written, slot in it, child read, leaf in it.
            children = routes.view(-1, nodes, 1, 2, size, size).transpose(3, 4)
            joined = local[:, nodes - 1 : 2 * nodes - 1, :, None, :, None] * children
            routes = joined.reshape(-1, nodes, 2 * size, 2 * size)
        return routes[:, 0], entropy


def draw(count: int, sites: list[Site]) -> tuple[Rows, Tensor]:
    """Rows mirrored at one of the sites each, and for each row the nodes that were swapped."""
    canonical = torch.rand(count, VOCABULARY).topk(LEAVES).indices.sort().values
    chosen = torch.randint(len(sites), (count,))
    orders = torch.tensor([leaf_mirror(DEPTH, *site) for site in sites])
    swapped = torch.tensor([[node in subheap(*site) for node in NODES] for site in sites])
    return Rows(canonical.gather(1, orders[chosen]), canonical, cue=canonical[:, :0]), swapped[chosen]


def run(
    seed: int, device: str, out: Path, epochs: int, state_weight: float, entropy_weight: float
) -> dict[str, float]:
    where = start(seed, device)
    training, test = (draw(count, TRAINED)[0].to(where) for count in (6144, 1024))
    ood, swapped = draw(1024, HELD_OUT)
    ood, swapped = ood.to(where), swapped.to(where)

    router = NodeRoutes()
    model = Echo(VOCABULARY, router)
    losses = fit(model, training, epochs=epochs, state_weight=state_weight, entropy_weight=entropy_weight)

    # One decision for the whole tree, between two routes over all leaves.
    baseline = Echo(VOCABULARY, GatedRoutes(TokenGate(VOCABULARY, LEAVES), LEAVES))
    baseline_losses = fit(baseline, training, epochs=epochs)

    write_trace(out, loss=losses, baseline_loss=baseline_losses)
    _, gates = match_routes(router.local, ood)
    undo = ood.observed.argsort()
    return {
        "test_exact": exact(model, test),
        "ood_exact": exact(model, ood),
        "site_accuracy": share((gates.argmax(dim=-1) == swapped).all(dim=1)),
        **route_scores(router(ood)[0], undo),
        **state_scores(model, model(ood)[0], ood.target),
        **baseline_scores(baseline, baseline_losses, ood),
        "baseline_test_exact": exact(baseline, test),
        "ood_sites_trained": shared_rows(training.observed.argsort(), undo),
    }
