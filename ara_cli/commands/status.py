"""`ara status` and `ara show`."""

from collections.abc import Sequence
from typing import get_args

from ara_cli.errors import AraError, did_you_mean
from ara_cli.model.words import Flag, Status, spelled_our_way
from ara_cli.planning.settle import settled_project
from ara_cli.views.view import Detail, Problem, Summary


def status(
    start: str, names: Sequence[str], tags: Sequence[str], statuses: Sequence[str]
) -> tuple[list[Summary], list[Problem]]:
    """`statuses` may name flags too."""
    wanted = {spelled_our_way(word) for words in statuses for word in words.split(",")}
    known = (*get_args(Status), *get_args(Flag))
    for word in wanted.difference(known):
        raise AraError(
            f"--status: no status '{word}'", did_you_mean(word, known) or f"choose from  {' '.join(known)}"
        )
    project = settled_project(start)
    claims = project.summaries(project.select(names, tags))
    shown = [claim for claim in claims if not wanted or wanted & {claim["status"], *claim["flags"]}]
    return shown, [] if names else project.problems


def show(start: str, name: str) -> Detail:
    project = settled_project(start)
    return project.details([project.find(name)])[0]
