"""`ara run` and `ara replicate`."""

import random
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ara_cli.errors import AraError, HostError, did_you_mean
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.replication import seeds_to_draw
from ara_cli.planning.launch import Placement, Request, launch
from ara_cli.planning.outcome import report_on
from ara_cli.project.index import Project, as_error, open_project
from ara_cli.project.relations import Head
from ara_cli.project.start import project_with
from ara_cli.runner.pending import Observer, follow, in_flight
from ara_cli.spec import yamlfile
from ara_cli.spec.claim import Probe, typed_param
from ara_cli.spec.fields import MAX_SEEDS, parse_seeds
from ara_cli.spec.load import Spec
from ara_cli.views.view import RunReport
from ara_cli.views.wording import plural, seed_list


@dataclass(frozen=True)
class Choice:
    names: Sequence[str] = ()
    everything: bool = False
    stale: bool = False
    tags: Sequence[str] = ()
    seeds: str | None = None
    settings: Sequence[str] = ()


def _probe(spec: Spec) -> Probe:
    if spec.claim.probe is None:
        adopt = f"ara adopt {shlex.quote(spec.claim.id)} RESULT.json"
        raise AraError(
            f"{spec.claim.id} has no probe", f"add one, or judge results with  {adopt}", file=spec.file
        )
    return spec.claim.probe


def _overrides(settings: Sequence[str], probe: Probe) -> dict[str, Any]:
    overrides = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise AraError(f"--set {setting}: write KEY=VALUE")
        if key not in probe.params:
            hint = did_you_mean(key, probe.params) or "only what probe.params lists can be set"
            raise AraError(f"--set: no param '{key}'", hint)
        structured = text[:1] in ("[", "{", '"', "'") or text == "null"
        value = yamlfile.parse(text, f"--set {key}")[0] if structured else yamlfile.Plain(text)
        overrides[key] = typed_param(value, probe.command is not None)
    return overrides


def _chosen_seeds(text: str) -> list[int]:
    try:
        return list(dict.fromkeys(parse_seeds(text)))
    except ValueError as error:
        raise AraError(f"--seeds: {error}", "write 1,2,3 or 1-5") from None


def _rests(judgement: Judgement) -> bool:
    """Claims that `--stale` leaves alone unless they are named."""
    claim, table = judgement.claim, judgement.table
    adopted_whole = judgement.basis.kind == "adopted" and all(seed.attempt for seed in table.seeds.values())
    unstarted = not judgement.current.attempts
    planned = claim.expect == "open" or not claim.checks
    return (
        bool(judgement.downgrades)
        or "frozen" in judgement.flags
        or (unstarted and (adopted_whole or planned))
    )


def _busy_seeds(project: Project) -> dict[str, set[int]]:
    busy: dict[str, set[int]] = {}
    for _, run, seeds in in_flight(project.root):
        busy.setdefault(run.id, set()).update(seeds)
    return busy


def _under_way(judgement: Judgement, busy: dict[str, set[int]]) -> set[int]:
    """Seeds that are queued or running with today's fingerprint."""
    starts = [run.start for run in judgement.evidence.runs if run.start.id in busy]
    today = judgement.today.fingerprint
    return {
        n
        for start in starts
        if start.purpose != "explore" and start.fingerprint == today
        for n in busy[start.id]
    }


def _request(project: Project, head: Head, choice: Choice, busy: dict[str, set[int]]) -> Request | None:
    spec = project.spec(head)
    if spec.claim.probe is None and not choice.names:
        return None
    probe, judgement = _probe(spec), project.judge(head)
    seeds = sorted({*judgement.current.declared, *judgement.seeds_to_run})
    if choice.stale:
        resting = not choice.names and _rests(judgement)
        seeds = [] if resting else sorted(set(judgement.seeds_to_run) - _under_way(judgement, busy))
    if choice.seeds is not None:
        seeds = [seed for seed in _chosen_seeds(choice.seeds) if not choice.stale or seed in seeds]
    overrides = _overrides(choice.settings, probe)
    probe = probe.model_copy(update={"params": probe.params | overrides})
    counts = spec.claim.checks and not overrides
    return (
        Request(spec, probe, judgement.evidence, seeds, "run" if counts else "explore", overrides)
        if seeds
        else None
    )


def _carry_out(
    project: Project, requests: Sequence[Request], placement: Placement, observer: Observer
) -> RunReport:
    runs = {request.run: request.spec.claim.id for request in requests}
    if not requests:
        return report_on(project.root, runs)
    batch = launch(project, requests, placement, observer)
    what = requests[0].spec.claim.id if len(requests) == 1 else plural(len(requests), "claim")
    seeds = plural(sum(len(request.seeds) for request in requests), "seed")
    observer.note(f"running {what}: {seeds}" + ("" if batch.is_local else f" on {batch.host_name}"))
    goes_on = f"the run goes on at {batch.host_name}: `ara collect` fetches it, and `ara cancel` stops it"
    try:
        if not placement.detach:
            follow([batch], observer)
    except KeyboardInterrupt:
        batch.backend.let_go()
        if batch.is_local:
            follow([batch], observer)
        observer.note(
            "finished seeds are kept; `ara run --stale` runs the rest" if batch.is_local else goes_on
        )
        raise
    except HostError as error:
        error.hints.append(goes_on)
        raise
    finally:
        batch.backend.let_go()
    return report_on(project.root, runs)


def run(start: str, choice: Choice, placement: Placement, observer: Observer) -> RunReport:
    if not (choice.names or choice.everything or choice.stale or choice.tags):
        raise AraError("nothing to run", "name a claim, or pass --all, --stale or --tag")
    project = project_with(start, choice.names, observer.note)
    if project.problems and not choice.names:
        raise as_error(project.problems[0])
    busy = _busy_seeds(project)
    requests = [_request(project, head, choice, busy) for head in project.select(choice.names, choice.tags)]
    return _carry_out(project, [request for request in requests if request], placement, observer)


def replicate(
    start: str, name: str, count: int | None, placement: Placement, observer: Observer
) -> RunReport:
    project = open_project(start)
    head = project.find(name)
    spec, judgement = project.spec(head), project.judge(head)
    probe, quoted = _probe(spec), shlex.quote(head["id"])
    if judgement.verdict == "open" or judgement.basis.kind != "current":
        raise AraError(
            f"{head['id']} has no result for today's code to replicate", f"first  ara run {quoted}"
        )
    if unfinished := judgement.replication.unfinished:
        if _under_way(judgement, _busy_seeds(project)) & set(unfinished):
            raise AraError(
                "the seeds drawn last are still under way", "wait for them with  ara collect --wait"
            )
        observer.note(f"finishing {seed_list(unfinished)}, drawn earlier, before any more are drawn")
        return _carry_out(
            project, [Request(spec, probe, judgement.evidence, unfinished, "run")], placement, observer
        )
    least = seeds_to_draw(probe.seeds)
    if count is not None and not least <= count <= MAX_SEEDS:
        raise AraError(f"-n {count}: a replication of this claim needs {least} to {MAX_SEEDS:,} seeds")
    used = {*probe.seeds, *(seed for run in judgement.evidence.runs for seed in run.start.seeds)}
    # Below 2**31, which every library accepts as a seed.
    drawn = random.SystemRandom().sample(range(2**31), (count or least) + len(used))
    seeds = sorted([seed for seed in drawn if seed not in used][: count or least])
    return _carry_out(
        project, [Request(spec, probe, judgement.evidence, seeds, "replicate")], placement, observer
    )
