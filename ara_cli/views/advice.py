"""The next thing to type."""

import shlex
from collections.abc import Iterator

from ara_cli.judge.expectation import meets
from ara_cli.judge.grid import Attempt
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rechecking import why_not_to_recheck
from ara_cli.model.criteria import Check
from ara_cli.model.trial import Result
from ara_cli.model.words import PASSING
from ara_cli.readers.metrics import nearest_paths
from ara_cli.readers.stored import brief
from ara_cli.spec.load import Spec
from ara_cli.views.provenance import place_options
from ara_cli.views.reasons import attempt_behind, deciding_seeds
from ara_cli.views.view import Step

REASON = '--reason "WHY"'


def _edit(what: str) -> Step:
    return Step(command="", why=what)


def _for_no_result(attempt: Attempt, name: str) -> Iterator[Step]:
    trial = attempt.trial
    where = "".join(f" --where {shlex.quote(f'{axis}={value}')}" for axis, value in trial.arm.label.items())
    yield Step(command=f"ara logs {name} --seed {trial.seed}{where}", why="see what went wrong")
    wrote_json = any(file.endswith((".json", ".jsonl")) for file in trial.record.files)
    code = trial.record.exit_code or 0
    if code > 0 and wrote_json:
        yield _edit(f"if it exits {code} with a whole result, write `exit_codes: [0, {code}]`")


def _for_wrong_path(check: Check, index: int, problem: str, result: Result, spec: Spec) -> Iterator[Step]:
    key = "minus" if check.minus and f"'{check.minus}'" in problem else "metric"
    near = "  ".join(nearest_paths(brief(result), getattr(check, key)))
    where = f"{spec.file}:{spec.line('checks', index, key)}  checks[{index}].{key}"
    yield _edit(f"{where}: did you mean  {near}" if near else f"{where}: mend the path")
    yield Step(command="ara status", why="after editing, re-judges the stored results; no rerun is needed")
    yield _edit("or, if the probe does not report it yet, add it there and run again")


def _for_invalid_seed(judgement: Judgement, spec: Spec, name: str) -> Iterator[Step]:
    table, checks = judgement.table, judgement.criteria.checks
    numbers = deciding_seeds(judgement)
    if not numbers or table.seeds[numbers[0]].own.verdict != "invalid":
        return
    seed, attempt = table.seeds[numbers[0]], attempt_behind(table, numbers[0])
    if attempt is None:
        return
    rule = seed.own.rule
    if rule is None or attempt.result is None:
        yield from _for_no_result(attempt, name)
    elif seed.readings[rule].state == "no_match" and rule.check in checks:
        problem = seed.readings[rule].problem
        yield from _for_wrong_path(rule.check, checks.index(rule.check), problem, attempt.result, spec)
    else:
        yield Step(
            command=f"ara amend {name} --set-aside {attempt.trial.run.id} {REASON}",
            why="only if the run itself was at fault; a rerun does not replace this result",
        )


def _for_damage(judgement: Judgement, name: str) -> Iterator[Step]:
    if any(damage.restorable for damage in judgement.damage):
        yield Step(command="ara restore", why="to bring the files back from the copy that ara kept")
        return
    yield _edit("restore the damaged files from git, or merge the branch that has them")
    for lost in dict.fromkeys(damage.id for damage in judgement.damage):
        yield Step(command=f"ara amend {name} --set-aside {lost} {REASON}", why="if it is lost for good")


def _for_stale(judgement: Judgement, name: str, place: str) -> Iterator[Step]:
    today = judgement.case.today
    for trial in judgement.basis.trials[-1:]:
        if trial.version and trial.arm in today:
            changes = list(trial.version.changes(today[trial.arm]))
            # A file that the command names, and that C code writes, would make every run stale at once.
            added = [each.name for each in changes if (each.subject, each.how) == ("file", "added")]
            if len(added) == len(changes) == 1 and not added[0].endswith(".py"):
                yield _edit(f"if the probe itself writes {added[0]}, list it under probe.outputs")
    yield Step(command=f"ara run --stale {name}{place}", why="to run today's code")
    if why_not_to_recheck(judgement) is None:
        yield Step(command=f"ara recheck {name}{place}", why="if the edit cannot matter: one seed an arm")
    yield Step(command=f"ara freeze {name} {REASON}", why="to let the evidence stand for the code as it was")


