"""Where a claim's results came from, and how to make them again."""

import shlex
from typing import Any

from ara_cli.judge.judgement import Judgement
from ara_cli.model.records import Environment, RunStart
from ara_cli.model.trial import Trial
from ara_cli.views.view import Provenance
from ara_cli.views.wording import seed_spans


def place_options(start: RunStart) -> str:
    """The options that repeat where a run ran."""
    options = ""
    if start.backend not in ("", "local"):
        options += f" --host {shlex.quote(start.host)}"
    if start.device not in ("", "cpu"):
        options += f" --device {start.device}"
    return options


def _reproduce(start: RunStart, seeds: list[int]) -> str:
    if start.purpose == "adopt":
        return ""
    command = f"ara run {shlex.quote(start.claim)}"
    chooses_seeds = start.purpose != "tune" and not (start.criteria.result and start.criteria.result.rows)
    if chooses_seeds:
        command += f" --seeds {','.join(seed_spans(seeds))}"
    tuned = start.criteria.select.axis if start.criteria.select else None
    for axis, values in start.criteria.matrix.items():
        used = list(dict.fromkeys(asked.arm.label.get(axis, "") for asked in start.arms))
        if axis != tuned and len(used) < len(values):
            command += "".join(f" --where {shlex.quote(f'{axis}={name}')}" for name in used)
    return command + place_options(start)


def _facts(environment: Environment) -> dict[str, Any]:
    return {name: value for name, value in vars(environment).items() if value and name != "slurm_job"}


def _call(start: RunStart) -> dict[str, Any]:
    asked = start.arms[0]
    if asked.version is None:
        return {}
    call = asked.version.call
    params = call.params
    if len(start.arms) > 1:
        params = {name: value for name, value in params.items() if name not in asked.arm.settings}
    what = {"command": call.command} if call.command else {"function": call.function}
    result = {"result": start.criteria.result.path} if start.criteria.result else {}
    return {**what, "params": params, "env": call.env, **result}


def _of_run(trials: list[Trial]) -> Provenance:
    start, version = trials[0].run, trials[0].run.arms[0].version
    seeds = sorted({trial.seed for trial in trials})
    versions = {trial.version for trial in trials if trial.version}
    environments = {repr(facts): facts for facts in (_facts(trial.record.environment) for trial in trials)}
    return Provenance(
        run=start.id,
        at=start.at,
        seeds=seeds,
        reproduce=_reproduce(start, seeds),
        probe=_call(start),
        fingerprint=version.digest if version else None,
        sources=sorted({source.path for each in versions for source in each.sources if source.digest}),
        commit=start.commit,
        dirty=start.dirty,
        host=start.host,
        environments=[facts for facts in environments.values() if facts],
    )


def provenance(judgement: Judgement) -> list[Provenance]:
    by_run: dict[str, list[Trial]] = {}
    for trial in judgement.basis.trials:
        by_run.setdefault(trial.run.id, []).append(trial)
    return [_of_run(trials) for trials in by_run.values()]
