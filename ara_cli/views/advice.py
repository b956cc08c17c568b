"""The next thing to type."""

import shlex
from collections.abc import Iterator

from ara_cli.judge.gate import meets
from ara_cli.judge.judgement import Judgement
from ara_cli.model.evidence import Attempt
from ara_cli.model.words import PASSING
from ara_cli.results.metrics import nearest_paths
from ara_cli.spec.load import Spec
from ara_cli.views.reasons import deciding_seeds
from ara_cli.views.view import Step

REASON = '--reason "WHY"'


def _for_no_result(attempt: Attempt) -> Iterator[Step]:
    written = [name for name in attempt.record.files if name.endswith((".json", ".jsonl"))]
    code = attempt.record.exit_code or 0
    if code > 0 and attempt.cause.startswith("crash") and written:
        yield Step(command="", why=f"if it exits {code} with a whole result, write `exit_codes: [0, {code}]`")


def _for_invalid_result(judgement: Judgement, spec: Spec, name: str) -> Iterator[Step]:
    seed = next(iter(deciding_seeds(judgement).values()), None)
    if seed is None or seed.attempt is None or seed.own.verdict != "invalid":
        return
    if seed.own.rule is None:
        yield Step(command=f"ara logs {name} --seed {seed.attempt.seed}", why="see what went wrong")
        yield from _for_no_result(seed.attempt)
        return
    check, reading = judgement.table.rules[seed.own.rule].check, seed.readings[seed.own.rule]
    if reading.state == "no_match" and check in spec.claim.checks:
        index = spec.claim.checks.index(check)
        key = "minus" if check.minus and f"'{check.minus}'" in reading.problem else "metric"
        near = "  ".join(nearest_paths(seed.attempt.result, getattr(check, key)))
        where = f"{spec.file}:{spec.line('checks', index, key)}  checks[{index}].{key}"
        yield Step(command="", why=f"{where}: did you mean  {near}" if near else f"{where}: mend the path")
        yield Step(
            command="ara status", why="after editing, re-judges the stored results; no rerun is needed"
        )
        yield Step(command="", why="or, if the probe does not report it yet, add it there and run again")
    else:
        yield Step(
            command=f"ara amend {name} --set-aside {seed.attempt.run.id} {REASON}",
            why="only if the run itself was at fault; a rerun does not replace this result",
        )


def _for_files_that_appeared(judgement: Judgement) -> Iterator[Step]:
    """A file that the command names and the probe writes would make every run stale at once."""
    then, now = judgement.basis.attempts[-1].run.fingerprint, judgement.today.fingerprint
    if then and now and then.probe == now.probe:
        for name in [name for name in now.files if name not in then.files and not name.endswith(".py")][:1]:
            yield Step(command="", why=f"if the probe itself writes {name}, list it under probe.outputs")


def _same_place(judgement: Judgement) -> str:
    """The options that repeat where the claim last ran."""
    starts = [run.start for run in judgement.evidence.runs if run.start.purpose in ("run", "replicate")]
    if not starts:
        return ""
    host = f" --host {shlex.quote(starts[-1].host)}" if starts[-1].backend != "local" else ""
    return host + (f" --device {starts[-1].device}" if starts[-1].device != "cpu" else "")


def next_steps(judgement: Judgement, spec: Spec) -> Iterator[Step]:
    claim, verdict, flags = judgement.claim, judgement.verdict, judgement.flags
    name, place = shlex.quote(claim.id), _same_place(judgement)
    if judgement.damage:
        yield Step(command="", why="restore the damaged files from git, or merge the branch that has them")
        for lost in dict.fromkeys(damage.id for damage in judgement.damage):
            yield Step(command=f"ara amend {name} --set-aside {lost} {REASON}", why="if it is lost for good")
        return
    if judgement.downgrades:
        yield Step(command=f"ara reinstate {name} {REASON}", why="to lift the downgrade")
        return
    if "loosened" in flags:
        yield Step(
            command=f"ara amend {name} {REASON}", why="to own the new criteria; or put the old ones back"
        )
        return
    if not claim.checks:
        yield Step(command="", why=f"add checks to {spec.file}")
        return
    yield from _for_invalid_result(judgement, spec, name)
    as_expected = meets(verdict, claim.expect, judgement.table.count("invalid"))
    if "stale" in flags:
        yield from _for_files_that_appeared(judgement)
        yield Step(command=f"ara run --stale {name}{place}", why="to run today's code")
        yield Step(
            command=f"ara freeze {name} {REASON}", why="to let the evidence stand for the code as it was"
        )
    elif verdict == "open" or any(not seed.readings for seed in judgement.table.seeds.values()):
        if claim.probe is None:
            yield Step(command=f"ara adopt {name} RESULT.json", why=f"or add a probe to {spec.file}")
        else:
            only_missing = "--stale " if judgement.current.attempts else ""
            yield Step(command=f"ara run {only_missing}{name}{place}", why="to run the missing seeds")
    elif verdict == "pilot_pass" and judgement.basis.kind == "current" and claim.expect in PASSING:
        if not any(check.role == "control" for check in claim.checks):
            yield Step(command="", why="`verified` needs a check with `role: control`, then `ara replicate`")
        elif not judgement.replication.obstacle or judgement.replication.too_few:
            yield Step(command=f"ara replicate {name}{place}", why="to try seeds that nobody chose")
    elif not as_expected and not judgement.table.count("invalid"):
        where = f"{spec.file}:{spec.line('expect')}" if "expect" in claim.model_fields_set else spec.file
        yield Step(command="", why=f"to keep this result, write `expect: {verdict}` in {where}")
        if verdict not in PASSING:
            yield Step(command=f"ara downgrade {name}", why="to withdraw the claim; its evidence stays")
