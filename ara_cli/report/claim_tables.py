"""The table of claims, and the table of one claim's checks."""

from collections.abc import Sequence

from ara_cli.report import grid, seeds, standing
from ara_cli.report.grid import Grid
from ara_cli.views import wording
from ara_cli.views.view import CheckView, Detail, Summary

_MARKS = {"pass": "✓", "fail": "✗", "invalid": "!", "undecided": "?", "open": ""}


def _joined(*parts: str) -> str:
    return "; ".join(filter(None, parts))


def statuses(claims: Sequence[Summary]) -> Grid:
    rows = []
    for claim in claims:
        count = wording.pass_count(claim["seeds"])
        status = _joined(standing.standing(claim), standing.qualifier(claim))
        rows.append((claim["id"], status, count, claim["deciding"], claim["statement"]))
    all_counted = not any(claim["seeds"]["pooled"] or claim["seeds"]["identical"] for claim in claims)
    header = "Seeds passed" if all_counted else "Seeds"
    return grid.of_words(("Claim", "Status", header, "Decided by", "Statement"), rows)


def after_status(claim: Detail) -> str:
    """The rest of the line that gives a claim's status above its checks."""
    return "".join(f"; {part}" for part in (standing.qualifier(claim), standing.seed_count(claim)) if part)


def _check_row(check: CheckView, claim: Detail, usual: frozenset[int]) -> tuple[str, ...]:
    name = f"{check['name']} (held)" if check["held"] else check["name"]
    verdict = f"{_MARKS[check['state']]} {standing.seeds_counted(check, claim)}".strip()
    return (
        name,
        check["comparison"],
        check["role"],
        standing.ours(check),
        check["bound"],
        wording.against(check["reference"]),
        _joined(verdict, standing.interval(check, claim), standing.other_seeds(check, usual, claim)),
    )


def checks_note(claim: Detail) -> str:
    """What the values of its checks are."""
    usual = seeds.of_most_checks(claim)
    if not usual:
        return ""
    if len(usual) == 1:
        return f"Ours is from {seeds.described(usual, claim)}."
    note = f"Ours is the mean ± standard deviation over {seeds.described(usual, claim)}."
    if any(standing.spread(check).startswith("(") for check in claim["checks"]):
        note += " Where only some seeds pass, their range is in brackets."
    if any(check["against"] for check in claim["checks"]):
        note += " A comparison gives the margin between two arms, seed by seed."
    return note


def checks(claim: Detail) -> Grid:
    usual = seeds.of_most_checks(claim)
    rows = [_check_row(check, claim, usual) for check in claim["checks"]]
    caveats = ", ".join(standing.caveats(claim))
    ours = f"Ours ({caveats})" if caveats else "Ours"
    all_counted = (
        all(check["over"] == "each" for check in claim["checks"]) and not claim["seeds"]["identical"]
    )
    last = "Seeds passed" if all_counted else "Seeds"
    return grid.of_words(
        ("Check", "Arms", "Role", ours, "Bound", "Published", last), rows, checks_note(claim)
    )
