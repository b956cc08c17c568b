"""Lays out the dependency graph: each claim stands to the right of all that it rests on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from statistics import median_low
from typing import NamedTuple

from ara_cli.model.graph import reachable, reverse
from ara_cli.report.console import cells
from ara_cli.report.standing import standing
from ara_cli.views.view import Summary

NODE_HEIGHT = 44
_ROW, _GAP, _LETTER, _PADDING = 54, 42, 7.3, 26


class Node(NamedTuple):
    claim: Summary
    x: int
    y: int
    width: int


class Edge(NamedTuple):
    path: str
    undermines: bool


class Drawing(NamedTuple):
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]


def _bend(x1: int, y1: int, x2: int, y2: int) -> str:
    middle = (x1 + x2) // 2
    return f"C{middle} {y1} {middle} {y2} {x2} {y2}"


def _edge(base: Node, node: Node) -> Edge:
    x1, y1, x2, y2 = base.x + base.width, base.y + NODE_HEIGHT // 2, node.x, node.y + NODE_HEIGHT // 2
    path = f"M{x1} {y1}"
    if x2 - x1 > _GAP:  # it passes other columns, between their rows, or it would seem to join their claims
        lane = y1 + (_ROW // 2 if y2 >= y1 else -_ROW // 2)
        path += f"{_bend(x1, y1, x1 + _GAP, lane)}H{x2 - _GAP}"
        x1, y1 = x2 - _GAP, lane
    path += f"{_bend(x1, y1, x2 - 6, y2)}h6m-6 -4l6 4l-6 4"
    fallen = {base.claim["id"], *base.claim["undermined_by"]}
    return Edge(path, not fallen.isdisjoint(node.claim["undermined_by"]))


def _lower_towards_dependents(
    column: Sequence[str], nodes: dict[str, Node], dependents: Mapping[str, list[str]]
) -> None:
    """In a wide tree, the edges from a short column to a long one would otherwise merge into a band."""
    free = 0
    for name in sorted(column, key=lambda name: nodes[name].y):
        first = min((nodes[other].y for other in dependents.get(name, ())), default=0)
        y = max(free, nodes[name].y, first)
        nodes[name] = nodes[name]._replace(y=y)
        free = y + _ROW


def _drawing(claims: Mapping[str, Summary], needs: Mapping[str, list[str]]) -> Drawing:
    depth: dict[str, int] = {}
    columns: defaultdict[int, list[str]] = defaultdict(list)
    for name in TopologicalSorter(needs).static_order():
        depth[name] = max((depth[need] + 1 for need in needs[name]), default=0)
        columns[depth[name]].append(name)
    nodes: dict[str, Node] = {}
    x = 0
    for _, names in sorted(columns.items()):
        letters = max(max(cells(name), len(standing(claims[name]))) for name in names)
        width, y = round(letters * _LETTER) + _PADDING, 0
        # Level with what it rests on, where there is room: edges stay short and seldom cross.
        wanted = {name: median_low([nodes[need].y for need in needs[name]] or [0]) for name in names}
        for name in sorted(names, key=lambda name: (wanted[name], name)):
            nodes[name] = Node(claims[name], x, max(y, wanted[name]), width)
            y = nodes[name].y + _ROW
        x += width + _GAP
    dependents = reverse(needs)
    for _, names in sorted(columns.items(), reverse=True):
        _lower_towards_dependents(names, nodes, dependents)
    edges = [_edge(nodes[need], node) for name, node in nodes.items() for need in needs[name]]
    return Drawing(x - _GAP, max(node.y for node in nodes.values()) + NODE_HEIGHT, [*nodes.values()], edges)


def drawings(claims: Sequence[Summary]) -> list[Drawing]:
    """One for each connected group, the largest first. A claim with no links is in none."""
    by_id = {claim["id"]: claim for claim in claims}
    needs = {claim["id"]: [need for need in claim["depends_on"] if need in by_id] for claim in claims}
    dependents = reverse(needs)
    links = {name: needs[name] + dependents.get(name, []) for name in needs}
    found, seen = [], set[str]()
    for name in needs:
        if links[name] and name not in seen:
            group = reachable(links, [name])
            seen.update(group)
            found.append(_drawing(by_id, {member: needs[member] for member in sorted(group)}))
    return sorted(found, key=lambda drawing: -len(drawing.nodes))
