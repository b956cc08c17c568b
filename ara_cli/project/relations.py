"""What holds between claims: unique names, dependencies, and what a fallen claim undermines."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from ara_cli.errors import did_you_mean
from ara_cli.views.view import Problem, Summary
from ara_cli.views.wording import listing

_FALLEN = ("downgraded", "failed", "misdirected", "mixed")


class Head(TypedDict):
    """As much of a spec as other claims need to know."""

    id: str
    aliases: list[str]
    tags: list[str]
    depends_on: list[str]
    file: str
    lines: dict[str, int]


def _problem(head: Head, key: str, message: str, hint: str) -> Problem:
    return Problem(file=head["file"], line=head["lines"][key], message=f"{key}: {message}", hints=[hint])


def index_names(heads: Iterable[Head]) -> tuple[dict[str, Head], list[Problem]]:
    """Claims by each folded name. Two that share a name are both in error: neither may take the evidence."""
    index: dict[str, Head] = {}
    problems: list[Problem] = []
    for head in heads:
        for name in (head["id"], *head["aliases"]):
            first = index.setdefault(name.casefold(), head)
            for one, other in ((head, first), (first, head)) if first is not head else ():
                key = "id" if one["id"].casefold() == name.casefold() else "aliases"
                problems.append(
                    _problem(one, key, f"duplicate: {other['file']} is also '{name}'", "rename one")
                )
    return index, problems


def resolve_dependencies(
    heads: Sequence[Head], index: Mapping[str, Head]
) -> tuple[dict[str, list[str]], list[Problem]]:
    graph: dict[str, list[str]] = {}
    problems: list[Problem] = []
    for head in heads:
        graph[head["id"]] = []
        for name in head["depends_on"]:
            if found := index.get(name.casefold()):
                graph[head["id"]].append(found["id"])
            else:
                near = did_you_mean(name, (other["id"] for other in heads)) if len(problems) < 10 else ""
                problems.append(
                    _problem(
                        head, "depends_on", f"no usable claim '{name}'", near or "mend its spec, or this name"
                    )
                )
    for cycle in _cycles(graph):
        message = f"a cycle: {' -> '.join(cycle)}"
        problems += [
            _problem(index[n.casefold()], "depends_on", message, "remove one link") for n in cycle[1:]
        ]
    return graph, problems


def _cycles(graph: Mapping[str, list[str]]) -> Iterable[list[str]]:
    left = {name: needs for name, needs in graph.items() if needs}
    if not left:
        return
    from graphlib import CycleError, TopologicalSorter

    while True:
        try:
            TopologicalSorter(left).prepare()
            return
        except CycleError as error:
            yield error.args[1][::-1]
            for name in error.args[1]:
                left.pop(name, None)


def reachable(graph: Mapping[str, list[str]], starts: Iterable[str]) -> list[str]:
    """What the starts lead to, nearest first."""
    queue = list(starts)
    found: dict[str, None] = {}
    for name in queue:
        for other in graph.get(name, ()):
            if other not in found:
                found[other] = None
                queue.append(other)
    return list(found)


def reverse(graph: Mapping[str, list[str]]) -> dict[str, list[str]]:
    dependents: dict[str, list[str]] = {}
    for name, needs in graph.items():
        for need in needs:
            dependents.setdefault(need, []).append(name)
    return dependents


def _fall(claim: Summary | None) -> str:
    """A claim that cannot be judged may be hiding a fall, so it counts as one."""
    if claim is None:
        return "its spec is in error"
    return claim["status"] if claim["status"] in _FALLEN else "tampered" * ("tampered" in claim["flags"])


def mark_undermined(claims: Mapping[str, Summary], graph: Mapping[str, list[str]]) -> None:
    """Each claim names the nearest fallen claims that it rests on. `claims` has all of those that it can."""
    fallen = {
        name: fall for name in (*claims, *reachable(graph, claims)) if (fall := _fall(claims.get(name)))
    }
    dependents = reverse(graph)
    through_standing = {name: others for name, others in dependents.items() if name not in fallen}
    for name in sorted(fallen):
        direct = dependents.get(name, [])
        for other in dict.fromkeys([*direct, *reachable(through_standing, direct)]):
            if other in claims:
                claims[other]["undermined_by"].append(name)
    for name, claim in claims.items():
        claim["depends_on"] = graph[name]
        if causes := claim["undermined_by"]:
            claim["flags"].append("undermined")
            described = [f"{cause} ({fallen[cause]})" for cause in causes]
            claim["flag_reasons"]["undermined"] = f"it rests on {listing(described)}"
