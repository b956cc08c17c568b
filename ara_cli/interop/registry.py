"""Reads a registry, and turns its entries into specs that are sure to load."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from markdown_it.token import Token

from ara_cli.hashing import hash_bytes
from ara_cli.interop.entries import MARKDOWN, Entry, Registry
from ara_cli.interop.sections import add_experiments, read_sections, sections
from ara_cli.interop.tables import read_tables
from ara_cli.project.relations import reachable

_LONGEST_ID = 180  # bytes, which leaves room for a suffix


def _parsed(source: str) -> tuple[list[Token], list[str]]:
    lines = re.split(r"\r\n|\r|\n", source.removeprefix("\ufeff"))
    return MARKDOWN.parse("\n".join(lines)), lines


def read_registry(source: str, file: str, experiments: str | None = None) -> Registry:
    """`experiments` is given, even if empty, for an artifact."""
    registry, (tokens, lines) = Registry(file), _parsed(source)
    read_sections(sections(tokens, lines), registry, only_claims=experiments is not None)
    read_tables(tokens, lines, registry)
    add_experiments(sections(*_parsed(experiments or "")), registry)
    return registry


def _folder_name(name: str) -> str:
    usable = re.sub(r"[/\\\x00-\x1f\x7f-\x9f]+", "-", name).lstrip(".- ")
    return usable.encode()[:_LONGEST_ID].decode(errors="ignore").strip()


def _id_for(entry: Entry, prefix: str, taken: Collection[str]) -> str:
    """The same on every import, so that importing twice adds nothing."""
    usable = _folder_name(prefix + entry.name) if entry.name else ""
    if usable and (usable == prefix + entry.name or usable.casefold() not in taken):
        return usable
    digest = hash_bytes((entry.name or entry.statement).encode())[:6]
    return f"{usable or _folder_name(prefix + 'claim')}-{digest}"


def _merge(first: Entry, again: Entry, registry: Registry) -> None:
    differs = bool(first.statement) and again.statement not in ("", first.statement)
    for key, label in (("statement", "Also stated as"), ("falsified_if", "Also falsified if")):
        if not getattr(first, key):
            setattr(first, key, getattr(again, key))
        elif getattr(again, key) not in ("", getattr(first, key)):
            first.notes.append(f"{label}: {getattr(again, key)}")
    for key in ("notes", "not_proved", "depends_on", "tags", "aliases"):
        getattr(first, key).extend(getattr(again, key))
    registry.remark(
        again.line,
        f"'{again.name}' repeats line {first.line}{', with another statement' * differs}: merged",
        *["if it is another claim, give it its own id and import again"] * differs,
    )


def _by_id(registry: Registry, prefix: str) -> dict[str, Entry]:
    taken = {(prefix + entry.name).casefold() for entry in registry.entries}
    firsts: dict[str, Entry] = {}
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
            entry.notes += [f"Id as written: {entry.name}"] * bool(entry.name)
        taken.add(name.casefold())
        by_id[name] = entry
    return by_id


def _set_aside(entry: Entry, registry: Registry, what: str, why: str) -> None:
    entry.notes.append(f"{what} ({why})")
    registry.remark(entry.line, f"{what} ({why}): kept as a note")


def _link(
    by_id: Mapping[str, Entry], existing: Mapping[str, str], registry: Registry
) -> dict[str, list[str]]:
    ids = dict(existing) | {name.casefold(): name for name in by_id}
    ids |= {alias.casefold(): name for name, entry in by_id.items() for alias in entry.aliases}
    for key in ("name", "label"):
        ids |= {getattr(entry, key).casefold(): name for name, entry in by_id.items()}
    graph: dict[str, list[str]] = {}
    for name, entry in by_id.items():
        needs = graph[name] = []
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
    return graph


def specs(registry: Registry, existing: Mapping[str, str], prefix: str) -> list[tuple[int, dict[str, Any]]]:
    """Each with its line. `existing` has the ids of the project's claims, by each folded name."""
    by_id = _by_id(registry, prefix)
    owners = {name.casefold(): name for name in by_id} | dict(existing)
    for name, entry in by_id.items():
        wanted, entry.aliases = dict.fromkeys(entry.aliases), []
        for alias in (alias for alias in wanted if alias.casefold() != name.casefold()):
            if _folder_name(alias) == alias and owners.setdefault(alias.casefold(), name) == name:
                entry.aliases.append(alias)
            else:
                _set_aside(entry, registry, f"Also called {alias}", "that name is taken or unusable")
        if not entry.statement:
            entry.statement = "The registry gives no statement."
            registry.remark(entry.line, f"'{name}' has no statement", "write one in its spec")
    graph = _link(by_id, existing, registry)
    found = []
    for name, entry in by_id.items():
        fields = {
            "id": name,
            "aliases": entry.aliases,
            "statement": entry.statement,
            "falsified_if": entry.falsified_if,
            "not_proved": list(dict.fromkeys(entry.not_proved)),
            "depends_on": graph[name],
            "tags": list(dict.fromkeys(entry.tags)),
            "notes": list(dict.fromkeys(entry.notes)),
        }
        found.append((entry.line, {key: value for key, value in fields.items() if value}))
    return found
