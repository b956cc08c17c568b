"""`ara table`."""

from typing import Literal, NamedTuple

from ara_cli.planning.settle import settled_project
from ara_cli.project.measure import Measurer
from ara_cli.report import latex, markdown, spreadsheet
from ara_cli.report.arm_table import arm_table, as_grid
from ara_cli.report.words import Table

Format = Literal["md", "tex", "csv"]


class Written(NamedTuple):
    document: str
    notes: list[str]


def table(start: str, wanted: Table, form: Format) -> Written:
    found = arm_table(Measurer(settled_project(start))(wanted.numbers.claim), wanted)
    notes = [f"these numbers do not stand: {found.warning}"] if found.warning else []
    if form == "csv":
        return Written(spreadsheet.of_table(found, rounded=wanted.numbers.digits is not None), notes)
    for metric in found.undirected:
        notes.append(
            f"no {metric} is bold, as it is not clear which is best; add  --best highest  or  lowest"
        )
    if form == "tex":
        lines = [
            r"% Written by `ara table`. It needs \usepackage{booktabs}.",
            *latex.grid_lines(as_grid(found)),
        ]
    else:
        lines = markdown.grid_lines(as_grid(found))
    return Written("".join(f"{line}\n" for line in lines), notes)
