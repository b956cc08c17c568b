"""The claims as an Agent-Native Research Artifact, which numbers them C01, C02 and so on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

import yaml

from ara_cli.report import artifact_logic as logic
from ara_cli.report import markdown
from ara_cli.report.standing import standing
from ara_cli.views.view import CheckView, Detail
from ara_cli.views.wording import listing

_LAYERS = {
    "Cognitive layer": {
        "logic/problem.md": "the observations so far, and the gaps",
        "logic/claims.md": "each claim, with its status",
        "logic/concepts.md": "the terms that the statuses use",
        "logic/experiments.md": "how each claim is tested",
        "logic/related_work.md": "published values that the checks refer to",
        "logic/solution/constraints.md": "what the claims do not show",
    },
    "Physical layer": {
        "src/environment.md": "where the results were made",
        "src/configs/": "each claim's spec, with its params, seeds and thresholds",
    },
    "Exploration graph": {"trace/exploration_tree.yaml": "questions, experiments and dead ends"},
    "Evidence": {"evidence/README.md": "which table of results bears on which claim"},
}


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
            lesson = f"'{claim['deciding']}' does not hold"
            if claim["downgrade"]:
                lesson = claim["downgrade"]["text"]
            children.append(
                node("dead_end", title, hypothesis=claim["statement"], failure_mode=outcome, lesson=lesson)
            )
        tree.append(question | {"children": children} if children else question)
    return tree


def _column(check: CheckView) -> str:
    return f"{check['name']} ({check['comparison']})" if check["comparison"] else check["name"]


def _results(claim: Detail, number: str) -> Iterator[str]:
    cells: dict[tuple[int, int], str] = {}
    for index, check in enumerate(claim["checks"]):
        for each in check["values"]:
            cells[each["seed"], index] = each["problem"] or str(each["value"])
    rows = []
    for seed in claim["results"]:
        values = [cells.get((seed["seed"], index), "") for index in range(len(claim["checks"]))]
        rows.append([str(seed["seed"]), seed["run"] or "", seed["verdict"], *values])
    runs = ", ".join(run["run"] for run in claim["provenance"]) or "no run that counts"
    yield from (f"# Results of C{number}", "", f"- **Source**: {runs}", "")
    yield from (*markdown.claim_section(claim), "")
    yield from markdown.table(["Seed", "Run", "Verdict", *map(_column, claim["checks"])], rows)


def _environment_row(seen: Mapping[str, Any]) -> tuple[str, ...]:
    libraries = [f"{name} {version}" for name, version in sorted(seen.get("libraries", {}).items())]
    return *(str(seen.get(key, "")) for key in ("platform", "python", "device", "gpu")), ", ".join(libraries)


def _environments(claims: Sequence[Detail]) -> Iterator[str]:
    rows: set[tuple[str, ...]] = set()
    for claim in claims:
        for run in claim["provenance"]:
            rows.update(map(_environment_row, run["environments"]))
    table = markdown.table(("Platform", "Python", "Device", "GPU", "Libraries"), sorted(rows))
    yield from ("# Environment", "", *(table or ["No counted result was made under ara."]))


def _yaml(data: object) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=100).rstrip("\n")


def _authors(claims: Sequence[Detail]) -> list[str]:
    return sorted({event["by"] for claim in claims for event in claim["history"]} - {""})


def _paper(title: str, year: int, claims: Sequence[Detail]) -> Iterator[str]:
    yield from ("---", _yaml({"title": title, "authors": _authors(claims), "year": year}), "---")
    yield from ("", f"# {markdown.text(title)}", "", *markdown.status_table(claims))
    yield from ("", "## Layer Index")
    for layer, files in _LAYERS.items():
        yield from ("", f"### {layer}", "", *markdown.table(("File", "Holds"), list(files.items())))


def artifact(title: str, year: int, claims: Sequence[Detail], specs: Sequence[str]) -> dict[str, str]:
    """Each file's text, by its path. `specs` are the texts of the claims' specs."""
    numbers = {claim["id"]: f"{index:02}" for index, claim in enumerate(claims, 1)}
    files: dict[str, Iterable[str]] = {
        "PAPER.md": _paper(title, year, claims),
        "logic/problem.md": logic.problem(claims, numbers),
        "logic/claims.md": logic.claims_file(claims, numbers),
        "logic/concepts.md": logic.concepts(claims),
        "logic/experiments.md": logic.experiments(claims, numbers),
        "logic/related_work.md": logic.related_work(claims, numbers),
        "logic/solution/constraints.md": logic.constraints(claims, numbers),
        "trace/exploration_tree.yaml": [_yaml({"tree": _tree(claims, numbers)})],
        "src/environment.md": _environments(claims),
    }
    index = []
    for claim in claims:
        number = numbers[claim["id"]]
        if claim["results"]:
            files[f"evidence/results/C{number}.md"] = _results(claim, number)
            index.append((f"results/C{number}.md", f"C{number}", claim["id"], standing(claim)))
    table = markdown.table(("File", "Claim", "ID", "Status"), index)
    files["evidence/README.md"] = ["# Evidence", "", *(table or ["No claim has a result yet."])]
    texts = {path: "".join(f"{line}\n" for line in lines) for path, lines in files.items()}
    for number, spec in zip(numbers.values(), specs, strict=True):
        texts[f"src/configs/C{number}.yaml"] = spec
    return texts


def left_to_write(claims: Sequence[Detail]) -> list[str]:
    """What the format asks for, and no spec or record can tell."""
    tasks = [
        "PAPER.md: the title, which is now the folder's name, and an abstract",
        "logic/problem.md: why the problem matters, and the key insight",
        "logic/concepts.md: the terms of your field",
        "logic/related_work.md: the work that this builds on, and the source of each reference value",
    ]
    if not _authors(claims):
        tasks.append("PAPER.md: the authors")
    lacking = {
        "logic/claims.md: falsification criteria for": [
            claim["id"] for claim in claims if not claim["falsified_if"] and not claim["checks"]
        ],
        "logic/experiments.md: an experiment for": [claim["id"] for claim in claims if not claim["checks"]],
        "logic/solution/constraints.md: the limits of": [
            claim["id"] for claim in claims if not claim["not_proved"]
        ],
    }
    return tasks + [f"{task} {listing(names, 3)}" for task, names in lacking.items() if names]
