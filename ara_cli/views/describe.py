"""Builds the view of a judgement."""

from collections.abc import Iterator

from ara_cli.judge.judgement import Judgement
from ara_cli.judge.replication import identical_seeds
from ara_cli.judge.stats import centre, pass_rate_bound
from ara_cli.spec.claim import Check
from ara_cli.spec.load import Spec
from ara_cli.views import reasons, wording
from ara_cli.views.advice import next_steps
from ara_cli.views.history import decision_event, history, provenance
from ara_cli.views.view import CheckView, Count, Detail, SeedValue, SeedView, Summary
from ara_cli.views.wording import listing, plural, seed_list


def _line(spec: Spec, check: Check | None) -> int:
    checks = spec.claim.checks
    return spec.line("checks", checks.index(check)) if check and check in checks else spec.line("id")


def summarise(judgement: Judgement, spec: Spec) -> Summary:
    """What holds between claims is added by relations.mark_undermined."""
    claim, table = judgement.claim, judgement.table
    passed, total = table.count("pass"), len(table.seeds) if judgement.verdict != "open" else 0
    rule = next((seed.finding.rule for seed in reasons.deciding_seeds(judgement).values()), None)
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
        seeds=Count(
            passed=passed,
            invalid=table.count("invalid") if total else 0,
            total=total,
            lower_bound=round(pass_rate_bound(passed, total), 6),
        ),
        deciding=reasons.deciding(judgement),
        why=reasons.why(judgement),
        flag_reasons={flag: reasons.flag_reason(judgement, flag) for flag in judgement.flags},
        next=list(next_steps(judgement, spec)),
        updated=max((attempt.record.at for attempt in judgement.basis.attempts), default=None),
        in_progress="",
        file=spec.file,
        line=_line(spec, None if rule is None else table.rules[rule].check),
    )


def _check_view(judgement: Judgement, spec: Spec, index: int) -> CheckView:
    table = judgement.table
    rule, pool = table.rules[index], table.pools.get(index)
    check = rule.check
    values = []
    for number, seed in table.seeds.items():
        if seed.readings and (not pool or number in rule.seeds or judgement.basis.kind == "adopted"):
            state, value, problem = seed.readings[index]
            entry = SeedValue(seed=number, value=value, state="pass", problem=problem)
            if problem or pool or state == "fail":
                entry["state"] = "invalid" if problem else "pooled" if pool else "fail"
            values.append(entry)
    states = {entry["state"] for entry in values}
    usable = sorted((v for v in values if not v["problem"]), key=lambda entry: entry["state"] != "fail")
    middle, sd = centre([entry["value"] for entry in usable])
    view = CheckView(
        name=check.title,
        metric=check.metric,
        minus=check.minus,
        role=check.role,
        over=check.over,
        min=check.min,
        max=check.max,
        equals=check.equals,
        tolerance=check.tolerance,
        bound=wording.bound(check),
        reference=check.reference,
        held=rule in judgement.criteria.held,
        state="open",
        values=values,
        passed=sum(entry["state"] == "pass" for entry in values),
        value=middle,
        sd=None if sd == float("inf") else sd,
        mean_lower=pool.lower if pool else None,
        mean_upper=pool.upper if pool else None,
        line=_line(spec, check),
    )
    if "invalid" in states:
        view["state"] = "invalid"
    elif values:
        view["state"] = pool.state if pool else "fail" if "fail" in states else "pass"
    return view


def check_views(judgement: Judgement, spec: Spec) -> list[CheckView]:
    return [_check_view(judgement, spec, index) for index in range(len(judgement.table.rules))]


def _seed_views(judgement: Judgement) -> Iterator[SeedView]:
    drawn = set(judgement.replication.drawn)
    for number, seed in judgement.table.seeds.items() if judgement.verdict != "open" else ():
        attempt = seed.attempt
        yield SeedView(
            seed=number,
            verdict=seed.finding.verdict,
            why=reasons.seed_reason(judgement.table, seed),
            run=attempt.run.id if attempt else None,
            folder=attempt.folder if attempt else None,
            source=attempt.record.source if attempt else "",
            drawn=number in drawn,
            has_trace=bool(attempt and seed.readings and "trace.jsonl" in attempt.record.files),
        )


def _remarks(judgement: Judgement) -> Iterator[str]:
    basis, replication = judgement.basis, judgement.replication
    for group in identical_seeds(judgement.table):
        yield f"{seed_list(group)} gave identical results, so they are not independent evidence"
    if basis.earlier_failures:
        yield f"{plural(basis.earlier_failures, 'seed')} did not pass under earlier fingerprints"
    if carried := sorted(set(basis.declared) - set(judgement.claim.seeds)) if basis.kind != "adopted" else []:
        yield f"still declared, having not passed before: {seed_list(carried)}"
    if basis is not judgement.current and judgement.current.attempts:
        yield f"today's code has no result yet for {seed_list(judgement.seeds_to_run)}"
    if replication.obstacle:
        yield f"not replicated: {replication.obstacle}"
    if replication.unfinished:
        yield f"drawn but not finished: {seed_list(replication.unfinished)}"
    unseen = {
        key.split(":", 2)[2]
        for attempt in basis.attempts
        for key in attempt.marks
        if key.startswith("data:") and key not in judgement.today.marks
    }
    if unseen:
        yield f"data not compared, as this machine does not have what the run used: {listing(sorted(unseen))}"
    if kept := [file for attempt in basis.attempts for file in attempt.record.kept.values()]:
        yield f"{plural(len(kept), 'output')} kept out of git, such as {kept[0].place}"
    if refused := sorted({name for attempt in basis.attempts for name in attempt.record.refused}):
        yield f"refused as evidence, being links or special files: {listing(refused)}"


def detail(judgement: Judgement, spec: Spec) -> Detail:
    claim = judgement.claim
    return Detail(
        **summarise(judgement, spec),
        falsified_if=claim.falsified_if.strip(),
        not_proved=claim.not_proved,
        notes=claim.notes,
        remarks=list(_remarks(judgement)),
        min_pass_rate=judgement.criteria.min_pass_rate,
        probe=claim.probe.model_dump(exclude_defaults=True, exclude={"env"}) if claim.probe else None,
        dependents=[],
        changed=reasons.changes(judgement),
        earlier_failures=judgement.basis.earlier_failures,
        downgrade=decision_event(judgement.downgrades[-1]) if judgement.downgrades else None,
        checks=check_views(judgement, spec),
        results=list(_seed_views(judgement)),
        history=history(judgement),
        provenance=provenance(judgement),
    )
