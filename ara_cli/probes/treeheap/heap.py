"""Addresses in a complete binary heap, numbered level by level from 0 at the root.

A heap of depth d has d levels of internal nodes above 2**d leaves.
"""


def left(node: int) -> int:
    return 2 * node + 1


def right(node: int) -> int:
    return 2 * node + 2


def level(node: int) -> int:
    return (node + 1).bit_length() - 1


def node_count(depth: int) -> int:
    return (2 << depth) - 1


def internal_count(depth: int) -> int:
    return (1 << depth) - 1


def subheap(top: int, levels: int) -> list[int]:
    """The first `levels` levels of the subheap at `top`, in address order."""
    return [(top + 1) * 2**down - 1 + across for down in range(levels) for across in range(2**down)]
