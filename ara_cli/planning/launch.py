"""Records the start of some runs and sets them going."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ara_cli.commands.hosts import LOCAL, find_host, if_mistyped, load_config
from ara_cli.errors import AraError, HostError
from ara_cli.ledger import git, layout, write
from ara_cli.model.evidence import Evidence
from ara_cli.model.records import Criteria
from ara_cli.project.index import Project
from ara_cli.runner.backend import kind_of
from ara_cli.runner.jobs import make_job, shares_a_result_file
from ara_cli.runner.pending import Observer, Pending, follow, new_batch
from ara_cli.runner.worker.batch import Job, Plan
from ara_cli.sources.fingerprint import Code, find_code
from ara_cli.spec.claim import Probe
from ara_cli.spec.config import Config, Host
from ara_cli.spec.load import Spec, validate
from ara_cli.version import VERSION


@dataclass(frozen=True)
class Placement:
    host: str | None = None
    device: str | None = None
    jobs: int | None = None
    detach: bool = False


@dataclass(frozen=True)
class Request:
    spec: Spec
    probe: Probe  # with any overrides
    evidence: Evidence
    seeds: list[int]
    purpose: Literal["run", "replicate", "explore"]
    overrides: dict[str, Any] = field(default_factory=dict)
    run: str = field(default_factory=write.new_id)


def _code(project: Project, request: Request) -> Code:
    code = find_code(request.probe, project.scanner)
    for problem in code.missing:
        line = request.spec.line("probe", problem.partition(":")[0])
        raise AraError(
            f"probe.{problem}", "names start from the project root", file=request.spec.file, line=line
        )
    return code


def _files_to_ship(request: Request, code: Code) -> dict[str, str]:
    """Modules that earlier runs were seen to load go along too."""
    loaded = {
        key for run in request.evidence.runs for attempt in run.attempts for key in attempt.record.loaded
    }
    files = {
        key: code.path(key) for key in (*code.fingerprint.files, *loaded) if os.path.isfile(code.path(key))
    }
    if code.package[:1] == ["ara_cli/probes"]:  # or an ara installed on the host would be imported instead
        files["ara_cli/__init__.py"] = f"{os.path.dirname(code.package[1])}/__init__.py"
    return files


def _plan(project: Project, jobs: list[Job], host: Host, device: str, placement: Placement) -> Plan:
    timeouts = [job["timeout"] or 0 for job in jobs]
    return Plan(
        seeds={job["run"]: job["seeds"] for job in jobs},
        device=device,
        jobs=placement.jobs,
        attached=not placement.detach,
        remote=False,
        serial=any(map(shares_a_result_file, jobs)),
        timeout=max(timeouts) if all(timeouts) else None,
        prelude="",
        launcher=host.launcher,
        slurm=host.slurm,
        hashes=project.scanner.hasher.memo,
    )


def _record(project: Project, requests: Sequence[Request], codes: Sequence[Code], **where: object) -> None:
    checkout, author = git.checkout(project.root), git.author(project.root)
    for request, code in zip(requests, codes, strict=True):
        claim = request.spec.claim
        own_files = [key for key in code.fingerprint.files if code.path(key) == f"{project.root}/{key}"]
        dirty = checkout.modified or not checkout.tracked.issuperset([request.spec.file, *own_files])
        write.start_run(
            project.root,
            claim.id,
            request.evidence,
            id=request.run,
            purpose=request.purpose,
            statement=claim.statement,
            criteria=Criteria.of(claim),
            fingerprint=code.fingerprint,
            seeds=request.seeds,
            overrides=request.overrides,
            commit=checkout.commit,
            dirty=dirty if checkout.commit else None,
            by=author,
            ara=VERSION,
            **where,
        )


def launch(
    project: Project, requests: Sequence[Request], placement: Placement, observer: Observer
) -> Pending:
    config = load_config(project.root)
    name = placement.host or LOCAL
    host = find_host(config, name)
    device = validate(Config, {"device": placement.device or host.device or config.device}).device
    codes = [_code(project, request) for request in requests]
    pairs = list(zip(requests, codes, strict=True))
    jobs = [make_job(r.run, r.probe, code, r.seeds, f"{layout.LARGE}/{r.run}") for r, code in pairs]
    shipment = {} if kind_of(host) == "local" else {r.run: _files_to_ship(r, code) for r, code in pairs}
    project.save_hashes()
    with new_batch(project.root, name, host, {r.run: (r.spec.claim.id, r.seeds) for r in requests}) as batch:
        try:
            note = batch.backend.prepare(_plan(project, jobs, host, device, placement), jobs, shipment)
        except BaseException as error:
            batch.discard()
            if isinstance(error, HostError):
                error.hints += if_mistyped(config, name)
            raise
        _record(project, requests, codes, host=name, backend=kind_of(host), device=device)
        if git.ignores_evidence(project.root):
            observer.note(f"git ignores {layout.EVIDENCE}/, so it cannot be committed; remove that pattern")
        if note and not placement.device:
            observer.note(note)
        try:
            batch.start()
        except HostError as error:
            refusal = error
        else:
            return batch
    try:
        follow([batch], observer, wait=False)  # closes the runs, if they never began
    except HostError:
        refusal.hints.append("the run may have started: `ara collect` finds out")
    raise refusal
