"""One claim in full, for the terminal."""

import sys
from collections.abc import Iterator, Sequence
from typing import get_args

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from ara_cli.model.words import Role
from ara_cli.report.boxes import WIDEST, labelled, new_table, rendered, text
from ara_cli.report.console import STYLES, in_colour, one_line, plain, width
from ara_cli.report.table import step_lines
from ara_cli.views import wording
from ara_cli.views.view import CheckView, Detail, Event, Provenance

LISTED = 8
_NAME_ON_ONE_LINE = 28
_BOUND_WIDTH = 14
_MARKS = {"pass": "✓", "fail": "✗", "invalid": "!", "undecided": "?", "open": "·"}


def _check_cells(check: CheckView) -> dict[str, Text]:
    value = f"{wording.measured(check)} {wording.spread(check)}".strip().replace("± ", "±")
    if isinstance(check["value"], list):
        value = value.replace(" ±", "\n±")
    if bounds := wording.pooled_bounds(check):
        value += f"\n95%: {bounds}"
    counted = check["values"] and check["over"] == "each"
    mark = Text(_MARKS[check["state"]], STYLES[check["state"]])
    return {
        "check": Text.assemble(mark, " ", one_line(check["name"]) + " (held)" * check["held"]),
        "value": text(value, STYLES[check["state"]] if check["state"] != "pass" else ""),
        "bound": text(check["bound"]),
        "published": text(wording.against(check["reference"]), "dim"),
        "seeds": text(f"{check['passed']}/{len(check['values'])}" if counted else ""),
    }


def checks_table(checks: Sequence[CheckView]) -> Table:
    """Grouped by role, which leaves 80 columns enough room for the numbers."""
    rows = [(check["role"], _check_cells(check)) for check in checks]
    used = [header for header in rows[0][1] if any(row[header] for _, row in rows)]
    table = new_table(*used)
    table.columns[0].no_wrap = max(row["check"].cell_len for _, row in rows) <= _NAME_ON_ONE_LINE
    table.columns[used.index("bound")].max_width = _BOUND_WIDTH if width() < WIDEST else None
    for role in get_args(Role):
        if group := [row for of_role, row in rows if of_role == role]:
            table.add_row(text(role, "dim"))
            for row in group:
                table.add_row(*(row[header] for header in used))
    return table


def _sentence(words: str) -> str:
    """A path or a name at its start keeps its case."""
    words = one_line(words)
    first = words[:1].upper() if words.partition(" ")[0].rstrip(":,").isalpha() else words[:1]
    return first + words[1:] + "." * (words[-1:] not in ".?")


def _some(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - LISTED} more (--json has them all)"] if len(lines) > LISTED else []
    return "\n".join([*lines[:LISTED], *more])


def _event(event: Event) -> str:
    standing = f" ({event['standing']})" if event["standing"] else f" ({event['by']})"
    return f"{event['id']} {event['kind'].replace('_', ' ')}: {one_line(event['text'])}{standing}"


def _made(run: Provenance) -> str:
    facts = []
    for seen in run["environments"][:1]:
        versions = [
            f"{name} {version}" for name, version in seen.get("libraries", {}).items() if name == "torch"
        ]
        facts += [
            seen.get("hostname"),
            seen.get("gpu") or seen.get("device"),
            f"Python {seen.get('python')}",
            *versions,
        ]
    facts.append(run["commit"] and f"commit {run['commit'][:8]}{' with changes' * bool(run['dirty'])}")
    return ", ".join(filter(None, facts))


def _seeds(claim: Detail) -> str:
    by_reason: dict[str, list[object]] = {}
    for seed in claim["results"]:
        if seed["verdict"] != "pass":
            by_reason.setdefault(f"{seed['verdict']}: {seed['why']}", []).append(
                seed["source"] or seed["seed"]
            )
    alike = len({seed["verdict"] for seed in claim["results"]}) == 1 and not claim["seeds"]["invalid"]
    alike |= len(by_reason) == 1 and not claim["seeds"]["passed"]  # "Why" has said it all
    return (
        ""
        if alike
        else _some([f"{wording.listing(seeds)} {one_line(why)}" for why, seeds in by_reason.items()])
    )


def _facts(claim: Detail, full: bool) -> Iterator[tuple[str, str]]:
    if downgrade := claim["downgrade"]:
        yield "Downgraded", f"by {downgrade['by']} on {downgrade['at'][:10]}: {downgrade['text']}"
    yield "Why", _sentence(claim["why"])
    yield "Seeds", _seeds(claim)
    for flag, reason in claim["flag_reasons"].items():
        yield flag, _sentence(reason)
    yield "In progress", claim["in_progress"]
    yield "Note", "\n".join(map(_sentence, claim["remarks"]))
    yield "Not proved", "\n".join(f"- {one_line(item)}" for item in claim["not_proved"])
    if full:
        yield "Wrong if", one_line(claim["falsified_if"])
        yield "Notes", "\n".join(claim["notes"])
        yield "Rests on", wording.listing(claim["depends_on"], 20)
        yield "Supports", wording.listing(claim["dependents"], 20)
        yield "Made on", _some(list(dict.fromkeys(filter(None, map(_made, claim["provenance"])))))
        yield "History", _some([_event(event) for event in reversed(claim["history"])])
        yield "Spec", claim["file"]


def _headline(claim: Detail) -> Text:
    line = Text.assemble(
        (plain(claim["id"]), "bold"), "  ", (claim["label"], f"bold {STYLES[claim['status']]}")
    )
    if claim["status"] == "downgraded":
        line.append(f"  computed: {claim['verdict']}")
    elif claim["expect"] != "pilot_pass" and claim["checks"]:
        line.append(
            "  as expected" if claim["expect"] == claim["verdict"] else f"  expected {claim['expect']}", "dim"
        )
    if claim["flags"]:
        line.append(f"  {', '.join(claim['flags'])}", "yellow")
    count = claim["seeds"]
    pooled = [check["state"] for check in claim["checks"] if check["over"] == "mean"]
    if count["total"] and {"fail", "undecided"} & set(pooled):
        outcome = "fails" if "fail" in pooled else "is undecided"
        line.append(f"\nno seed passes, as a check over their mean {outcome}")
    elif count["total"]:
        passed, _, bound = wording.pass_count(count).partition(" ")
        line.append(f"\n{passed} seeds pass")
        line.append(f" (pass rate {bound.strip('()')}, with 95% confidence)" if bound else "", "dim")
    return line


def claim_in_full(claim: Detail, full: bool = True) -> Iterator[str]:
    """`full` adds the history and provenance."""
    table: list[RenderableType] = [checks_table(claim["checks"]), ""] if claim["checks"] else []
    statement = text(one_line(claim["statement"]))
    yield from rendered(_headline(claim), "", statement, "", *table, labelled(list(_facts(claim, full))))
    if claim["next"] and not claim["in_progress"]:
        yield from rendered("", text("Next", "bold"))
        yield from step_lines(claim["next"], in_colour(sys.stdout))
