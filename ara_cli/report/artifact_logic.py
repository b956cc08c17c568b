"""The `logic/` folder of an Agent-Native Research Artifact. It says only what specs and records say."""

from collections.abc import Iterator, Mapping, Sequence

from ara_cli.model.arm import as_text
from ara_cli.model.words import PASSING, Status
from ara_cli.report import markdown, seeds
from ara_cli.report.standing import FLAG_MEANINGS, STATUS_MEANINGS, qualifier, standing
from ara_cli.views.moving import FROM_ITS_CHECKS
from ara_cli.views.view import CheckView, Detail
from ara_cli.views.wording import number as shown

Numbers = Mapping[str, str]  # "01", by a claim's id
Fields = Mapping[str, str | Sequence[str]]  # each is text, or a list of names

_THEIR_STATUS: dict[Status, str] = {
    "verified": "supported",
    "pilot_pass": "supported",
    "mixed": "weakened",
    "inconclusive": "testing",
    "failed": "refuted",
    "misdirected": "refuted",
    "downgraded": "withdrawn",
    "open": "hypothesis",
}
_WEAKENING = {"tampered", "loosened", "stale", "undermined", "contested"}
_ROLES = {
    "outcome": "a check of whether it worked",
    "mechanism": "a check of whether it worked for the claimed reason",
    "control": "a check of whether a baseline would have passed too",
    "sanity": "a check of whether the run is fit to judge",
}


def _their_status(claim: Detail) -> str:
    word = _THEIR_STATUS[claim["status"]]
    return "weakened" if word == "supported" and _WEAKENING.intersection(claim["flags"]) else word


def _section(heading: str, fields: Fields, level: int = 2) -> Iterator[str]:
    yield from ("", f"{'#' * level} {markdown.text(heading)}")
    for name, value in fields.items():
        if isinstance(value, str):
            text = "<br>".join(map(markdown.text, value.splitlines()))
        else:
            text = ", ".join(markdown.text(item).replace(",", "\\,") for item in value)
        if text:
            yield f"- **{name}**: {text}"


def _results_file(claim: Detail, numbers: Numbers) -> str:
    return f"evidence/results/C{numbers[claim['id']]}.md" if claim["results"] else "none"


def _conditions(claim: Detail) -> str:
    params = (claim["probe"] or {}).get("params", {})
    parts = [f"{name} = {as_text(value)}" for name, value in params.items()]
    parts += [f"{axis} in {', '.join(names)}" for axis, names in claim["axes"].items()]
    if claim["results"]:
        parts.append(f"seeds {', '.join(seeds.ranges([each['seed'] for each in claim['results']]))}")
    return "; ".join(parts) or "none recorded"


def _criterion(check: CheckView) -> str:
    return " ".join(filter(None, (check["name"], check["comparison"], check["bound"])))


def _falsification(claim: Detail) -> str:
    if claim["falsified_if"] or not claim["checks"]:
        return claim["falsified_if"]
    return FROM_ITS_CHECKS + "; ".join(map(_criterion, claim["checks"]))


def claims_file(claims: Sequence[Detail], numbers: Numbers) -> Iterator[str]:
    yield "# Claims"
    for claim in claims:
        number = numbers[claim["id"]]
        basis = [standing(claim), qualifier(claim), claim["why"], *claim["flag_reasons"].values()]
        sources = [f"src/configs/C{number}.yaml"]
        if claim["results"]:
            sources.append(_results_file(claim, numbers))
        fields: Fields = {
            "ID": claim["id"],
            "Aliases": claim["aliases"],
            "Statement": claim["statement"],
            "Conditions": _conditions(claim),
            "Sources": sources,
            "Status": _their_status(claim),
            "Evidence basis": "; ".join(filter(None, basis)),
            "Falsification criteria": _falsification(claim) or "none",
            "Not proved": "\n".join(claim["not_proved"]),
            "Proof": [f"E{number}"] if claim["checks"] else "none",
            "Dependencies": [f"C{numbers[need]}" for need in claim["depends_on"]] or "none",
            "Tags": claim["tags"],
            "Notes": "\n".join(claim["notes"]),
        }
        yield from _section(f"C{number}: {claim['id']}", fields)


