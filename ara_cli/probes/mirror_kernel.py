"""The mirror law `P_m K_theta(H) = K_{P_lr theta}(P_m H)` on seven nodes, after SPR-040."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from .treeheap.heap import internal_count, node_count
from .treeheap.kernel import convolve, draw_heaps, scalar_kernel, swap_slots, windows
from .treeheap.mirror import mirror
from .treeheap.optimisers import gradient_descent
from .treeheap.runtime import start, write_trace
from .treeheap.training import train

DEPTH = 2
RATE = 0.04


def run(
    seed: int,
    device: str,
    out: Path,
    theta: list[float],
    teacher: list[float],
    steps: int,
    flip_kernel: bool,
    mirror_data: bool,
) -> dict[str, object]:
    where = start(seed, device, float64=True)
    training, test, ood = (
        draw_heaps(count, node_count(DEPTH), 1, spread).to(where)
        for count, spread in [(512, 3), (256, 3), (256, 10)]
    )
    kernel, taught = map(scalar_kernel, torch.tensor([theta, teacher], dtype=torch.float64, device=where))
    flipped = swap_slots(kernel) if flip_kernel else kernel
    p_m = mirror(DEPTH)

    # Proof A: nothing is trained; both sides of the law are computed.
    def law_errors(heaps: Tensor, other: Tensor) -> Tensor:
        """For each heap, the largest node error when `other` is used on the mirrored side."""
        return (convolve(heaps, kernel)[:, p_m] - convolve(heaps[:, p_m], other)).abs().amax(dim=(1, 2))

    # Proof B: a kernel that sees only mirrored heaps should arrive at the swapped slots.
    def examples(heaps: Tensor) -> tuple[Tensor, Tensor]:
        order = p_m if mirror_data else sorted(p_m)
        targets = convolve(heaps, taught)[:, order][:, : internal_count(DEPTH)]
        return windows(heaps[:, order]).flatten(0, 1), targets.flatten()

    learned = torch.randn(3, dtype=torch.float64).to(where).requires_grad_()

    def loss_of(batch: tuple[Tensor, Tensor]) -> Tensor:
        inputs, targets = batch
        return mse_loss(inputs.mv(learned), targets)

    full_batch = [examples(training)]
    losses = train(
        [learned], loss_of, lambda: full_batch, epochs=steps, rate=RATE, optimiser=gradient_descent
    )
    write_trace(out, loss=losses)

    slot_errors = (learned - swap_slots(taught).flatten()).abs()
    return {
        "flipped_test_max_error": law_errors(test, flipped).max().item(),
        "flipped_ood_max_error": law_errors(ood, flipped).max().item(),
        "unflipped_mean_error": law_errors(test, kernel).mean().item(),
        "learned_test_mse": loss_of(examples(test)).item(),
        "learned_ood_mse": loss_of(examples(ood)).item(),
        "learned_theta": learned.tolist(),
        "theta_l2_error": torch.linalg.vector_norm(slot_errors).item(),
        "left_slot_error": slot_errors[1].item(),
        "right_slot_error": slot_errors[2].item(),
    }
