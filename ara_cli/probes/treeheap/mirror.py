"""The mirror as a permutation of addresses: `heap[permutation]` is the mirrored heap."""

from .heap import internal_count, left, level, node_count, right, subheap


def swapped_nodes(depth: int, top: int = 0, levels: int | None = None) -> list[int]:
    """The nodes whose children change places: `levels` levels from `top`, or all that are below it."""
    return subheap(top, depth - level(top) if levels is None else levels)


def mirror(depth: int, top: int = 0, levels: int | None = None) -> list[int]:
    """P_m for the subheap at `top`; by default for the whole heap."""
    swapped = set(swapped_nodes(depth, top, levels))
    source = [0] * node_count(depth)
    for node in range(internal_count(depth)):
        children = left(source[node]), right(source[node])
        source[left(node)], source[right(node)] = children[::-1] if node in swapped else children
    return source


def leaf_mirror(depth: int, top: int = 0, levels: int | None = None) -> list[int]:
    """The same mirror, on the leaves alone, numbered from 0."""
    first = internal_count(depth)
    return [node - first for node in mirror(depth, top, levels)[first:]]
