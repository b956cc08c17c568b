"""`ara plot`."""

import warnings

from ara_cli.documents import ending, write_document
from ara_cli.errors import AraError
from ara_cli.planning.settle import settled_project
from ara_cli.project.measure import Measurer
from ara_cli.report import figure
from ara_cli.report.words import Numbers
from ara_cli.views.wording import listing


def plot(start: str, wanted: Numbers, x: str | None, by: str | None, output: str) -> list[str]:
    """Returns what the user should know of the figure."""
    if ending(output) not in figure.FORMATS:
        raise AraError(
            "is not a figure's name", f"end it in one of  {'  '.join(figure.FORMATS)}", file=output
        )
    planned = figure.planned(Measurer(settled_project(start))(wanted.claim), wanted, x, by)
    with warnings.catch_warnings(record=True) as raised:
        content = figure.drawn(planned, ending(output))
    write_document(output, content)
    notes = [f"these numbers do not stand: {planned.warning}"] if planned.warning else []
    if raised:  # a letter that the font lacks, say
        notes.append(f"matplotlib: {listing(list(dict.fromkeys(str(each.message) for each in raised)), 2)}")
    return notes
