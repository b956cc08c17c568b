"""`ara export`."""

import os
from datetime import date
from pathlib import Path

from ara_cli.documents import read_document, write_document
from ara_cli.errors import AraError
from ara_cli.ledger.layout import EVIDENCE
from ara_cli.project.index import CLAIMS, as_error, open_project
from ara_cli.report.artifact import artifact


def export(start: str, folder: str) -> list[str]:
    """Returns the files written, from the folder."""
    project, target = open_project(start, cached=False), Path(folder).resolve()
    if project.problems:
        raise as_error(project.problems[0])
    if not project.heads:
        raise AraError(f"there are no claims in {CLAIMS}/ to export", "write one with  ara new ID")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise AraError("is not an empty folder", "name a new one; ara overwrites nothing here", file=folder)
    if any(target.is_relative_to(f"{project.root}/{own}") for own in (CLAIMS, EVIDENCE)):
        raise AraError(f"is inside {CLAIMS}/ or {EVIDENCE}/", "name a folder outside them", file=folder)
    specs = [read_document(f"{project.root}/{head['file']}") for head in project.heads]
    files = artifact(os.path.basename(project.root), date.today().year, project.details(project.heads), specs)
    for path, text in files.items():
        write_document(target / path, text)
    return list(files)
