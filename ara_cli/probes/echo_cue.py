"""The echo with no flag, on the rows of `echo_trigger`: a gate reads the cue, or a flat network does."""

from pathlib import Path

from .echo_trigger import CONTEXTS, TOKENS, cued_rows
from .treeheap.echo import Echo, fit
from .treeheap.flat import FlatEcho
from .treeheap.gate import TokenGate
from .treeheap.routes import GatedRoutes, match_routes, share
from .treeheap.runtime import start, write_trace
from .treeheap.scores import echo_scores
from .treeheap.shift import LEAVES, draw_splits, shared_pairs


def run(
    seed: int,
    device: str,
    out: Path,
    flat: bool,
    marker: bool,
    context: bool,
    context_matters: bool,
    held_out: int,
    epochs: int,
    rate: float,
    state_weight: float,
    entropy_weight: float,
) -> dict[str, float]:
    where = start(seed, device)
    training, test, ood = (
        cued_rows(words, context_matters, marker=marker, context=context).to(where)
        for words in draw_splits(held_out)
    )
    model: Echo
    if flat:
        model = FlatEcho(TOKENS + CONTEXTS, LEAVES, cues=1)
    else:
        # Routes that start unlike each other give the gate a signal from the first step.
        model = Echo(TOKENS, GatedRoutes(TokenGate(TOKENS + CONTEXTS, LEAVES + 1), LEAVES, spread=1.0))
    losses = fit(
        model, training, epochs=epochs, rate=rate, state_weight=state_weight, entropy_weight=entropy_weight
    )
    write_trace(out, loss=losses)

    scores = {
        **echo_scores(model, test, ood, ood.target),
        "ood_pairs_trained": shared_pairs(training, ood),
    }
    if isinstance(model.router, GatedRoutes):
        routes, gates = match_routes(model.router, ood)
        mirrored = (ood.observed != ood.target).any(dim=1)
        scores |= {**routes, "gate_accuracy": share(gates.argmax(dim=-1) == mirrored)}
    return scores
