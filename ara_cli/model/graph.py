"""Links between claims, as a graph of their ids."""

from collections.abc import Iterable, Mapping

Graph = Mapping[str, list[str]]


def reachable(graph: Graph, starts: Iterable[str]) -> list[str]:
    """What the starts lead to, nearest first."""
    queue = list(starts)
    found: dict[str, None] = {}
    for name in queue:
        for other in graph.get(name, ()):
            if other not in found:
                found[other] = None
                queue.append(other)
    return list(found)


def reverse(graph: Graph) -> dict[str, list[str]]:
    dependents: dict[str, list[str]] = {}
    for name, needs in graph.items():
        for need in needs:
            dependents.setdefault(need, []).append(name)
    return dependents
