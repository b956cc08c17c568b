"""`ara import`: a spec for each claim of a registry. It brings no evidence, so each is `open`."""

import os
from typing import Any, TypedDict

import yaml

from ara_cli.documents import read_document
from ara_cli.errors import AraError
from ara_cli.interop.entries import Registry
from ara_cli.interop.registry import read_registry, specs
from ara_cli.project.index import CLAIMS, Project, as_error
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.spec import yamlfile
from ara_cli.spec.claim import Claim
from ara_cli.spec.load import validate
from ara_cli.views.view import Problem

_CHECKS = """
# Until it has checks, this claim is open whatever its notes say.
# checks:
#   - {metric: accuracy, min: 0.9}
"""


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
        yaml.dump(spec, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100) + _CHECKS
    ).encode()
    if len(content) > yamlfile.MAX_BYTES:
        raise AraError("its spec would be larger than the limit of 1 MB", "shorten the row")
    validate(Claim, yamlfile.parse(content, "")[0])
    return content


def import_claims(start: str, path: str, prefix: str, note: Note) -> Imported:
    registry = _read(path)
    if not registry.entries:
        raise AraError(
            "holds no claims",
            *(str(as_error(remark)) for remark in registry.remarks[:10]),
            "ara reads tables with an ID and a Claim column, and `## ID: title` sections with a Statement",
            file=registry.file,
        )
    project = Project(ensure_project(start, note))
    if project.problems:  # that spec may have one of these ids
        error = as_error(project.problems[0])
        error.hints.append("mend that, then import again")
        raise error
    existing = {name.casefold(): h["id"] for h in project.heads for name in (h["id"], *h["aliases"])}
    done = Imported(rows=len(registry.entries), added=[], existing=[], remarks=registry.remarks)
    new = {}
    for line, spec in specs(registry, existing, prefix):
        name = spec["id"]
        if not project.knows(name):
            try:
                new[name] = _content(spec)
            except AraError as error:
                raise AraError(error.message, *error.hints, file=registry.file, line=line) from None
            continue
        done["existing"].append(name)
        there = project.spec(project.find(name))
        if there.claim.statement.split() != spec["statement"].split():
            message = f"not imported: '{name}' is in {there.file} already, with another statement"
            registry.remark(line, message, "if these are other claims, import them with  --prefix TEXT")
        elif not set(spec.get("notes", ())) <= set(there.claim.notes):
            registry.remark(line, f"{there.file} is left as it is, without all that this row says")
    for name, content in new.items():
        file = f"{name}.yaml"
        while os.path.lexists(f"{project.root}/{CLAIMS}/{file}"):  # it holds a claim with another id
            file = f"{file.removesuffix('.yaml')}_.yaml"
        add_spec(project.root, file, content)
        done["added"].append(name)
    registry.remarks.sort(key=lambda remark: remark["line"])
    return done
