"""The echo with no flag: the gate has to work out from tokens and context whether a row is mirrored.

Each row holds one marker token. In canonical order it stands in the left half after an even context token,
and in the right half after an odd one. Neither the marker nor the context alone tells the direction.
"""

from pathlib import Path

import torch
from torch import Tensor

from .treeheap.echo import Echo, exact, fit, state_scores
from .treeheap.gate import TokenGate
from .treeheap.routes import GatedRoutes, match_routes, share
from .treeheap.rows import Rows, flagged_rows
from .treeheap.runtime import start, write_trace
from .treeheap.shift import LEAVES, VOCABULARY, draw_splits, shared_pairs

MARKERS = CONTEXTS = 8
TOKENS = VOCABULARY + MARKERS


def cued_rows(words: Tensor, context_matters: bool, *, marker: bool = True, context: bool = True) -> Rows:
    """Without `marker` none is put in; without `context` the gate is shown an unrelated one."""
    count = len(words)
    true_context, unrelated = torch.randint(CONTEXTS, (2, count, 1))
    half = true_context % 2 if context_matters else 0
    slot = 2 * half + torch.randint(2, (count, 1))
    marked = words.scatter(1, slot, VOCABULARY + torch.randint(MARKERS, (count, 1)))
    rows = flagged_rows(marked if marker else words)
    return rows._replace(cue=TOKENS + (true_context if context else unrelated))


def run(
    seed: int,
    device: str,
    out: Path,
    epochs: int,
    state_weight: float,
    entropy_weight: float,
    route_spread: float,
    context_matters: bool,
) -> dict[str, float]:
    where = start(seed, device)
    splits = draw_splits(held_out=16)

    def arm(**cues: bool) -> tuple[dict[str, float], list[float]]:
        training, test, ood = (cued_rows(words, context_matters, **cues).to(where) for words in splits)
        router = GatedRoutes(TokenGate(TOKENS + CONTEXTS, LEAVES + 1), LEAVES, route_spread)
        model = Echo(TOKENS, router)
        losses = fit(
            model,
            training,
            epochs=epochs,
            rate=0.005,
            state_weight=state_weight,
            entropy_weight=entropy_weight,
        )
        routes, gates = match_routes(router, ood)
        mirrored = (ood.observed != ood.target).any(dim=1)
        return {
            "test_exact": exact(model, test),
            "ood_exact": exact(model, ood),
            "gate_accuracy": share(gates.argmax(dim=-1) == mirrored),
            **routes,
            **state_scores(model, model(ood)[0], ood.target),
            "ood_pairs_trained": shared_pairs(training, ood),
        }, losses

    scores, losses = arm()
    # Each half of the cue is removed in turn, and a new model gets the same chance to find a leak.
    no_context, no_context_losses = arm(context=False)
    no_marker, no_marker_losses = arm(marker=False)

    write_trace(out, loss=losses, no_context_loss=no_context_losses, no_marker_loss=no_marker_losses)
    return {
        **scores,
        "no_context_gate_accuracy": no_context["gate_accuracy"],
        "no_marker_gate_accuracy": no_marker["gate_accuracy"],
    }
