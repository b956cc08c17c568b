"""A line for each claim, and the gate's verdict. Written without rich, which is slow at a thousand rows."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from ara_cli.errors import AraError
from ara_cli.report.console import STYLES, cells, error_lines, in_colour, one_line, plain, styled, width
from ara_cli.views.view import GateView, Problem, Step, Summary
from ara_cli.views.wording import pass_count, plural

_AGES = ((86400, "d"), (3600, "h"), (60, "m"))
_WIDEST_PADDING = 40
_LEAST_DETAIL = 12


def age(at: str | None) -> str:
    if at is None:
        return ""
    seconds = time.time() - datetime.fromisoformat(at).timestamp()
    return next((f"{seconds // unit:.0f}{letter}" for unit, letter in _AGES if seconds >= unit), "now")


def _detail(claim: Summary) -> str:
    parts = [claim["in_progress"], claim["deciding"]]
    if claim["status"] == "downgraded":
        parts[1] = f"computed: {claim['verdict']}"
    elif claim["verdict"] == claim["expect"] not in ("pilot_pass", "verified", "open"):
        parts[1] = f"{parts[1]} (expected)"
    return one_line("; ".join(filter(None, parts)))


def _fit(text: str, room: int) -> str:
    if cells(text) <= room:
        return text
    while cells(text) >= room:
        text = text[: min(room, len(text) - 1)]
    return text + "…"


def claim_lines(claims: Sequence[Summary]) -> Iterator[str]:
    colour = in_colour(sys.stdout)
    rows = [("CLAIM", "STATUS", "FLAGS", "SEEDS PASSED", "AGE", "DECIDED BY")]
    rows += [
        (
            plain(c["id"]),
            c["label"],
            ",".join(c["flags"]),
            pass_count(c["seeds"]),
            age(c["updated"]),
            _detail(c),
        )
        for c in claims
    ]
    used = [column for column in range(6) if any(row[column] for row in rows[1:])]
    widths = {
        column: min(_WIDEST_PADDING, max(cells(row[column]) for row in rows)) for column in used if column < 5
    }
    room = (
        max(_LEAST_DETAIL, width() - sum(widths.values()) - 2 * len(widths)) if sys.stdout.isatty() else 200
    )
    for row, claim in zip(rows, (None, *claims), strict=True):
        styles = ("", STYLES[claim["status"]], "yellow", "", "dim", "") if claim else ("dim",) * 6
        yield "  ".join(
            styled(row[column] if column < 5 else _fit(row[column], room), styles[column], colour)
            + " " * (widths.get(column, 0) - cells(row[column]))
            for column in used
        )


def totals(claims: Sequence[Summary]) -> str:
    counts = Counter(claim["status"] for claim in claims).most_common()
    counts_of_flags = Counter(flag for claim in claims for flag in claim["flags"]).most_common()
    groups = [", ".join(f"{count:,} {word}" for word, count in group) for group in (counts, counts_of_flags)]
    return f"{plural(len(claims), 'claim')}: {'; '.join(filter(None, groups))}"


def problem_lines(problems: Sequence[Problem], colour: bool) -> Iterator[str]:
    for problem in problems:
        error = AraError(problem["message"], file=problem["file"], line=problem["line"])
        yield from error_lines(str(error), problem["hints"], colour)


def step_lines(steps: Sequence[Step], colour: bool) -> Iterator[str]:
    """A command is never wrapped, so that it can be pasted."""
    for step in steps:
        command, why = plain(step["command"]), plain(step["why"])
        if not command:
            yield f"  {why}"
        elif cells(command) + cells(why) + 6 <= width():
            yield f"  {styled(command, 'cyan', colour)}  {styled('# ' + why, 'dim', colour)}"
        else:
            yield from (f"  {styled('# ' + why, 'dim', colour)}", f"  {styled(command, 'cyan', colour)}")


def gate_lines(gate: GateView) -> Iterator[str]:
    colour = in_colour(sys.stdout)
    failing = [claim for claim in gate["claims"] if not claim["ok"]]
    for claim in failing:
        where = styled(plain(f"{claim['file']}:{claim['line']}"), "dim", colour)
        yield f"{styled('FAIL', 'bold red', colour)} {plain(claim['id'])}  {where}"
        yield from (f"  {one_line(reason)}" for reason in claim["reasons"])
        yield from step_lines(claim["next"], colour)
        yield ""
    yield from problem_lines(gate["lost"], colour)
    if sum("stale" in claim["flags"] for claim in failing) > 1:
        yield "For all the stale claims at once:"
        yield from ("  ara run --stale", '  ara freeze --stale --reason "WHY"', "")
    if gate["ok"]:
        yield f"{styled('gate passed', 'bold green', colour)}: {totals(gate['claims'])}"
        return
    counts = [
        f"{len(failing):,} of {plural(len(gate['claims']), 'claim')} not as expected" * bool(failing),
        plural(len(gate["errors"]), "spec error") * bool(gate["errors"]),
        "evidence is lost or has no claim" * bool(gate["lost"]),
    ]
    yield f"{styled('gate failed', 'bold red', colour)}: {'; '.join(filter(None, counts))}"


def host_lines(hosts: Sequence[dict[str, Any]]) -> Iterator[str]:
    colour = in_colour(sys.stdout)
    for host in hosts:
        state = styled("ok", "green", colour) if host["ok"] else styled("FAIL", "bold red", colour)
        yield f"{plain(host['name'])} ({host['backend']})  {state}"
        lines = [host["problem"]]
        if host["ok"]:
            torch = f"torch {host['torch']}" if host["torch"] else "no torch"
            lines = [
                f"{host['hostname']}: Python {host['python']}, {torch}",
                f"devices: {', '.join(host['devices'])}",
            ]
            lines += [f"partition {partition}" for partition in host.get("partitions", ())]
        yield from (f"  {plain(line)}" for line in (*lines, *host["hints"]))
