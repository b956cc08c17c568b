"""The corrected echo of SPR-041: undo the mirror, then read the canonical state with one decoder.

With both weights at zero this is the run on cross-entropy alone.
"""

from pathlib import Path

from .treeheap.flag_task import Router, draw_tasks, train_and_score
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
    # The input may be mirrored; the target is always canonical.
    return train_and_score(
        tasks,
        canonical=tasks[-1].target,
        out=out,
        router=router,
        epochs=epochs,
        rate=rate,
        state_weight=state_weight,
        entropy_weight=entropy_weight,
    )
