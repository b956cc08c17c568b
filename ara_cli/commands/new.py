"""`ara new`: a commented spec to start from."""

from itertools import islice
from typing import Any

from ara_cli.errors import AraError
from ara_cli.interop.old_results import read_result
from ara_cli.project.index import Project
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.results.metrics import for_yaml, paths, shown
from ara_cli.spec.claim import Claim
from ara_cli.spec.load import validate

METRICS_LISTED = 300

_HEAD = """\
id: {id}
statement: {statement}
# falsified_if: What result would show this to be wrong?
# not_proved: [what a pass would still not show]

"""
_PROBE = """\
probe:
  command: {command}
  {seeds}seeds: [1, 2, 3, 4, 5]{seed_note}
  # result: stdout       # or a JSON file; the default is {{out}}/summary.json
  # params: {{steps: 500}} # each fills its {{placeholder}} in the command
  # timeout: 2h
"""
_CHECKS = """
# Write the bounds before you see the results. Until there are checks, runs only explore.
# Roles: outcome (did it work?), mechanism (for the claimed reason?),
#        control (would a baseline pass too?), sanity (is the run fit to judge?).
checks:
  # - {{metric: {metric}, min: 0.9}}
  # - {{metric: {metric}, minus: baseline, min: 0.01, role: control}}
"""


def _text(name: str, statement: str, command: str | None, metrics: dict[str, str]) -> str:
    uses_seed = command is None or "{seed}" in command
    probe = _PROBE.format(
        command=for_yaml(command or "{python} train.py --seed {seed} --out {out}"),
        seeds="" if uses_seed else "# ",
        seed_note="" if uses_seed else "  # once the command uses {seed}, or the script reads ARA_SEED",
    )
    text = _HEAD.format(id=for_yaml(name), statement=for_yaml(statement))
    text += probe if command else "".join(f"# {line}\n" for line in probe.splitlines())
    text += _CHECKS.format(metric="accuracy")
    if metrics:
        text += "  #\n  # The metrics of the result. Uncomment one, and give it its bound:\n"
    for path, value in metrics.items():
        text += (
            f"  # - {{metric: {for_yaml(path)}, min: }}  # {value if value.isprintable() else ascii(value)}\n"
        )
    return text


def new(
    start: str, name: str, statement: str | None, command: str | None, source: str | None, note: Note
) -> dict[str, Any]:
    statement = statement or "Say here what you claim."
    probe = {"command": command} if command is not None else None
    claim = validate(Claim, {"id": name, "statement": statement, "probe": probe})
    found = list(islice(paths(read_result(source)[1]), METRICS_LISTED + 1)) if source else []
    if len(found) > METRICS_LISTED:
        note(f"only the first {METRICS_LISTED} metrics are listed")
    metrics = {path: shown(value) for path, value in found[:METRICS_LISTED]}
    project = Project(ensure_project(start, note))
    if project.knows(claim.id):
        raise AraError(f"there is a claim '{claim.id}' already", file=project.find(claim.id)["file"])
    file = add_spec(project.root, f"{claim.id}.yaml", _text(claim.id, statement, command, metrics).encode())
    return {"id": claim.id, "file": file, "metrics": metrics}
