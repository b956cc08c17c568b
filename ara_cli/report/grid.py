"""A table of plain text, which Markdown, LaTeX and the web page each write in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    sd: str = ""
    bold: bool = False
    is_number: bool = False

    @property
    def words(self) -> str:
        return f"{self.text} ± {self.sd}" if self.sd else self.text


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[Cell]]
    labels: int  # how many columns, from the left, hold words; the others are aligned as numbers
    note: str = ""  # what the numbers are
    warning: str = ""  # why they do not stand


def of_words(
    headers: Sequence[str], rows: Sequence[Sequence[str]], note: str = "", warning: str = ""
) -> Grid:
    """A column with nothing in it is left out."""
    used = [column for column in range(len(headers)) if any(row[column] for row in rows)]
    cells = [[Cell(row[column]) for column in used] for row in rows]
    return Grid([headers[column] for column in used], cells, len(used), note, warning)
