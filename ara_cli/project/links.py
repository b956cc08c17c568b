"""The names of claims, and the links between them: `depends_on`, `from` and `needs`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ara_cli.errors import did_you_mean
from ara_cli.model.graph import Graph, reachable, reverse
from ara_cli.project.entry import Entry, names_of
from ara_cli.views.view import Problem

_MOST_GUESSES = 10  # each one compares a name with every other
_CYCLE_SHOWN = 6


def _problem(entry: Entry, key: str, message: str, hint: str) -> Problem:
    return Problem(file=entry["file"], line=entry["lines"][key], message=f"{key}: {message}", hints=[hint])


def _clash(entry: Entry, other: Entry, name: str) -> Problem:
    key = "id" if entry["id"].casefold() == name.casefold() else "aliases"
    return _problem(entry, key, f"duplicate: {other['file']} is also '{name}'", "rename one")


def index_names(entries: Iterable[Entry]) -> tuple[dict[str, Entry], list[Problem]]:
    """Claims by each folded name. Two that share a name are both in error: neither may take the evidence."""
    index: dict[str, Entry] = {}
    problems = []
    for entry in entries:
        for name in names_of(entry):
            first = index.setdefault(name.casefold(), entry)
            if first is not entry:
                problems += [_clash(entry, first, name), _clash(first, entry, name)]
    return index, problems


def _cycles(graph: Graph) -> Iterator[list[str]]:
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


def _cycle_text(cycle: list[str]) -> str:
    if len(cycle) <= _CYCLE_SHOWN:
        return f"a cycle: {' -> '.join(cycle)}"
    return f"a cycle of {len(cycle) - 1:,} claims: {' -> '.join([*cycle[:3], '...', cycle[0]])}"


def _resolve(
    entries: Sequence[Entry], index: Mapping[str, Entry], links: Callable[[Entry], Iterable[tuple[str, str]]]
) -> tuple[dict[str, list[str]], list[Problem]]:
    """`links` gives each name that an entry links to, with the key that holds it."""
    graph: dict[str, list[str]] = {}
    problems: list[Problem] = []
    for entry in entries:
        graph[entry["id"]] = []
        for key, name in links(entry):
            if found := index.get(name.casefold()):
                graph[entry["id"]].append(found["id"])
                continue
            near = ""
            if len(problems) < _MOST_GUESSES:
                near = did_you_mean(name, (other["id"] for other in entries))
            problems.append(
                _problem(entry, key, f"no usable claim '{name}'", near or "mend its spec, or this name")
            )
    for cycle in _cycles(graph):
        message = _cycle_text(cycle)
        for entry in (index[name.casefold()] for name in cycle[1:]):
            key, _ = next(iter(links(entry)))
            problems.append(_problem(entry, key, message, "remove one link"))
    return graph, problems


def dependencies(entries: Sequence[Entry], index: Mapping[str, Entry]) -> tuple[Graph, list[Problem]]:
    return _resolve(entries, index, lambda entry: [("depends_on", name) for name in entry["depends_on"]])


def _probe_links(entry: Entry) -> list[tuple[str, str]]:
    if entry["shares"] is not None:
        return [("probe.from", entry["shares"])]
    return [("probe.needs", name) for name in entry["needs"]]


def probes_used(entries: Sequence[Entry], index: Mapping[str, Entry]) -> tuple[Graph, list[Problem]]:
    """For each claim, those whose probes it shares or needs."""
    return _resolve(entries, index, _probe_links)


def broken_through_probes(
    uses: Graph, index: Mapping[str, Entry], problems: Sequence[Problem]
) -> list[Problem]:
    """A claim cannot be judged while the spec of a probe that it uses is in error."""
    files = {problem["file"] for problem in problems}
    broken = [name for name in uses if index[name.casefold()]["file"] in files]
    found = []
    for name in reachable(reverse(uses), broken):
        entry = index[name.casefold()]
        if entry["file"] not in files:
            key, _ = _probe_links(entry)[0]
            found.append(_problem(entry, key, "uses a probe whose spec is in error", "mend that spec"))
    return found
