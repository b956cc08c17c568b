"""Reads a record of format 1 as today's models. The file is never rewritten."""

import functools
import shlex
from dataclasses import replace
from typing import TypedDict

from pydantic import TypeAdapter

from ara_cli.ledger.formats import format_1 as old
from ara_cli.ledger.seal import Broken
from ara_cli.model import records as new
from ara_cli.model.arm import Arm, Params
from ara_cli.model.criteria import Check, Criteria
from ara_cli.model.masks import is_mask
from ara_cli.model.version import Call, Fingerprint, Found, Source, Version


class _Header(TypedDict):
    format: int
    id: str
    claim: str
    at: str
    follows: dict[str, str]


class _DecisionHeader(_Header):
    by: str
    reason: str


def _header(record: old.Record) -> _Header:
    return _Header(format=1, id=record.id, claim=record.claim, at=record.at, follows=record.follows)


def _criteria(criteria: old.Criteria, params: Params) -> Criteria:
    checks = [Check(**vars(check)) for check in criteria.checks]
    return Criteria(checks=checks, min_pass_rate=criteria.min_pass_rate, seeds=criteria.seeds, params=params)


def _version(fingerprint: old.Fingerprint) -> Version:
    probe = fingerprint.probe
    command = probe.get("command")
    if command and not is_mask(command):
        command = shlex.join(shlex.split(command.replace("\\\n", " ")))
    call = Call(command, probe.get("function"), probe["params"], probe["env"])
    sources = []
    for path, digest in fingerprint.files.items():
        found: Found = "import" if path.endswith(".py") else "named"  # it did not record which
        sources.append(Source(path, digest, found))
    return Version(
        call, sources, {}, Fingerprint(fingerprint.digest, fingerprint.core, probe, fingerprint.files)
    )


def _run(run: old.RunStart) -> new.RunStart:
    version = _version(run.fingerprint) if run.fingerprint else None
    params = version.call.params if version else {}
    return new.RunStart(
        **_header(run),
        purpose=run.purpose,
        statement=run.statement,
        criteria=_criteria(run.criteria, params),
        arms=[new.ArmRun(arm=Arm(params=params), seeds=run.seeds, version=version)],
        overrides=run.overrides,
        host=run.host,
        backend=run.backend or "",
        device=run.device,
        commit=run.commit,
        dirty=run.dirty,
        by=run.by,
        ara=run.ara,
    )


def _trial(seed: old.SeedRecord) -> new.TrialRecord:
    sources = [Source(path, digest, "loaded") for path, digest in seed.loaded.items()]
    sources += [Source(path, digest, "data", "data") for path, digest in seed.data.items()]
    return new.TrialRecord(
        **_header(seed),
        seed=seed.seed,
        state=seed.state,
        cause=seed.cause,
        exit_code=seed.exit_code,
        started=seed.started,
        seconds=seed.seconds,
        environment=new.Environment(**vars(seed.environment)) if seed.environment else new.Environment(),
        sources=sources,
        files=seed.files,
        kept={name: new.KeptFile(**vars(kept)) for name, kept in seed.kept.items()},
        refused=seed.refused,
        source=seed.source,
        identity=seed.identity,
        seed_is_known=not seed.identity,
    )


def with_data_placed(trial: new.TrialRecord, run: new.RunStart) -> new.TrialRecord:
    """Format 1 compares data only on the machine that hashed it, and only its run says which that was."""
    if not any(source.kind == "data" for source in trial.sources):
        return trial
    place = trial.environment.machine if run.backend == "local" else f"@{run.host}"
    sources = [replace(each, place=place) if each.kind == "data" else each for each in trial.sources]
    return replace(trial, sources=sources)


def _held(marks: dict[str, str]) -> Version:
    sources = []
    for key, digest in marks.items():
        if key.startswith("data:"):
            _, place, path = key.split(":", 2)
            sources.append(Source(path, digest, "data", "data", place=place))
    data = marks["data"].splitlines() if "data" in marks else None
    return Version(Call(), sources, {}, Fingerprint("", marks.get("core", ""), {}, {}, data))


def _decision(decision: old.Decision) -> new.AnyDecision:
    header = _DecisionHeader(**_header(decision), by=decision.by, reason=decision.reason)
    if decision.kind == "set_aside":
        return new.SetAside(**header, target=decision.target, damaged=decision.damaged)
    if decision.kind == "freeze":
        return new.Freeze(**header, evidence=[decision.target], held=[_held(decision.marks)])
    if decision.kind == "downgrade":
        return new.Downgrade(**header, misdirected=decision.misdirected, superseded_by=decision.superseded_by)
    if decision.kind == "reinstate":
        return new.Reinstatement(**header, lifts=decision.lifts)
    if decision.criteria is None:
        raise Broken("is not a valid record")
    if decision.kind == "register":
        return new.Registration(**header, criteria=_criteria(decision.criteria, {}))
    return new.Amendment(**header, criteria=_criteria(decision.criteria, {}))


@functools.cache
def _parser() -> TypeAdapter[old.AnyRecord]:
    return TypeAdapter(old.AnyRecord)


def read_format_1(raw: bytes) -> new.AnyRecord:
    record = _parser().validate_json(raw)
    if isinstance(record, old.SeedRecord):
        return _trial(record)
    if isinstance(record, old.RunStart):
        return _run(record)
    if isinstance(record, old.RunEnd):
        unfinished = {f"seed-{seed}": state for seed, state in record.unfinished.items()}
        return new.RunEnd(**_header(record), unfinished=unfinished, cause=record.cause)
    return _decision(record)
