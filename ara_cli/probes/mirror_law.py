"""The mirror law for a stack of matrix kernels, on every subheap of a deep heap. Nothing is trained."""

from .mirror_vectors import DEEP, LAW_LAYERS, WIDTH, law_errors
from .treeheap.heap import node_count
from .treeheap.kernel import draw_heaps, swap_slots
from .treeheap.runtime import start
from .treeheap.stacks import draw_stack


def run(seed: int, device: str, symmetric: bool, flip_kernel: bool) -> dict[str, float]:
    where = start(seed, device, float64=True)
    heaps = draw_heaps(8, node_count(DEEP), WIDTH, 3).to(where)
    kernels = draw_stack(LAW_LAYERS, WIDTH, symmetric).to(where)
    errors = law_errors(heaps, kernels, swap_slots(kernels) if flip_kernel else kernels)
    return {
        "whole_heap_error": errors[0].item(),
        "largest_error": errors.max().item(),
        "smallest_error": errors.min().item(),
    }
