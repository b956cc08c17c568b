"""`ara export`."""

import os
from datetime import date
from pathlib import Path
from typing import TypedDict

from ara_cli.documents import read_document, write_document
from ara_cli.errors import AraError
from ara_cli.ledger.layout import EVIDENCE
from ara_cli.ledger.secrets import masker_for
from ara_cli.planning.settle import settled_project
from ara_cli.project.entry import CLAIMS, Entry, as_error
from ara_cli.project.index import Project
from ara_cli.report.artifact import artifact, left_to_write


class Exported(TypedDict):
    folder: str
    files: list[str]  # from the folder
    left_to_write: list[str]


def _spec_text(project: Project, entry: Entry) -> str:
    """Without credentials, or the path of the home folder."""
    probe = project.probe(entry)
    masker = masker_for(project.root, probe.params | probe.env if probe else None)
    return masker.text(read_document(f"{project.root}/{entry['file']}"))


def export(start: str, folder: str) -> Exported:
    project, target = settled_project(start, cached=False), Path(folder).resolve()
    if project.problems:
        raise as_error(project.problems[0])
    if not project.entries:
        raise AraError(f"there are no claims in {CLAIMS}/ to export", "write one with  ara new ID")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AraError("is not an empty folder", "name a new one; ara overwrites nothing here", file=folder)
    if any(target.is_relative_to(f"{project.root}/{own}") for own in (CLAIMS, EVIDENCE)):
        raise AraError(f"is inside {CLAIMS}/ or {EVIDENCE}/", "name a folder outside them", file=folder)
    specs = [_spec_text(project, entry) for entry in project.entries]
    claims = project.details(project.entries)
    files = artifact(os.path.basename(project.root), date.today().year, claims, specs)
    for path, text in files.items():
        write_document(target / path, text)
    return Exported(folder=folder, files=list(files), left_to_write=left_to_write(claims))
