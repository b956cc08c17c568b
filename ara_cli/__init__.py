"""Keeps research claims honest: a claim's status is computed from its evidence."""

# This file is imported by every command, and on hosts with an older Python: it imports nothing, and its
# annotations are in quotes.


def results(*claims: str, root: str = ".") -> "list[dict[str, object]]":
    """A row for each trial of the named claims, or of all: `pandas.DataFrame(ara_cli.results())`.

    Each has `claim`, `run`, `seed`, `counted`, `purpose` and `problem`, then the trial's params and metrics.
    `root` is any folder of the project. An unknown claim or a wrong spec raises `errors.AraError`.
    """
    from ara_cli.commands.results import results

    return results(str(root), claims)
