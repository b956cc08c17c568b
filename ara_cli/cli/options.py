"""Arguments and options that several commands share."""

from typing import Annotated

import typer

HERE = "."


def _claim_names(incomplete: str) -> list[str]:
    from ara_cli.project.entry import find_root, names_of
    from ara_cli.project.index import Project

    root = find_root(HERE)
    names = [name for entry in Project(root).entries for name in names_of(entry)] if root else []
    return [name for name in names if name.startswith(incomplete)]


Id = Annotated[str, typer.Argument(metavar="ID", help="A claim's id or alias.", autocompletion=_claim_names)]
Ids = Annotated[
    list[str] | None,
    typer.Argument(metavar="ID", help="Claims, by id or alias.", autocompletion=_claim_names),
]
Tags = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Only claims with this tag.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
