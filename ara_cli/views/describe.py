"""Builds the view of a judgement."""

from collections.abc import Iterator
from typing import Any

from ara_cli.judge.judgement import Judgement
from ara_cli.judge.stats import pass_rate_bound
from ara_cli.spec.load import Spec
from ara_cli.views import numbers, reasons
from ara_cli.views.advice import next_steps
from ara_cli.views.checks import check_views, line_of
from ara_cli.views.flag_reasons import Mask, changes, flag_reasons
from ara_cli.views.history import decision_event, history
from ara_cli.views.provenance import provenance
from ara_cli.views.remarks import remarks
from ara_cli.views.view import Count, Detail, SeedView, Summary, TrialView


def _count(judgement: Judgement) -> Count:
    table = judgement.table
    count = Count(passed=0, invalid=0, total=0, lower_bound=0, pooled=False, identical=False, plain=False)
    if judgement.verdict == "open":
        return count
    count["passed"], count["invalid"] = table.count("pass"), table.count("invalid")
    count["total"], count["identical"] = len(table.seeds), table.identical
    count["pooled"] = any(rule.check.role == "outcome" for rule in table.pools)
    count["plain"] = any(not rule.check.has_confidence for rule in table.pools)
    if count["identical"] or count["pooled"]:
        count["lower_bound"] = None
    else:
        count["lower_bound"] = round(pass_rate_bound(count["passed"], count["total"]), 6)
    return count


def summarise(judgement: Judgement, spec: Spec, mask: Mask) -> Summary:
    """What holds between claims is added by project/relations.py."""
    claim, rule = spec.claim, reasons.deciding_rule(judgement)
    misdirected = any(decision.misdirected for decision in judgement.downgrades)
    return Summary(
        id=claim.id,
        status=judgement.status,
        verdict=judgement.verdict,
        flags=list(judgement.flags),
        label="downgraded (misdirected)" if misdirected else judgement.status,
        expect=claim.expect if claim.checks else "open",
        statement=claim.statement.strip(),
        aliases=claim.aliases,
        tags=claim.tags,
        depends_on=[],
        undermined_by=[],
        seeds=_count(judgement),
        deciding=reasons.deciding(judgement),
        why=reasons.why(judgement),
        flag_reasons=flag_reasons(judgement, mask),
        next=list(next_steps(judgement, spec)),
        updated=max((trial.record.at for trial in judgement.basis.trials), default=None),
        in_progress="",
        file=spec.file,
        line=line_of(rule.check if rule else None, spec, judgement.criteria),
    )


def _seed_views(judgement: Judgement) -> Iterator[SeedView]:
    if judgement.verdict == "open":
        return
    drawn = set(judgement.replication.drawn)
    for number, seed in judgement.table.seeds.items():
        attempt = reasons.attempt_behind(judgement.table, number)
        yield SeedView(
            seed=number,
            verdict=seed.finding.verdict,
            why=reasons.seed_reason(judgement.table, number),
            run=attempt.trial.run.id if attempt else None,
            folder=attempt.trial.folder if attempt else None,
            source=attempt.trial.record.source if attempt else "",
            drawn=number in drawn,
        )


def _trial_views(judgement: Judgement) -> Iterator[TrialView]:
    damaged = [damage.file for evidence in judgement.case.evidences for damage in evidence.damage]
    for trial, seed, cause in numbers.judged_trials(judgement.table):
        is_whole = not any(file.startswith(f"{trial.folder}/") for file in damaged)
        yield TrialView(
            arm=trial.arm.label,
            seed=seed,
            run=trial.run.id,
            folder=trial.folder,
            verdict=judgement.table.seeds[seed].finding.verdict,
            cause=cause,
            files=list(trial.record.files) if is_whole else [],
            carried=trial.carried,
        )


def detail(
    judgement: Judgement, spec: Spec, mask: Mask, probe: dict[str, Any] | None, on_sources: list[str]
) -> Detail:
    """`probe` is as it may be shown, and `on_sources` are remarks that took a look at the disk."""
    claim = spec.claim
    return Detail(
        **summarise(judgement, spec, mask),
        falsified_if=claim.falsified_if.strip(),
        not_proved=claim.not_proved,
        notes=claim.notes,
        remarks=remarks(judgement) + on_sources,
        min_pass_rate=judgement.in_force.min_pass_rate,
        probe=probe,
        dependents=[],
        changed=list(map(mask, changes(judgement))),
        earlier_failures=judgement.basis.earlier_failures,
        earlier_statement=judgement.earlier_statement,
        downgrade=decision_event(judgement.downgrades[-1]) if judgement.downgrades else None,
        checks=check_views(judgement.table, spec),
        axes=numbers.axes_of(judgement.table),
        arms=numbers.arm_values(judgement.table),
        results=list(_seed_views(judgement)),
        trials=list(_trial_views(judgement)),
        history=history(judgement),
        provenance=provenance(judgement),
    )
