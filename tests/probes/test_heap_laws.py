"""Addresses, the mirror and the kernel."""

import pytest
import torch

from ara_cli.probes.treeheap.heap import internal_count, left, level, node_count, right, subheap
from ara_cli.probes.treeheap.kernel import convolve, scalar_kernel, swap_slots
from ara_cli.probes.treeheap.mirror import leaf_mirror, mirror

DEPTH = 4
SITES = [(top, levels) for top in range(internal_count(DEPTH)) for levels in range(DEPTH - level(top) + 1)]


def test_the_published_seven_node_example():
    heap = torch.arange(1.0, 8.0).view(1, 7, 1)
    kernel = scalar_kernel(torch.tensor([0.5, 1.25, -0.75]))
    assert mirror(2) == [0, 2, 1, 6, 5, 4, 3]
    assert convolve(heap, kernel).flatten().tolist() == [0.75, 2.25, 3.75, 4, 5, 6, 7]
    assert swap_slots(kernel).flatten().tolist() == [0.5, -0.75, 1.25]


@pytest.mark.parametrize("depth", range(7))
def test_the_whole_mirror_reverses_every_level(depth):
    levels = [[node for node in range(node_count(depth)) if level(node) == at] for at in range(depth + 1)]
    assert mirror(depth) == [node for nodes in levels for node in reversed(nodes)]


def test_every_partial_mirror_is_its_own_inverse_and_keeps_families_together():
    for top, levels in SITES:
        source = mirror(DEPTH, top, levels)
        assert [source[node] for node in source] == list(range(node_count(DEPTH)))
        for node in range(internal_count(DEPTH)):
            assert {source[left(node)], source[right(node)]} == {left(source[node]), right(source[node])}


def test_a_partial_mirror_moves_only_its_own_levels_and_subheap():
    assert subheap(2, 3) == [2, 5, 6, 11, 12, 13, 14]
    assert leaf_mirror(3, top=0, levels=0) == [0, 1, 2, 3, 4, 5, 6, 7]
    assert leaf_mirror(3, top=0, levels=2) == [6, 7, 4, 5, 2, 3, 0, 1]
    assert leaf_mirror(3, top=2, levels=1) == [0, 1, 2, 3, 6, 7, 4, 5]
    assert leaf_mirror(3, top=1) == [3, 2, 1, 0, 4, 5, 6, 7]


def test_matrix_slots_follow_the_definition_node_by_node():
    heaps, kernel = torch.randn(2, node_count(3), 5), torch.randn(3, 5, 5)
    expected = heaps.clone()
    for node in range(internal_count(3)):
        window = node, left(node), right(node)
        expected[:, node] = sum(heaps[:, at] @ slot for at, slot in zip(window, kernel, strict=True))
    torch.testing.assert_close(convolve(heaps, kernel), expected)


@pytest.mark.parametrize(("depth", "width"), [(1, 1), (3, 2), (6, 4)])
def test_the_mirror_law_needs_the_swapped_kernel(depth, width):
    heaps, kernel, p_m = torch.randn(4, node_count(depth), width), torch.randn(3, width, width), mirror(depth)
    expected = convolve(heaps, kernel)[:, p_m]
    torch.testing.assert_close(convolve(heaps[:, p_m], swap_slots(kernel)), expected)
    assert not torch.allclose(convolve(heaps[:, p_m], kernel), expected, atol=1e-3)
