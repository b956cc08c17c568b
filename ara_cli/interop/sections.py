"""Claims as an Agent-Native Research Artifact has them: `## C01: title`, then `- **Field**: value`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.token import Token

from ara_cli.interop.entries import Listed, Registry, bare, decoded, kind_of, names_in

_FIELD = re.compile(r"(?:[-*+] +)?\*\*(.+?)(?:[:：]\*\*|\*\* ?[:：]) *(.*)")
_ITEM = re.compile(r"^[-*+] +")


class Section(NamedTuple):
    line: int
    label: str
    title: str
    fields: list[tuple[str, str]]  # prose before the first has no name


def _fields(lines: Sequence[str]) -> list[tuple[str, str]]:
    found = [["", ""]]
    for line in (line for line in lines if line.strip("- \t")):
        if named := _FIELD.fullmatch(line.rstrip()):
            found.append([named[1].strip(), named[2]])
        elif _ITEM.match(line.strip()):  # an item of a list within
            found[-1][1] += _ITEM.sub("\n", line.strip())
        else:  # a wrapped line
            found[-1][1] += f" {line.strip()}"
    return [(name, value.strip()) for name, value in found if value.strip()]


def sections(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[Section]:
    headings = [
        (token.map, tokens[index + 1].content)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    ends = [*(place[0] for place, _ in headings), len(lines)][1:]
    for (place, heading), end in zip(headings, ends, strict=True):
        label, *title = re.split(r"[:：]", heading, maxsplit=1)
        yield Section(place[0] + 1, bare(label), "".join(title).strip(), _fields(lines[place[1] : end]))


def read_sections(found: Iterator[Section], registry: Registry, only_claims: bool) -> None:
    """`only_claims`: the file should hold nothing else, so any other text is worth a remark."""
    for section in found:
        kinds = [kind_of(name) for name, _ in section.fields]
        numbered = only_claims and re.fullmatch(r"[A-Za-z]+\d+", section.label)
        if not (numbered or "statement" in kinds or (section.title and "status" in kinds)):
            if only_claims and section.fields:
                registry.remark(section.line, f"not imported: '{section.label}' has no Statement")
            continue
        entry = Listed(section.label, section.line, label=section.label)
        for (name, value), kind in zip(section.fields, kinds, strict=True):
            if kind == "id":
                entry.name = bare(value)
            else:
                entry.take(name, kind, value)
        if decoded(section.title) != entry.name or not entry.statement:
            entry.take("Title", "statement", section.title)
        registry.entries.append(entry)


def add_experiments(found: Iterator[Section], registry: Registry) -> None:
    """Each becomes a note on the claims that it verifies."""
    by_label = {entry.label.casefold(): entry for entry in registry.entries}
    for section in (section for section in found if section.title):
        verified = [name for key, value in section.fields if key == "Verifies" for name in names_in(value)]
        parts = [f"{key}: {value}" for key, value in section.fields if key != "Verifies"]
        entries = [by_label[name.casefold()] for name in verified if name.casefold() in by_label]
        for entry in entries:
            entry.take(f"Experiment {section.label}", "", "\n".join([section.title, *parts]))
        if not entries:
            registry.remark(0, f"not imported: experiment {section.label} verifies none of these claims")
