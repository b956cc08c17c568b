"""Learning a stack of matrix kernels from mirrored heaps, from several starts.

Training has local minima. The start with the lowest training loss is kept, so no test heap has a say.
"""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .mirror_vectors import DEEP, SEEN, SHALLOW, UNSEEN, WIDTH, error, stack
from .treeheap.heap import level, node_count, subheap
from .treeheap.kernel import draw_heaps, swap_slots
from .treeheap.mirror import mirror
from .treeheap.runtime import start, write_trace
from .treeheap.stacks import draw_stack, tie_slots
from .treeheap.training import train

FITTED = 1e-12  # a training error this small cannot be improved on, so the remaining starts are skipped


class Trained(NamedTuple):
    kernels: Tensor
    losses: list[float]


def run(
    seed: int,
    device: str,
    out: Path,
    starts: int,
    steps: int,
    rate: float,
    layers: int,
    tied: bool,
    teacher_layers: int,
    symmetric: bool,
    mirror_data: bool,
) -> dict[str, float]:
    where = start(seed, device, float64=True)
    training, test, deep = (
        draw_heaps(count, node_count(depth), WIDTH, 3).to(where)
        for count, depth in [(32, SHALLOW), (256, SHALLOW), (8, DEEP)]
    )
    teacher = draw_stack(teacher_layers, WIDTH, symmetric).to(where)

    def examples(heaps: Tensor, nodes: list[int]) -> tuple[Tensor, list[int], Tensor]:
        p_m = mirror(depth=level(heaps.shape[1] - 1))
        order = p_m if mirror_data else sorted(p_m)
        return heaps[:, order], nodes, stack(heaps, teacher)[:, order][:, nodes]

    def student(heaps: Tensor, kernels: Tensor) -> Tensor:
        return stack(heaps, tie_slots(kernels) if tied else kernels)

    def learn() -> Trained:
        """It sees whole heaps, and targets at the root and in its left subheap only."""
        kernels = nn.Parameter(0.1 * torch.randn(layers, 3, WIDTH, WIDTH, dtype=torch.float64).to(where))
        data = [examples(training, SEEN)]
        losses = train(
            [kernels],
            lambda batch: error(student, kernels, batch),
            lambda: data,
            epochs=steps,
            rate=rate,
            anneal=True,
        )
        return Trained(kernels, losses)

    tries = [learn()]
    while len(tries) < starts and tries[-1].losses[-1] > FITTED:
        tries.append(learn())
    learned, losses = min(tries, key=lambda trained: trained.losses[-1])
    write_trace(out, loss=losses)

    scores = {
        "unseen_address_error": error(student, learned, examples(test, UNSEEN)).item(),
        "unseen_depth_error": error(student, learned, examples(deep, subheap(0, DEEP))).item(),
        "training_error": losses[-1],
        "starts_used": len(tries),
    }
    if layers == teacher_layers:
        scores["slot_max_error"] = (learned - swap_slots(teacher)).abs().max().item()
    return scores
