"""The design that SPR-041 withdrew: a flag picks a way to read, and nothing is brought back to canonical."""

from pathlib import Path

from .treeheap.flag_task import Router, draw_tasks, train_and_score
from .treeheap.rows import Rows
from .treeheap.runtime import start


def run(
    seed: int,
    device: str,
    out: Path,
    router: Router,
    epochs: int,
    rate: float,
    state_weight: float,
    entropy_weight: float,
    held_out: int,
    mirror_share: float,
    telltale: bool,
) -> dict[str, float]:
    where = start(seed, device)
    tasks = [rows.to(where) for rows in draw_tasks(held_out, mirror_share, telltale)]
    # The corrected task with its sides exchanged: the input is canonical, and the target may be mirrored.
    return train_and_score(
        [Rows(observed=rows.target, target=rows.observed, cue=rows.cue) for rows in tasks],
        canonical=tasks[-1].target,
        out=out,
        router=router,
        epochs=epochs,
        rate=rate,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
    )
