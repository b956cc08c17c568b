"""The claims as an Agent-Native Research Artifact, which numbers them C01, C02 and so on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import yaml

from ara_cli.model.words import Status
from ara_cli.report import markdown
from ara_cli.report.standing import qualifier, standing
from ara_cli.views.view import Detail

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
_WEAKENING = {"tampered", "loosened", "stale", "undermined"}


def _their_status(claim: Detail) -> str:
    word = _THEIR_STATUS[claim["status"]]
    return "weakened" if word == "supported" and _WEAKENING.intersection(claim["flags"]) else word


def _section(heading: str, fields: Mapping[str, str | Sequence[str]]) -> Iterator[str]:
    """A field is text, or a list of names."""
    yield from ("", f"## {markdown.text(heading)}")
    for name, value in fields.items():
        if isinstance(value, str):
            text = "<br>".join(map(markdown.text, value.splitlines()))
        else:
            text = ", ".join(markdown.text(item).replace(",", "\\,") for item in value)
        if text:
            yield f"- **{name}**: {text}"


def _claims(claims: Sequence[Detail], numbers: Mapping[str, str]) -> Iterator[str]:
    yield "# Claims"
    for claim in claims:
        number = numbers[claim["id"]]
        basis = [standing(claim), qualifier(claim), claim["why"], *claim["flag_reasons"].values()]
        fields: dict[str, str | list[str]] = {
            "ID": claim["id"],
            "Aliases": claim["aliases"],
            "Statement": claim["statement"],
            "Status": _their_status(claim),
            "Evidence basis": "; ".join(filter(None, basis)),
            "Falsification criteria": claim["falsified_if"],
            "Not proved": "\n".join(claim["not_proved"]),
            "Proof": [f"E{number}"] if claim["checks"] else "none",
            "Dependencies": [f"C{numbers[need]}" for need in claim["depends_on"]] or "none",
            "Tags": claim["tags"],
            "Notes": "\n".join(claim["notes"]),
        }
        yield from _section(f"C{number}: {claim['id']}", fields)


def _experiments(claims: Sequence[Detail], numbers: Mapping[str, str]) -> Iterator[str]:
    yield "# Experiments"
    for claim in (claim for claim in claims if claim["checks"]):
        number, probe, checks = numbers[claim["id"]], claim["probe"] or {}, claim["checks"]
        fields: dict[str, str | list[str]] = {
            "Verifies": f"C{number}",
            "Run": probe.get("command") or probe.get("function") or "results were made outside ara",
            "Setup": f"params, seeds and thresholds are in src/configs/C{number}.yaml",
            "Procedure": "get a result for each seed, and judge it by every check",
            "Metrics": list(dict.fromkeys(check["metric"] for check in checks)),
            "Expected outcome": f"the claim is judged {claim['expect']}",
            "Baselines": [check["name"] for check in checks if check["role"] == "control"] or "none",
        }
        yield from _section(f"E{number}: {claim['id']}", fields)


def _tree(claims: Sequence[Detail], numbers: Mapping[str, str]) -> list[dict[str, Any]]:
    serial = count(1)

    def node(kind: str, title: str, **fields: str) -> dict[str, Any]:
        return {
            "id": f"N{next(serial):02}",
            "type": kind,
            "title": title,
            "support_level": "explicit",
            **fields,
        }

    tree = []
    for claim in claims:
        title = f"C{numbers[claim['id']]}: {claim['id']}"
        outcome = f"{standing(claim)}: {claim['why']}"
        question, children = node("question", title, description=claim["statement"]), []
        if claim["results"]:
            children.append(node("experiment", f"E{numbers[claim['id']]}: {claim['id']}", result=outcome))
        if claim["status"] in ("downgraded", "misdirected", "failed"):
            lesson = (
                claim["downgrade"]["text"] if claim["downgrade"] else f"'{claim['deciding']}' does not hold"
            )
            children.append(
                node("dead_end", title, hypothesis=claim["statement"], failure_mode=outcome, lesson=lesson)
            )
        tree.append(question | {"children": children} if children else question)
    return tree


def _results(claim: Detail) -> Iterator[str]:
    by_seed = [
        {each["seed"]: each["problem"] or each["value"] for each in c["values"]} for c in claim["checks"]
    ]
    rows = [
        [
            str(seed["seed"]),
            seed["run"] or "",
            seed["verdict"],
            *(str(v.get(seed["seed"], "")) for v in by_seed),
        ]
        for seed in claim["results"]
    ]
    yield from (*markdown.claim_section(claim), "")
    yield from markdown.table(["Seed", "Run", "Verdict", *(check["name"] for check in claim["checks"])], rows)


def _environments(claims: Sequence[Detail]) -> Iterator[str]:
    rows = {
        (
            *(str(seen.get(key, "")) for key in ("platform", "python", "device", "gpu")),
            ", ".join(f"{name} {version}" for name, version in sorted(seen.get("libraries", {}).items())),
        )
        for claim in claims
        for run in claim["provenance"]
        for seen in run["environments"]
    }
    table = markdown.table(("Platform", "Python", "Device", "GPU", "Libraries"), sorted(rows))
    yield from ("# Environment", "", *(table or ["No counted result was made under ara."]))


def _yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=100).rstrip("\n")


def artifact(title: str, year: int, claims: Sequence[Detail], specs: Sequence[str]) -> dict[str, str]:
    """Each file's text, by its path. `specs` are the texts of the claims' specs."""
    numbers = {claim["id"]: f"{index:02}" for index, claim in enumerate(claims, 1)}
    authors = sorted({event["by"] for claim in claims for event in claim["history"]} - {""})
    front = _yaml({"title": title, "authors": authors, "year": year})
    tested = {f"results/C{numbers[claim['id']]}.md": claim for claim in claims if claim["results"]}
    index = [(file, f"C{numbers[c['id']]}", c["id"], standing(c)) for file, c in tested.items()]
    files: dict[str, Iterable[str]] = {
        "PAPER.md": [
            "---",
            front,
            "---",
            "",
            f"# {markdown.text(title)}",
            "",
            *markdown.status_table(claims),
        ],
        "logic/claims.md": _claims(claims, numbers),
        "logic/experiments.md": _experiments(claims, numbers),
        "trace/exploration_tree.yaml": [_yaml({"tree": _tree(claims, numbers)})],
        "src/environment.md": _environments(claims),
        "evidence/README.md": ["# Evidence", "", *markdown.table(("File", "Claim", "ID", "Status"), index)],
        **{f"evidence/{file}": _results(claim) for file, claim in tested.items()},
    }
    configs = {f"src/configs/C{n}.yaml": spec for n, spec in zip(numbers.values(), specs, strict=True)}
    return {path: "".join(f"{line}\n" for line in lines) for path, lines in files.items()} | configs
