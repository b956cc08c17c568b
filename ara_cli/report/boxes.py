"""Wrapped text and tables for the terminal, through rich."""

import sys
from collections.abc import Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ara_cli.report.console import in_colour, plain, width

WIDEST = 110


def rendered(*parts: RenderableType) -> list[str]:
    colour = in_colour(sys.stdout)
    console = Console(
        emoji=False,
        highlight=False,
        markup=False,
        width=min(width(), WIDEST),
        force_terminal=colour,
        color_system="standard" if colour else None,
    )
    with console.capture() as capture:
        for part in parts:
            console.print(part)
    return capture.get().split("\n")[:-1]


def text(words: object, style: str = "") -> Text:
    return Text(plain(str(words)), style)


def new_table(*headers: str) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), header_style="dim"
    )
    for header in headers:
        table.add_column(header, overflow="fold")
    return table


def _bullets(lines: str) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for line in lines.split("\n"):
        grid.add_row("-", text(line.removeprefix("- ")))
    return grid


def labelled(rows: Sequence[tuple[str, str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, words in rows:
        if words:
            grid.add_row(label, _bullets(words) if words.startswith("- ") else text(words))
    return grid
