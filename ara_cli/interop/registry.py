"""Reads a registry, and turns its entries into specs that are sure to load."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from markdown_it.token import Token

from ara_cli.hashing import hash_bytes
from ara_cli.interop.entries import MARKDOWN, Listed, Registry
from ara_cli.interop.sections import add_experiments, read_sections, sections
from ara_cli.interop.tables import read_tables
from ara_cli.model.graph import reachable

_LONGEST_ID = 180  # bytes, which leaves room for a suffix
_MOST_FENCES_MENDED = 20


def _is_unclosed(fence: Token) -> bool:
    """It runs to the end of the file, or over the opening of another block of code."""
    start, end = fence.map or (0, 0)
    has_no_closing_line = end - start - 1 <= len(fence.content.splitlines())
    opens_another = re.search(rf"^ *{re.escape(fence.markup)} *\w", fence.content, re.MULTILINE)
    return has_no_closing_line or opens_another is not None


def _parsed(source: str, registry: Registry) -> tuple[list[Token], list[str]]:
    """A code fence that was never closed would hide all the claims after it."""
    lines = re.split(r"\r\n|\r|\n", source.removeprefix("\ufeff"))
    mended = False
    for _ in range(_MOST_FENCES_MENDED):
        tokens = MARKDOWN.parse("\n".join(lines))
        fences = {token.map[0]: token for token in tokens if token.type == "fence" and token.map}
        unclosed = next((line for line, fence in fences.items() if _is_unclosed(fence)), None)
        if unclosed is None:
            break
        registry.remark(unclosed + 1, "this code fence is never closed, so what follows was read as text")
        lines[unclosed], mended = "", True
    for line, fence in fences.items():
        if mended and re.search(r"^ *(\||## )", fence.content, re.MULTILINE):
            registry.remark(line + 1, "not imported: the rows in this block of code", "is its fence closed?")
    return tokens, lines


def read_registry(source: str, file: str, experiments: str | None = None) -> Registry:
    """`experiments` is given, even if empty, for an artifact."""
    registry = Registry(file)
    tokens, lines = _parsed(source, registry)
    read_sections(sections(tokens, lines), registry, only_claims=experiments is not None)
    read_tables(tokens, lines, registry)
    add_experiments(sections(*_parsed(experiments or "", Registry(file))), registry)
    return registry


def _folder_name(name: str) -> str:
    usable = re.sub(r"[/\\\x00-\x1f\x7f-\x9f]+", "-", name).lstrip(".- ")
    return usable.encode()[:_LONGEST_ID].decode(errors="ignore").strip()


def _id_for(entry: Listed, prefix: str, taken: Collection[str]) -> str:
    """The same on every import, so that importing twice adds nothing."""
    usable = _folder_name(prefix + entry.name) if entry.name else ""
    if usable and (usable == prefix + entry.name or usable.casefold() not in taken):
        return usable
    digest = hash_bytes((entry.name or entry.statement).encode())[:6]
    return f"{usable or _folder_name(prefix + 'claim')}-{digest}"


def _merge(first: Listed, again: Listed, registry: Registry) -> None:
    differs = bool(first.statement) and again.statement not in ("", first.statement)
    for key, label in (("statement", "Also stated as"), ("falsified_if", "Also falsified if")):
        if not getattr(first, key):
            setattr(first, key, getattr(again, key))
        elif getattr(again, key) not in ("", getattr(first, key)):
            first.notes.append(f"{label}: {getattr(again, key)}")
    for key in ("notes", "not_proved", "depends_on", "tags", "aliases"):
        getattr(first, key).extend(getattr(again, key))
    repeats = f"'{again.name}' repeats line {first.line}"
    if differs:
        hint = "if it is another claim, give it its own id and import again"
        registry.remark(again.line, f"{repeats}, with another statement: merged", hint)
    else:
        registry.remark(again.line, f"{repeats}: merged")


def _by_id(registry: Registry, prefix: str) -> dict[str, Listed]:
    taken = {(prefix + entry.name).casefold() for entry in registry.entries}
    firsts: dict[str, Listed] = {}
    by_id = {}
    for entry in sorted(registry.entries, key=lambda entry: entry.line):
        first = firsts.setdefault(entry.name.casefold() or f"\0{entry.statement}", entry)
        if first is not entry:
            _merge(first, entry, registry)
            continue
        name = _id_for(entry, prefix, taken)
        if name != prefix + entry.name:
            cause = f"'{entry.name}' cannot name a folder" if entry.name else "it has no id"
            registry.remark(entry.line, f"{cause}, so it is '{name}'")
            if entry.name:
                entry.notes.append(f"Id as written: {entry.name}")
        taken.add(name.casefold())
        by_id[name] = entry
    return by_id


def _set_aside(entry: Listed, registry: Registry, what: str, why: str) -> None:
    entry.notes.append(f"{what} ({why})")
    registry.remark(entry.line, f"{what} ({why}): kept as a note")


def _link(
    by_id: Mapping[str, Listed], existing: Mapping[str, str], registry: Registry, graph: dict[str, list[str]]
) -> None:
    ids = dict(existing) | {name.casefold(): name for name in by_id}
    ids |= {alias.casefold(): name for name, entry in by_id.items() for alias in entry.aliases}
    for key in ("name", "label"):
        ids |= {getattr(entry, key).casefold(): name for name, entry in by_id.items()}
    for name, entry in by_id.items():
        needs = graph.setdefault(name, [])
        for written in dict.fromkeys(entry.depends_on):
            # Not a name as it stands: perhaps several, or one with a comment.
            words = [written] if written.casefold() in ids else re.findall(r"[^\s()（）;+]+", written)
            found = [ids[word.casefold()] for word in words if word.casefold() in ids]
            if len(found) < len(words):
                why = f"linked only to {', '.join(found)}" if found else "no such claim"
                _set_aside(entry, registry, f"Depends on {written}", why)
            for need in found:
                if name in (need, *reachable(graph, [need])):
                    _set_aside(entry, registry, f"Depends on {need}", "it would close a cycle")
                elif need not in needs:
                    needs.append(need)


def _settle_aliases(name: str, entry: Listed, owners: dict[str, str], registry: Registry) -> None:
    wanted, entry.aliases = dict.fromkeys(entry.aliases), []
    for alias in wanted:
        if alias.casefold() == name.casefold():
            continue
        if _folder_name(alias) == alias and owners.setdefault(alias.casefold(), name) == name:
            entry.aliases.append(alias)
        else:
            _set_aside(entry, registry, f"Also called {alias}", "that name is taken or unusable")


def _fields(name: str, entry: Listed, depends_on: list[str]) -> dict[str, Any]:
    fields = {
        "id": name,
        "aliases": entry.aliases,
        "statement": entry.statement,
        "falsified_if": entry.falsified_if,
        "not_proved": list(dict.fromkeys(entry.not_proved)),
        "depends_on": list(depends_on),
        "tags": list(dict.fromkeys(entry.tags)),
        "notes": list(dict.fromkeys(entry.notes)),
    }
    return {key: value for key, value in fields.items() if value}


class Draft(NamedTuple):
    registry: Registry
    line: int
    fields: dict[str, Any]


def drafts(registries: Sequence[Registry], existing: Mapping[str, str], prefix: str) -> Iterator[Draft]:
    """`existing` has the ids of the project's claims, by each folded name.

    A claim may depend on one in any of the registries.
    """
    named = [(registry, _by_id(registry, prefix)) for registry in registries]
    owners = {name.casefold(): name for _, by_id in reversed(named) for name in by_id} | dict(existing)
    as_written = {entry.name.casefold(): name for _, by_id in named for name, entry in by_id.items()}
    graph: dict[str, list[str]] = {}
    for registry, by_id in named:
        for name, entry in by_id.items():
            _settle_aliases(name, entry, owners, registry)
            if not entry.statement:
                entry.statement = "The registry gives no statement."
                registry.remark(entry.line, f"'{name}' has no statement", "write one in its spec")
    for registry, by_id in named:
        _link(by_id, owners | as_written, registry, graph)
        for name, entry in by_id.items():
            yield Draft(registry, entry.line, _fields(name, entry, graph[name]))
