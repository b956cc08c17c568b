"""The published echo protocol: rows of four tokens, a flag that tells of the mirror, and a router."""

from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from .choices import require_choice
from .echo import Echo, fit
from .gate import FlagGate, TokenGate
from .routes import GatedRoutes, OneRoute, flag_scores
from .rows import Rows, mirror_some
from .runtime import write_trace
from .scores import echo_scores
from .shift import LEAVES, VOCABULARY, draw_splits, shared_pairs

Router = Literal["flag", "frozen", "tokens", "single"]


class BlindGate(TokenGate):
    """Reads the row, and never the flag."""

    def forward(self, rows: Rows) -> Tensor:
        return super().forward(rows._replace(cue=rows.observed[:, :0]))


def draw_tasks(held_out: int, mirror_share: float, telltale: bool) -> list[Rows]:
    """Training, test and OOD rows. `telltale` writes the flag into each row, as one of two more tokens."""
    tasks = []
    for canonical in draw_splits(held_out):
        flags = (torch.rand(len(canonical)) < mirror_share).long()
        if telltale:
            canonical[:, 0] = VOCABULARY + flags
        tasks.append(Rows(mirror_some(canonical, flags), canonical, flags))
    return tasks


def build_router(router: Router, vocabulary: int) -> nn.Module:
    require_choice("router", router, Router)
    if router == "single":
        return OneRoute(LEAVES)
    if router == "tokens":
        # Routes that start unlike each other give a gate with no flag a signal to learn from.
        return GatedRoutes(BlindGate(vocabulary, LEAVES), LEAVES, spread=1.0)
    return GatedRoutes(FlagGate().requires_grad_(router != "frozen"), LEAVES)


def train_and_score(
    tasks: list[Rows],
    canonical: Tensor,
    out: Path,
    *,
    router: Router,
    epochs: int,
    rate: float,
    state_weight: float,
    entropy_weight: float,
) -> dict[str, float]:
    training, test, ood = tasks
    vocabulary = max(VOCABULARY, int(training.target.max()) + 1)
    model = Echo(vocabulary, build_router(router, vocabulary))
    losses = fit(
        model, training, epochs=epochs, rate=rate, state_weight=state_weight, entropy_weight=entropy_weight
    )
    write_trace(out, loss=losses)
    scores = {
        **echo_scores(model, test, ood, canonical),
        "ood_pairs_trained": shared_pairs(training, ood),
    }
    if isinstance(model.router, GatedRoutes):
        scores |= flag_scores(model.router, ood)
    return scores
