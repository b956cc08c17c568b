"""The mirror law beyond seven scalars: matrix slots, stacked kernels, deep heaps and any subheap."""

from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from .treeheap.heap import internal_count, left, level, node_count, right, subheap
from .treeheap.kernel import convolve, draw_heaps, swap_slots
from .treeheap.mirror import mirror, swapped_nodes
from .treeheap.runtime import start, write_trace
from .treeheap.training import train

WIDTH = 4
LAW_LAYERS, LEARNED_LAYERS = 4, 2
SHALLOW, DEEP = 4, 8
SEEN = [0, *subheap(left(0), SHALLOW - 1)]
UNSEEN = subheap(right(0), SHALLOW - 1)

Model = Callable[[Tensor, Tensor], Tensor]  # heaps, weights


def stack(heaps: Tensor, kernels: Tensor) -> Tensor:
    return reduce(convolve, kernels, heaps)


def flat(heaps: Tensor, matrix: Tensor) -> Tensor:
    """One linear map from all nodes to all internal nodes. It can equal any stack, at one depth."""
    return (heaps.flatten(1) @ matrix).view(len(heaps), -1, WIDTH)


def error(model: Model, weights: Tensor, batch: tuple[Tensor, list[int], Tensor]) -> Tensor:
    """Relative, so that a model that answers 0 scores 1."""
    inputs, nodes, targets = batch
    return mse_loss(model(inputs, weights)[:, nodes], targets) / targets.square().mean()


def law_errors(heaps: Tensor, kernels: Tensor, inside: Tensor) -> Tensor:
    """Mirror each subheap in turn, with `inside` as the kernels within it: the largest error of each."""
    convolved = stack(heaps, kernels)
    errors = []
    for top in range(internal_count(DEEP)):
        p_m, nodes = mirror(DEEP, top), swapped_nodes(DEEP, top)
        state = heaps[:, p_m]
        for outer, inner in zip(kernels, inside, strict=True):
            state, within = convolve(state, outer), convolve(state, inner)
            state[:, nodes] = within[:, nodes]
        errors.append((convolved[:, p_m] - state).abs().max())
    return torch.stack(errors)


def run(
    seed: int,
    device: str,
    out: Path,
    steps: int,
    symmetric: bool,
    flip_kernel: bool,
    mirror_data: bool,
    hold_out: bool,
) -> dict[str, float]:
    where = start(seed, device, float64=True)
    training, test, deep = (
        draw_heaps(count, node_count(depth), WIDTH, 3).to(where)
        for count, depth in [(256, SHALLOW), (256, SHALLOW), (8, DEEP)]
    )
    # Scaled so that a layer keeps the variance of its input.
    drawn = (
        torch.randn(LAW_LAYERS + LEARNED_LAYERS, 3, WIDTH, WIDTH, dtype=torch.float64) / (3 * WIDTH) ** 0.5
    )
    kernels = ((drawn + swap_slots(drawn)) / 2 if symmetric else drawn).to(where)
    lawful, teacher = kernels[:LAW_LAYERS], kernels[LAW_LAYERS:]

    flipped = law_errors(deep, lawful, swap_slots(lawful) if flip_kernel else lawful)
    unflipped = law_errors(deep, lawful, lawful)

    def examples(heaps: Tensor, nodes: list[int]) -> tuple[Tensor, list[int], Tensor]:
        p_m = mirror(depth=level(heaps.shape[1] - 1))
        order = p_m if mirror_data else sorted(p_m)
        return heaps[:, order], nodes, stack(heaps, teacher)[:, order][:, nodes]

    def learn(model: Model, first: Tensor) -> tuple[Tensor, list[float]]:
        """Both models see whole heaps, and targets at the root and in its left subheap only."""
        weights, data = (
            nn.Parameter(first.to(where)),
            [examples(training, SEEN if hold_out else SEEN + UNSEEN)],
        )
        loss_of = partial(error, model, weights)
        return weights, train([weights], loss_of, lambda: data, epochs=steps, rate=0.02, anneal=True)

    learned, losses = learn(stack, 0.1 * torch.randn(teacher.shape, dtype=torch.float64))
    size = node_count(SHALLOW) * WIDTH, internal_count(SHALLOW) * WIDTH
    matrix, flat_losses = learn(flat, torch.zeros(size, dtype=torch.float64))

    write_trace(out, loss=losses, flat_loss=flat_losses)
    return {
        "whole_heap_max_error": flipped[0].item(),
        "subheap_max_error": flipped[1:].max().item(),
        "unflipped_min_error": unflipped.min().item(),
        "unseen_address_error": error(stack, learned, examples(test, UNSEEN)).item(),
        "unseen_depth_error": error(stack, learned, examples(deep, subheap(0, DEEP))).item(),
        "slot_max_error": (learned - swap_slots(teacher)).abs().max().item(),
        "flat_seen_address_error": error(flat, matrix, examples(test, SEEN)).item(),
        "flat_unseen_address_error": error(flat, matrix, examples(test, UNSEEN)).item(),
    }
