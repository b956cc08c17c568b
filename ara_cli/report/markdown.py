"""Markdown. Users' text passes through `text`, and nothing here changes unless the evidence does."""

import re
from collections.abc import Iterator, Sequence

from ara_cli.report import standing
from ara_cli.report.console import one_line
from ara_cli.report.table import problem_lines, totals
from ara_cli.views import wording
from ara_cli.views.view import Detail, Problem, Summary

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}  # these hold inside an HTML block too
_MARKUP = re.compile(r"[&<>\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+]|^-(?![\d.])|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_MARKS = {"pass": "✓", "fail": "✗", "invalid": "!", "undecided": "?", "open": ""}


def text(words: str) -> str:
    escaped = _MARKUP.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), one_line(words))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Of plain cells. A column with nothing in it is left out."""
    used = [column for column in range(len(headers)) if any(row[column] for row in rows)]
    lines = [f"| {' | '.join(text(row[column]) for column in used)} |" for row in (headers, *rows)]
    return [lines[0], "|" + "---|" * len(used), *lines[1:]] if used else []


def status_table(claims: Sequence[Summary]) -> list[str]:
    rows = [
        (
            claim["id"],
            "; ".join(filter(None, [standing.standing(claim), standing.qualifier(claim)])),
            wording.pass_count(claim["seeds"]),
            claim["deciding"],
            claim["statement"],
        )
        for claim in claims
    ]
    return table(("Claim", "Status", "Seeds passed", "Decided by", "Statement"), rows)


def checks_block(claim: Detail) -> list[str]:
    count = claim["seeds"]
    parts = [
        f"**{standing.standing(claim)}**",
        standing.qualifier(claim),
        f"{count['passed']} of {wording.plural(count['total'], 'seed')} passed" * bool(count["total"]),
    ]
    rows = [
        (
            check["name"] + " (held)" * check["held"],
            check["role"],
            standing.ours(check),
            check["bound"],
            wording.against(check["reference"]),
            f"{_MARKS[check['state']]} {standing.seeds_passed(check)}".strip(),
        )
        for check in claim["checks"]
    ]
    caveats = ", ".join(standing.caveats(claim))
    headers = (
        "Check",
        "Role",
        f"Ours ({caveats})" if caveats else "Ours",
        "Bound",
        "Published",
        "Seeds passed",
    )
    headline = f"{text(claim['id'])}: {'; '.join(filter(None, parts))}."
    return [headline, "", *table(headers, rows)] if rows else [headline]


def claim_section(claim: Detail) -> Iterator[str]:
    yield from (f"## {text(claim['id'])}", "", text(claim["statement"]), "", *checks_block(claim), "")
    links = [("Rests on", ", ".join(claim["depends_on"])), ("Supports", ", ".join(claim["dependents"]))]
    for label, words in (*standing.facts(claim), *links, ("Spec", claim["file"])):
        if words:
            yield f"- **{label}:** {text(words)}"
    events = [
        (event["id"], event["kind"], event["text"], event["standing"], event["by"])
        for event in claim["history"]
    ]
    if events:
        yield from ("", *table(("Record", "Kind", "Outcome", "Standing", "By"), events))


def problem_list(problems: Sequence[Problem]) -> list[str]:
    return [f"- {text('; '.join(map(str.strip, problem_lines([each], False))))}" for each in problems]


def report(title: str, claims: Sequence[Detail], problems: Sequence[Problem]) -> Iterator[str]:
    yield from (f"# Claims of {text(title)}", "", text(totals(claims)).rstrip(":") + ".", "")
    if problems:
        yield from (
            "These specs cannot be used, so their claims are missing:",
            "",
            *problem_list(problems),
            "",
        )
    yield from status_table(claims)
    for claim in claims:
        yield from ("", *claim_section(claim))
