"""The design that SPR-041 withdrew: a flag picks a way to read, and nothing is brought back to canonical."""

from pathlib import Path

from .treeheap.flag_echo import train_and_score
from .treeheap.rows import Rows, flagged_rows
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
    # The corrected task with its sides exchanged: the input is canonical, and the target may be mirrored.
    tasks = (flagged_rows(tokens, mirror_share).to(where) for tokens in draw_splits(held_out))
    training, test, ood = (Rows(observed=rows.target, target=rows.observed, cue=rows.cue) for rows in tasks)
    scores = train_and_score(
        training,
        test,
        ood,
        canonical=ood.observed,
        out=out,
        vocabulary=VOCABULARY,
        epochs=epochs,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
        freeze_gate=freeze_gate,
    )
    return {**scores, "ood_pairs_trained": shared_pairs(training, ood)}
