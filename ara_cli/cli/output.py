"""Where a document goes, and in which format."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

import typer

from ara_cli.documents import ending, write_document
from ara_cli.errors import AraError
from ara_cli.report import console

Format = TypeVar("Format", bound=str)
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
]

_WRITTEN_BY = {
    "tex": "for a LaTeX table, use  ara table ID METRIC -o FILE.tex",
    "csv": "for CSV, use  ara table ID METRIC  or  ara results",
    "html": "for a web page, use  ara report",
    **dict.fromkeys(("pdf", "png", "svg"), "for a figure, use  ara plot ID METRIC"),
}


def format_of(output: str | None, by_ending: Mapping[str, Format], default: Format) -> Format:
    """A file whose ending promises another format is refused."""
    found = ending(output or "")
    if found in by_ending:
        return by_ending[found]
    if found in ("", "txt"):
        return default
    known = "  ".join(f".{name}" for name in dict.fromkeys(by_ending.values()))
    message = f"this command does not write .{found} files"
    raise AraError(message, _WRITTEN_BY.get(found, ""), f"it writes  {known}", file=output or "")


def deliver(document: str, output: str | None) -> None:
    if output:
        write_document(output, document)
        console.note(f"wrote {output}")
    else:
        console.emit(document.split("\n")[:-1])
