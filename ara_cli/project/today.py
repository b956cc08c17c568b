"""Measures the code and data as they are now, for the judge to compare evidence with."""

import functools

from ara_cli.model.evidence import Evidence, Marks, Today, data_list
from ara_cli.sources.fingerprint import find_code
from ara_cli.sources.search import Scanner
from ara_cli.spec.claim import Claim


@functools.cache
def _this_machine() -> str:
    from ara_cli.runner.worker.facts import machine_id

    return machine_id()


def today(claim: Claim, evidence: Evidence, scanner: Scanner) -> Today:
    if claim.probe is None or not any(run.start.fingerprint for run in evidence.runs):
        return Today(None, {"code": "none"})
    code = find_code(claim.probe, scanner)
    marks: Marks = {"code": code.fingerprint.digest, "data": data_list(claim.probe.data)}
    attempts = [
        attempt for run in evidence.runs if run.start.purpose != "explore" for attempt in run.attempts
    ]
    for key in {key for attempt in attempts for key in attempt.record.loaded}:
        marks[f"module:{key}"] = scanner.hash(code.path(key))
    for place, path in {(attempt.data_place, path) for attempt in attempts for path in attempt.record.data}:
        if place == _this_machine() and scanner.watch.kind(code.path(path)):
            scanner.watch.will_read_tree(code.path(path))
            marks[f"data:{place}:{path}"] = scanner.hasher.data(code.path(path))
    return Today(code.fingerprint, marks)
