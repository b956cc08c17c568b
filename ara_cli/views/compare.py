"""What differs between two runs."""

import math
from collections import defaultdict
from itertools import islice
from typing import Any

from ara_cli.judge.stats import centre
from ara_cli.model.evidence import Run
from ara_cli.results.metrics import paths, shown
from ara_cli.spec.claim import Claim, is_number
from ara_cli.views.view import Change, Comparison

METRICS_COMPARED = 2000


def _metrics(claim: Claim, run: Run) -> dict[str, Any]:
    values: defaultdict[str, list[Any]] = defaultdict(list)
    checked = {check.measure: check for check in claim.checks}
    for attempt in (attempt for attempt in run.attempts if attempt.result is not None):
        for measure, check in checked.items():
            reading = attempt.read(check)
            values[measure].append("invalid" if reading.problem else reading.value)
        for path, value in islice(paths(attempt.result), METRICS_COMPARED):
            if path not in checked:
                values[path].append(value if is_number(value) and abs(value) < math.inf else shown(value))
    return {
        path: ", ".join(sorted(set(map(str, found))))
        if any(isinstance(v, str) for v in found)
        else centre(found)[0]
        for path, found in values.items()
    }


def _params(run: Run) -> dict[str, Any]:
    probe = dict(run.start.fingerprint.probe) if run.start.fingerprint else {}
    params, env = (
        probe.pop("params", {}),
        {f"env {name}": value for name, value in probe.pop("env", {}).items()},
    )
    ours = {f"({key})": value for key, value in {**probe, "seeds": run.start.seeds}.items()}
    return {**ours, **params, **env}


def _sources(run: Run) -> dict[str, Any]:
    files = dict(run.start.fingerprint.files) if run.start.fingerprint else {}
    for attempt in run.attempts:
        files |= attempt.record.loaded | attempt.record.data
    return {path: value[:12] for path, value in files.items()}


def _environment(run: Run) -> dict[str, Any]:
    seen: defaultdict[str, set[str]] = defaultdict(set)
    for attempt in run.attempts:
        facts = attempt.record.environment.model_dump(exclude_defaults=True, exclude={"slurm_job", "machine"})
        libraries = facts.pop("libraries", {})
        for key, value in (facts | libraries).items():
            seen[key].add(str(value))
    start = run.start
    where = {"host": start.host, "commit": start.commit and start.commit[:12], "dirty": start.dirty}
    return where | {key: ", ".join(sorted(values)) for key, values in seen.items()}


def _changes(old: dict[str, Any], new: dict[str, Any], always: frozenset[str] = frozenset()) -> list[Change]:
    names = [name for name in old | new if name in always or old.get(name) != new.get(name)]
    return [Change(name=name, old=old.get(name), new=new.get(name)) for name in names]


def compare(claim: Claim, old: Run, new: Run) -> Comparison:
    checked = frozenset(check.measure for check in claim.checks)
    return Comparison(
        claim=claim.id,
        runs=[old.start.id, new.start.id],
        metrics=_changes(_metrics(claim, old), _metrics(claim, new), checked),
        params=_changes(_params(old), _params(new)),
        sources=_changes(_sources(old), _sources(new)),
        environment=_changes(_environment(old), _environment(new)),
    )
