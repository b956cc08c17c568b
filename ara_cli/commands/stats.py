"""`ara stats`."""

import shlex

from ara_cli.errors import AraError
from ara_cli.planning.settle import settled_project
from ara_cli.views.statistics import Stats, statistics


def stats(start: str, name: str) -> Stats:
    project = settled_project(start)
    entry = project.find(name)
    judgement = project.judge(entry)
    standing = ", ".join([judgement.status, *judgement.flags])
    found = statistics(entry["id"], standing, judgement.table.sheet)
    if not found["comparisons"]:
        hint = f"see what it lacks with  ara show {shlex.quote(entry['id'])}"
        raise AraError(f"{entry['id']} has no counted seed with a number for every check", hint)
    return found