def _baselines(claim: Detail) -> list[str]:
    names = []
    for check in claim["checks"]:
        names += [f"{axis}={name}" for axis, name in check["against"].items()]
        if check["role"] == "control" and not check["against"]:
            names.append(check["name"])
    return list(dict.fromkeys(names))


def experiments(claims: Sequence[Detail], numbers: Numbers) -> Iterator[str]:
    tested = {claim["id"] for claim in claims if claim["checks"]}
    yield "# Experiments"
    for claim in claims:
        if not claim["checks"]:
            continue
        number, probe = numbers[claim["id"]], claim["probe"] or {}
        fields: Fields = {
            "Verifies": f"C{number}",
            "Evidence": _results_file(claim, numbers),
            "Run": probe.get("command") or probe.get("function") or "results were made outside ara",
            "Setup": f"params, seeds and thresholds are in src/configs/C{number}.yaml",
            "Procedure": "get a result for each seed, and judge it by every check",
            "Metrics": list(dict.fromkeys(check["metric"] for check in claim["checks"])),
            "Expected outcome": f"the claim is judged {claim['expect']}",
            "Baselines": _baselines(claim) or "none",
            "Dependencies": [f"E{numbers[need]}" for need in claim["depends_on"] if need in tested] or "none",
        }
        yield from _section(f"E{number}: {claim['id']}", fields)


def problem(claims: Sequence[Detail], numbers: Numbers) -> Iterator[str]:
    """What has been measured, and what has not yet been shown."""
    yield from ("# Problem", "", "## Observations")
    for index, claim in enumerate((claim for claim in claims if claim["results"]), 1):
        fields = {
            "Statement": f"C{numbers[claim['id']]} is {standing(claim)}: {claim['why']}",
            "Evidence": _results_file(claim, numbers),
        }
        yield from _section(f"O{index}: {claim['id']}", fields, level=3)
    yield from ("", "## Gaps")
    for index, claim in enumerate((claim for claim in claims if claim["status"] not in PASSING), 1):
        fields = {"Statement": f"Not shown: {claim['statement']}", "Status": standing(claim)}
        yield from _section(f"G{index}: {claim['id']}", fields, level=3)


def concepts(claims: Sequence[Detail]) -> Iterator[str]:
    meanings: dict[str, str] = {"seed": "one repetition of an experiment, with random numbers of its own"}
    for claim in claims:
        meanings[claim["status"]] = f"a status: {STATUS_MEANINGS[claim['status']]}"
        meanings |= {flag: f"a flag on a status: {FLAG_MEANINGS[flag]}" for flag in claim["flags"]}
        meanings |= {check["role"]: _ROLES[check["role"]] for check in claim["checks"]}
    yield "# Concepts"
    for term, meaning in meanings.items():
        yield from _section(term, {"Definition": meaning})


def related_work(claims: Sequence[Detail], numbers: Numbers) -> Iterator[str]:
    yield "# Related work"
    count = 0
    for claim in claims:
        referred = [check for check in claim["checks"] if check["reference"] is not None]
        values = {check["name"]: shown(check["reference"], 15) for check in referred}
        if values:
            count += 1
            fields: Fields = {
                "Type": "baseline",
                "Reference values": [f"{name} {value}" for name, value in values.items()],
                "Claims affected": f"C{numbers[claim['id']]}",
            }
            yield from _section(f"RW{count:02}: the reference values of {claim['id']}", fields)
    if not count:
        yield from ("", "No check names a reference value.")


def constraints(claims: Sequence[Detail], numbers: Numbers) -> Iterator[str]:
    yield "# Constraints"
    for claim in claims:
        fields = {
            "Tested under": _conditions(claim),
            "Not proved": "\n".join(claim["not_proved"]),
            "Caveats": "\n".join([*claim["flag_reasons"].values(), *claim["remarks"]]),
        }
        yield from _section(f"C{numbers[claim['id']]}: {claim['id']}", fields)