def _for_missing_trials(judgement: Judgement, spec: Spec, name: str, place: str) -> Iterator[Step]:
    probe = spec.claim.probe
    if probe is None or not (probe.can_run or probe.shares):
        yield Step(command=f"ara adopt {name} RESULT.json", why=f"or add a probe to {spec.file}")
    elif judgement.current.trials:
        yield Step(command=f"ara run --stale {name}{place}", why="to run the missing seeds")
    else:
        yield Step(command=f"ara run {name}{place}", why="to run the missing seeds")


def _for_a_pass(judgement: Judgement, name: str, place: str) -> Iterator[Step]:
    obstacle, source = judgement.replication.obstacle, judgement.criteria.result
    has_control = any(check.role == "control" for check in judgement.criteria.checks)
    if source and source.rows:  # the script chooses its own seeds
        return
    if not has_control and "post_hoc" not in judgement.flags:
        yield _edit("`verified` needs a check with `role: control`, then `ara replicate`")
    elif obstacle is None or obstacle.kind == "too few":
        yield Step(command=f"ara replicate {name}{place}", why="to try seeds that nobody chose")


def _for_a_surprise(judgement: Judgement, spec: Spec, name: str) -> Iterator[Step]:
    where = f"{spec.file}:{spec.line('expect')}" if "expect" in spec.claim.model_fields_set else spec.file
    yield _edit(f"to keep this result, write `expect: {judgement.verdict}` in {where}")
    if judgement.verdict not in PASSING:
        yield Step(command=f"ara downgrade {name}", why="to withdraw the claim; its evidence stays")


def _for_the_evidence(judgement: Judgement, spec: Spec, name: str) -> Iterator[Step]:
    table, verdict, expect = judgement.table, judgement.verdict, spec.claim.expect
    ran = [run.start for run in judgement.case.runs if run.start.purpose not in ("explore", "adopt")]
    place = place_options(ran[-1]) if ran else ""
    yield from _for_invalid_seed(judgement, spec, name)
    if "stale" in judgement.flags:
        yield from _for_stale(judgement, name, place)
    elif verdict == "open" or not all(seed.is_complete for seed in table.seeds.values()):
        yield from _for_missing_trials(judgement, spec, name, place)
    elif table.identical and (verdict in PASSING or table.pools):
        yield _edit(
            "if the probe uses its seed, add a `sanity` check on a metric that varies: no rerun is needed"
        )
    elif verdict == "pilot_pass" and judgement.basis.kind == "current" and expect in PASSING:
        yield from _for_a_pass(judgement, name, place)
    elif not meets(verdict, expect, 0) and not table.count("invalid"):
        yield from _for_a_surprise(judgement, spec, name)
    if "carried" in judgement.flags and "stale" not in judgement.flags and verdict in PASSING:
        yield Step(command=f"ara run {name}{place}", why="for `gate --strict`: runs what was carried")


def next_steps(judgement: Judgement, spec: Spec) -> Iterator[Step]:
    name = shlex.quote(spec.claim.id)
    if judgement.damage:
        yield from _for_damage(judgement, name)
    elif judgement.downgrades:
        yield Step(command=f"ara reinstate {name} {REASON}", why="to lift the downgrade")
    elif "loosened" in judgement.flags:
        yield Step(
            command=f"ara amend {name} {REASON}", why="to own the new criteria; or put the old ones back"
        )
    elif not spec.claim.checks:
        yield _edit(f"add checks to {spec.file}")
    else:
        for run in judgement.contested_by:
            yield Step(
                command=f"ara amend {name} --set-aside {run} {REASON}", why="if that result is at fault"
            )
        if "reworded" in judgement.flags:
            yield Step(command=f"ara register {name}", why="if the checks still test the new words")
        yield from _for_the_evidence(judgement, spec, name)
