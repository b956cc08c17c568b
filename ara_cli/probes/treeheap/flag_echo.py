"""The published echo protocol: a flag-gated model, and beside it a baseline with one route and no gate."""

from pathlib import Path

from torch import Tensor

from .echo import Echo, baseline_scores, exact, fit, state_scores
from .gate import FlagGate
from .routes import GatedRoutes, OneRoute, flag_scores
from .rows import Rows
from .runtime import write_trace


def train_and_score(
    training: Rows,
    test: Rows,
    ood: Rows,
    canonical: Tensor,
    out: Path,
    *,
    vocabulary: int,
    epochs: int,
    state_weight: float,
    entropy_weight: float,
    freeze_gate: bool = False,
    batch: int = 256,
    padding: int | None = None,
) -> dict[str, float]:
    """`canonical` holds the OOD rows in canonical order, which the state is measured against."""
    leaves = canonical.shape[1]
    router = GatedRoutes(FlagGate().requires_grad_(not freeze_gate), leaves)
    model = Echo(vocabulary, router, padding=padding)
    losses = fit(
        model, training, epochs=epochs, batch=batch, state_weight=state_weight, entropy_weight=entropy_weight
    )

    # Cross-entropy alone: under the state loss this model diverges, and would fail for the wrong reason.
    baseline = Echo(vocabulary, OneRoute(leaves), padding=padding)
    baseline_losses = fit(baseline, training, epochs=epochs, batch=batch)

    write_trace(out, loss=losses, baseline_loss=baseline_losses)
    return {
        "test_exact": exact(model, test),
        "ood_exact": exact(model, ood),
        **flag_scores(router, ood),
        **state_scores(model, model(ood)[0], canonical),
        **baseline_scores(baseline, baseline_losses, ood),
    }
