"""One claim in full, for the terminal."""

import sys
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from ara_cli.report.boxes import labelled, rendered, text
from ara_cli.report.console import STYLES, in_colour, one_line, plain
from ara_cli.report.margins import arm_tables, checks_table
from ara_cli.report.table import step_lines
from ara_cli.views import wording
from ara_cli.views.view import Detail, Event, Provenance

LISTED = 8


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
        facts += [seen.get("hostname"), seen.get("gpu") or seen.get("device"), f"Python {seen.get('python')}"]
        if torch := seen.get("libraries", {}).get("torch"):
            facts.append(f"torch {torch}")
    if run["commit"]:
        facts.append(f"commit {run['commit'][:8]}{' with changes' if run['dirty'] else ''}")
    return ", ".join(filter(None, facts))


def _seeds(claim: Detail) -> str:
    """Those that did not pass, unless "Why" has said it all."""
    by_reason: dict[str, list[object]] = {}
    for seed in claim["results"]:
        if seed["verdict"] != "pass":
            by_reason.setdefault(f"{seed['verdict']}: {seed['why']}", []).append(
                seed["source"] or seed["seed"]
            )
    if len({seed["verdict"] for seed in claim["results"]}) == 1 and not claim["seeds"]["invalid"]:
        return ""
    if len(by_reason) == 1 and not claim["seeds"]["passed"]:
        return ""
    return _some([f"{wording.listing(seeds)} {one_line(why)}" for why, seeds in by_reason.items()])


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
        yield "Needed by", wording.listing(claim["dependents"], 20)
        yield "Made on", _some(list(dict.fromkeys(filter(None, map(_made, claim["provenance"])))))
        yield "History", _some([_event(event) for event in reversed(claim["history"])])
        yield "Spec", claim["file"]


def _seed_count(claim: Detail) -> Text:
    """No seed is said to pass a pooled check."""
    count = claim["seeds"]
    pooled = {check["state"] for check in claim["checks"] if check["over"] != "each"}
    if count["identical"]:
        return Text(f"{count['total']} seeds that do not differ, so they count as one")
    if count["pooled"] or pooled & {"fail", "undecided"}:
        seeds = [seed["seed"] for seed in claim["results"] if seed["verdict"] != "invalid"]
        line = Text(f"pooled over {wording.seed_list(seeds)}" if seeds else "no seed to pool yet")
    else:
        passed, _, bound = wording.pass_count({**count, "plain": False}).partition(" ")
        line = Text(f"{passed} seeds pass")
        if bound:
            line.append(f" (pass rate {bound.strip('()')}, with 95% confidence)", "dim")
    if count["plain"]:
        line.append(" (a pooled check has no confidence bound)", "dim")
    return line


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
    if claim["seeds"]["total"]:
        line.append("\n")
        line.append_text(_seed_count(claim))
    return line


def claim_in_full(claim: Detail, full: bool = True) -> Iterator[str]:
    """`full` adds the history and provenance."""
    table: list[RenderableType] = list(arm_tables(claim["axes"], claim["arms"], claim["checks"]))
    if claim["checks"]:
        table += [checks_table(claim["checks"]), ""]
    statement = text(one_line(claim["statement"]))
    yield from rendered(_headline(claim), "", statement, "", *table, labelled(list(_facts(claim, full))))
    if claim["next"] and not claim["in_progress"]:
        yield from rendered("", text("Next", "bold"))
        yield from step_lines(claim["next"], in_colour(sys.stdout))
