"""The gate for GitHub Actions: annotations, and a step summary."""

import posixpath
from collections.abc import Iterator
from itertools import accumulate, takewhile

from ara_cli.report import markdown
from ara_cli.report.console import plain
from ara_cli.report.standing import failure, standing
from ara_cli.report.table import totals
from ara_cli.views.view import Gated, GateView, Problem
from ara_cli.views.wording import plural

ANNOTATIONS = 10  # GitHub shows no more of one level from one step
SUMMARY_BYTES = 900_000  # and drops a summary over 1 MiB

_IN_MESSAGE = {ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n"}
_IN_PROPERTY = {ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n:,"}


def _annotation(folder: str, where: Gated | Problem, title: str, lines: list[str]) -> str:
    file = posixpath.normpath(posixpath.join(folder, where["file"]))
    properties = {"file": file, "line": str(where["line"] or 1), "title": title}
    listed = ",".join(f"{key}={plain(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::error {listed}::" + plain("\n".join(lines)).translate(_IN_MESSAGE)


def annotations(gate: GateView, folder: str) -> list[str]:
    """`folder` is the project's place in the repository."""
    found = [
        _annotation(folder, problem, "ara gate", [problem["message"], *problem["hints"]])
        for problem in (*gate["errors"], *gate["lost"])
    ]
    for claim in (claim for claim in gate["claims"] if not claim["ok"]):
        found.append(_annotation(folder, claim, f"{claim['id']}: {standing(claim)}", failure(claim)))
    if len(found) > ANNOTATIONS:
        found[ANNOTATIONS - 1 :] = [
            f"::error title=ara gate::and {len(found) - ANNOTATIONS + 1:,} more; see the step summary"
        ]
    return found


def _summary_lines(gate: GateView) -> Iterator[str]:
    claims = gate["claims"]
    yield "## ara gate passed" if gate["ok"] else "## ara gate failed"
    yield from ("", markdown.text(totals(claims)), "")
    yield from markdown.problem_list([*gate["errors"], *gate["lost"]])
    yield from markdown.objection_list({claim["id"]: claim["reasons"] for claim in claims})
    yield from ("", *markdown.status_table(sorted(claims, key=lambda claim: claim["ok"])))
    if flags := markdown.flag_list(claims):
        yield from ("", "The flags mean:", "", *flags)


def summary(gate: GateView) -> bytes:
    lines = [f"{line}\n".encode(errors="backslashreplace") for line in _summary_lines(gate)]
    kept = len(list(takewhile(lambda size: size <= SUMMARY_BYTES, accumulate(map(len, lines)))))
    if kept < len(lines):
        lines[kept:] = [f"\n{plural(len(lines) - kept, 'more line')} did not fit; see the log.\n".encode()]
    return b"".join(lines)
