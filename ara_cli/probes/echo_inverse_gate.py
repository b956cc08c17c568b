"""The corrected echo of SPR-041: undo the mirror, then read the canonical state with one decoder.

With both weights at zero this is the run on cross-entropy alone.
"""

from pathlib import Path

from .treeheap.flag_echo import train_and_score
from .treeheap.rows import flagged_rows
from .treeheap.runtime import start
from .treeheap.shift import VOCABULARY, draw_splits, shared_pairs


def run(
    seed: int,
    device: str,
    out: Path,
    epochs: int,
    held_out: int,
    state_weight: float,
    entropy_weight: float,
    freeze_gate: bool,
    mirror_share: float,
) -> dict[str, float]:
    where = start(seed, device)
    # The input may be mirrored; the target is always canonical.
    training, test, ood = (flagged_rows(tokens, mirror_share).to(where) for tokens in draw_splits(held_out))
    scores = train_and_score(
        training,
        test,
        ood,
        canonical=ood.target,
        out=out,
        vocabulary=VOCABULARY,
        epochs=epochs,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
        freeze_gate=freeze_gate,
    )
    return {**scores, "ood_pairs_trained": shared_pairs(training, ood)}
