"""`ara import`: a spec for each claim of a registry. It brings no evidence, so each is `open`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict

import yaml

from ara_cli.documents import read_document
from ara_cli.errors import AraError
from ara_cli.interop.cited import REGISTRY_NOTE, cited_paths
from ara_cli.interop.entries import Registry
from ara_cli.interop.found import label
from ara_cli.interop.registry import Draft, drafts, read_registry
from ara_cli.interop.spec_text import NO_CHECKS_YET
from ara_cli.project.entry import CLAIMS, as_error
from ara_cli.project.index import Project
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.spec import yamlfile
from ara_cli.spec.claim import Claim
from ara_cli.spec.load import validate
from ara_cli.views.view import Problem


class Imported(TypedDict):
    rows: int
    added: list[str]
    existing: list[str]
    remarks: list[Problem]


class _Dumper(yaml.SafeDumper):
    """People edit these files, so text of several lines is written as a block."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _read(path: str) -> Registry:
    if not os.path.isdir(path):
        return read_registry(read_document(path), path)
    claims, experiments = (os.path.join(path, "logic", name) for name in ("claims.md", "experiments.md"))
    if not os.path.isfile(claims):
        hint = "name a Markdown file, or the folder of an Agent-Native Research Artifact"
        raise AraError("has no logic/claims.md", hint, file=path)
    return read_registry(
        read_document(claims), claims, read_document(experiments) if os.path.isfile(experiments) else ""
    )


def _content(spec: dict[str, Any]) -> bytes:
    content = (
        yaml.dump(spec, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100) + NO_CHECKS_YET
    ).encode()
    if len(content) > yamlfile.MAX_BYTES:
        raise AraError("its spec would be larger than the limit of 1 MB", "shorten the row")
    validate(Claim, yamlfile.parse(content, "")[0])
    return content


def _spec(draft: Draft, root: str) -> bytes:
    fields = draft.fields
    if any(cited_paths(fields.get("notes", ()))):  # `adopt --scan` must know where its paths start
        origin = REGISTRY_NOTE + label(Path(draft.registry.file), root)
        fields = fields | {"notes": [*fields["notes"], origin]}
    try:
        return _content(fields)
    except AraError as error:
        raise AraError(error.message, *error.hints, file=draft.registry.file, line=draft.line) from None


def _remark_on_a_repeat(draft: Draft, file: str, statement: str, notes: Sequence[str]) -> None:
    if statement.split() != draft.fields["statement"].split():
        message = f"not imported: '{draft.fields['id']}' is in {file} already, with another statement"
        draft.registry.remark(
            draft.line, message, "if these are other claims, import them with  --prefix TEXT"
        )
    elif not set(draft.fields.get("notes", ())) <= set(notes):
        draft.registry.remark(draft.line, f"{file} is left as it is, without all that this row says")


def _registries(paths: Sequence[str]) -> list[Registry]:
    """Among several, one that holds no claims is only worth a remark."""
    registries = [_read(path) for path in dict.fromkeys(paths)]
    hint = "ara reads tables with an ID and a Claim column, and `## ID: title` sections with a Statement"
    if not any(registry.entries for registry in registries):
        remarks = [str(as_error(remark)) for remark in registries[0].remarks[:10]]
        raise AraError("holds no claims", *remarks, hint, file=registries[0].file)
    for registry in registries:
        if not registry.entries:
            registry.remark(0, "holds no claims", hint)
    return registries


def _free_file(root: str, name: str) -> str:
    while os.path.lexists(f"{root}/{CLAIMS}/{name}.yaml"):  # it holds a claim with another id
        name += "_"
    return f"{name}.yaml"


def import_claims(start: str, paths: Sequence[str], prefix: str, note: Note) -> Imported:
    registries = _registries(paths)
    project = Project(ensure_project(start, note))
    if project.problems:  # that spec may have one of these ids
        error = as_error(project.problems[0])
        error.hints.append("mend that, then import again")
        raise error
    existing: dict[str, str] = {}
    for entry in project.entries:
        existing |= {name.casefold(): entry["id"] for name in (entry["id"], *entry["aliases"])}

    done = Imported(rows=sum(len(each.entries) for each in registries), added=[], existing=[], remarks=[])
    new: dict[str, Draft] = {}
    for draft in drafts(registries, existing, prefix):
        name = draft.fields["id"]
        if project.knows(name):
            there = project.spec(project.find(name))
            _remark_on_a_repeat(draft, there.file, there.claim.statement, there.claim.notes)
            done["existing"].append(name)
        elif (first := new.setdefault(name.casefold(), draft)) is not draft:
            _remark_on_a_repeat(
                draft, first.registry.file, first.fields["statement"], first.fields.get("notes", ())
            )
            done["existing"].append(name)
    specs = {draft.fields["id"]: _spec(draft, project.root) for draft in new.values()}
    for name, content in specs.items():
        add_spec(project.root, _free_file(project.root, name), content)
        done["added"].append(name)
    for registry in registries:
        done["remarks"] += sorted(registry.remarks, key=lambda remark: remark["line"])
    return done
