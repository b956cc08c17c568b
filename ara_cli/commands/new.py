"""`ara new`: a commented spec to start from."""

from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from ara_cli.errors import AraError
from ara_cli.interop import mlflow_store
from ara_cli.interop.folders import results_below
from ara_cli.interop.found import Options
from ara_cli.model.criteria import ResultSource
from ara_cli.project.entry import find_root
from ara_cli.project.index import Project
from ara_cli.project.start import Note, add_spec, ensure_project
from ara_cli.readers.files import parsed, read_content
from ara_cli.readers.metrics import for_yaml, paths, shown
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
  # result: stdout       # or a JSON, CSV or TensorBoard file; the default is {{out}}/summary.json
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


class Made(TypedDict):
    id: str
    file: str
    written: bool  # False if the claim was there already
    metrics: dict[str, str]  # each value, as shown
    checks: list[str]  # a line to paste for each


def _check_line(path: str, value: Any) -> str:
    if isinstance(value, bool):  # what the claim needs, whatever this result gave
        bound = "equals: true"
    elif isinstance(value, str | list):
        bound = "equals: "
    else:
        bound = "min: "
    text = shown(value)
    return f"- {{metric: {for_yaml(path)}, {bound}}}  # {text if text.isprintable() else ascii(text)}"


def _text(name: str, statement: str, command: str | None, check_lines: list[str]) -> str:
    seeds, seed_note = "", ""
    if command is not None and "{seed}" not in command:
        seeds, seed_note = "# ", "  # once the command uses {seed}, or the script reads ARA_SEED"
    example = for_yaml(command or "{python} train.py --seed {seed} --out {out}")
    probe = _PROBE.format(command=example, seeds=seeds, seed_note=seed_note)
    if not command:
        probe = "".join(f"# {line}\n" for line in probe.splitlines())
    text = _HEAD.format(id=for_yaml(name), statement=for_yaml(statement)) + probe
    text += _CHECKS.format(metric="accuracy")
    if check_lines:
        text += "  #\n  # The metrics of the result. Uncomment one, and give it its bound:\n"
    return text + "".join(f"  # {line}\n" for line in check_lines)


def _metrics(path: Path, source: ResultSource | None, note: Note) -> dict[str, Any]:
    """Of a file; or of the first result in a folder or a store."""
    if path.exists() and mlflow_store.is_store(path):
        data = mlflow_store.read_store(path)[0].fields
    else:
        files = results_below(path, source, Options())[0].files if path.is_dir() else [path]
        data = parsed(read_content(files, source), files[0]).summary()
    found = list(islice(paths(data), METRICS_LISTED + 1))
    if len(found) > METRICS_LISTED:
        note(f"only the first {METRICS_LISTED} metrics are listed")
    return dict(found[:METRICS_LISTED])


def _made(name: str, file: str, written: bool, metrics: dict[str, Any]) -> Made:
    values = {path: shown(value) for path, value in metrics.items()}
    lines = [_check_line(path, value) for path, value in metrics.items()]
    return Made(id=name, file=file, written=written, metrics=values, checks=lines)


def new(
    start: str, name: str, statement: str | None, command: str | None, source: str | None, note: Note
) -> Made:
    root = find_root(start)
    if root and (project := Project(root)).knows(name.strip()):
        entry = project.find(name.strip())
        if source is None or statement is not None or command is not None:
            hint = "edit it; with only  --from RESULT , ara lists the metrics to check"
            raise AraError(f"there is a claim '{entry['id']}' already", hint, file=entry["file"])
        return _made(
            entry["id"], entry["file"], False, _metrics(Path(source), project.criteria(entry).result, note)
        )

    statement = statement or "Say here what you claim."
    probe = None if command is None else {"command": command}
    claim = validate(Claim, {"id": name, "statement": statement, "probe": probe})
    made = _made(claim.id, "", True, _metrics(Path(source), None, note) if source else {})
    text = _text(claim.id, statement, command, made["checks"])
    made["file"] = add_spec(ensure_project(start, note), f"{claim.id}.yaml", text.encode())
    return made
