"""Which subheap was mirrored, in rows that sorting cannot restore?

A canonical row is a walk round a ring of tokens, in steps of a few sizes. It laps the ring several times, so
no ranking of the tokens gives its order. The sites are those of `echo_subheap`.
"""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from .echo_subheap import DEPTH, HELD_OUT, LEAVES, NODES, TRAINED, VOCABULARY, NodeRoutes, Site
from .treeheap.choices import require_choice
from .treeheap.echo import Echo, fit
from .treeheap.flat import FlatEcho
from .treeheap.gate import small_logits
from .treeheap.heap import subheap
from .treeheap.mirror import leaf_mirror
from .treeheap.routes import choose, route_scores, share
from .treeheap.rows import Rows, shared_rows
from .treeheap.runtime import start, write_trace
from .treeheap.scores import echo_scores
from .treeheap.swaps import leaf_routes

STEPS = torch.tensor([7, 12, 26])
GATE_WIDTH = 16

Router = Literal["joints", "means", "sort", "flat"]


class JointRoutes(nn.Module):
    """One gate for all nodes, from the leaves up: which child's last token fits before the other's first?"""

    def __init__(self) -> None:
        super().__init__()
        self.before, self.after = (small_logits(VOCABULARY, GATE_WIDTH, spread=0.3) for _ in range(2))

    def swaps(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """(row, internal node), and the gate's mean entropy."""
        last, first = (nn.functional.embedding(tokens, table) for table in (self.before, self.after))
        levels: list[Tensor] = []
        while last.shape[1] > 1:
            as_given = (last[:, 0::2] * first[:, 1::2]).sum(dim=-1)
            swapped = (last[:, 1::2] * first[:, 0::2]).sum(dim=-1)
            levels.insert(0, torch.stack([as_given, swapped], dim=-1))
            swap = (swapped - as_given).sigmoid()[..., None]
            first, last = first[:, 0::2].lerp(first[:, 1::2], swap), last[:, 1::2].lerp(last[:, 0::2], swap)
        shares, entropy = choose(torch.cat(levels, dim=1))
        return shares[..., 1], entropy

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        swaps, entropy = self.swaps(rows.observed)
        return leaf_routes(swaps), entropy


class SoftSort(nn.Module):
    """No heap: each token has a learned rank, and slot j reads the leaf whose rank is nearest the j-th."""

    def __init__(self) -> None:
        super().__init__()
        self.ranks = small_logits(VOCABULARY)
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor]:
        ranks = self.ranks[rows.observed]
        distances = (ranks.sort().values[:, :, None] - ranks[:, None]).abs()
        return choose(-self.log_sharpness.exp() * distances)


ROUTERS = {"joints": JointRoutes, "means": NodeRoutes, "sort": SoftSort}


def draw_walks(count: int) -> Tensor:
    """Walks in which no subheap's halves would also fit the other way round, so that one answer is right."""
    walks = torch.empty(0, LEAVES, dtype=torch.long)
    while len(walks) < count:
        steps = STEPS[torch.randint(len(STEPS), (count, LEAVES))]
        drawn = (torch.randint(VOCABULARY, (count, 1)) + steps.cumsum(dim=1)) % VOCABULARY
        sizes = [2**height for height in range(1, DEPTH + 1)]
        steps_back = torch.cat([drawn[:, ::size] - drawn[:, size - 1 :: size] for size in sizes], dim=1)
        ambiguous = torch.isin(steps_back % VOCABULARY, STEPS).any(dim=1)
        walks = torch.cat([walks, drawn[~ambiguous]])
    return walks[:count]


def draw(count: int, sites: list[Site], ranked: bool) -> tuple[Rows, Tensor]:
    """Rows mirrored at one site each, and the nodes that were swapped. The cue is the mirror, for scoring."""
    if ranked:
        canonical = torch.rand(count, VOCABULARY).topk(LEAVES).indices.sort().values
    else:
        canonical = draw_walks(count)
    chosen = torch.randint(len(sites), (count,))
    orders = torch.tensor([leaf_mirror(DEPTH, *site) for site in sites])[chosen]
    swapped = torch.tensor([[node in subheap(*site) for node in NODES] for site in sites])[chosen]
    return Rows(canonical.gather(1, orders), canonical, cue=orders), swapped


def run(
    seed: int,
    device: str,
    out: Path,
    router: Router,
    ranked: bool,
    epochs: int,
    rate: float,
    state_weight: float,
    entropy_weight: float,
) -> dict[str, float]:
    require_choice("router", router, Router)
    where = start(seed, device)
    training, test = (draw(count, TRAINED, ranked)[0].to(where) for count in (6144, 1024))
    ood, swapped = draw(1024, HELD_OUT, ranked)
    ood, swapped = ood.to(where), swapped.to(where)

    model = FlatEcho(VOCABULARY, LEAVES) if router == "flat" else Echo(VOCABULARY, ROUTERS[router]())
    losses = fit(
        model, training, epochs=epochs, rate=rate, state_weight=state_weight, entropy_weight=entropy_weight
    )
    write_trace(out, loss=losses)
    scores = {
        **echo_scores(model, test, ood, ood.target),
        "ood_sites_trained": shared_rows(training.cue, ood.cue),
    }
    if isinstance(model.router, JointRoutes):
        swaps, _ = model.router.swaps(ood.observed)
        scores["site_accuracy"] = share(((swaps > 0.5) == swapped).all(dim=1))
        scores |= route_scores(leaf_routes(swaps), ood.cue)  # a mirror is its own inverse
    return scores
