"""Why a claim has its status, in words."""

from typing import NamedTuple

from ara_cli.judge.checks import Reading
from ara_cli.judge.grid import Attempt
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rules import Rule
from ara_cli.judge.tally import Finding, Tally, worst
from ara_cli.model.arm import Cell, label_text
from ara_cli.model.words import PASSING
from ara_cli.views import wording
from ara_cli.views.bounds import bound, interval_label, rule_name
from ara_cli.views.wording import plural, seed_list

_MEANING = {
    "misdirected": "The outcome holds, but not for the claimed reason",
    "inconclusive": "The outcome holds, but the test could not have told it from the alternative",
}
_POOLED_ON = {"all": " on all counted seeds together", "further": " on the seeds beyond the declared ones"}


class Gap(NamedTuple):
    """An arm in which a seed has no result."""

    cell: Cell
    attempt: Attempt | None  # the latest; None if it never ran
    obstacle: str = ""  # what keeps `select` from choosing


def gap_of(table: Tally, number: int) -> Gap | None:
    """A crash is told before an arm that has not run."""
    gaps = []
    for sheet in table.sheets:
        grid = sheet.grid
        for cell in (cell for cell in sheet.cells if not grid.has_result(cell, number)):
            choice = grid.choices[cell]
            attempts = list(grid.attempts(cell).get(number, ()))
            for arm, seed in choice.lacking:
                attempts += grid.by_arm[arm].get(seed, ())
            gaps.append(Gap(cell, attempts[-1] if attempts else None, choice.obstacle))
    return max(gaps, key=lambda gap: bool(gap.attempt or gap.obstacle), default=None)


def attempt_behind(table: Tally, number: int) -> Attempt | None:
    """The trial to look at, to see why a seed has its verdict."""
    seed = table.seeds[number]
    if not seed.is_complete:
        gap = gap_of(table, number)
        return gap.attempt if gap else None
    rule = seed.own.rule or table.rules[0]
    grid = table.sheet_of(rule).grid
    found: list[tuple[Attempt, Reading]] = []
    for cell in rule.comparison.all_cells:
        attempts = [attempt for attempt in grid.attempts(cell)[number] if attempt.result is not None]
        found += zip(attempts, grid.own_readings(rule.check, cell)[number], strict=True)
    taken = seed.readings[rule]
    alike = [attempt for attempt, reading in found if reading is taken or (taken.problem and reading.problem)]
    return alike[-1] if alike else found[0][0]


def _missing_reason(table: Tally, number: int) -> str:
    gap = gap_of(table, number)
    if gap is None:
        return "not run"
    if gap.obstacle:
        return f"no winner: {gap.obstacle}"
    if gap.attempt:
        arm = gap.attempt.trial.arm
        return f"{gap.attempt.cause}, in {arm}" if arm.label else gap.attempt.cause
    return f"not run for {label_text(dict(gap.cell))}" if table.seeds[number].is_attempted else "not run"


def _pooled_reason(table: Tally, finding: Finding, rule: Rule) -> str:
    check, pool = rule.check, finding.pool
    name = f"pooled {check.role} check {rule_name(rule)}"
    if table.identical:
        return f"{name} has no verdict: every seed gave the same values, so they count as one"
    if pool is None or pool.value is None:
        if pool and pool.state == "fail":
            return f"{name} fails: a value is not finite"
        enough = "five or more" if check.over == "median" and check.confident else "two or more"
        return f"pooled check {rule_name(rule)} needs a valid result from each declared seed, and {enough}"
    outcome = "fails" if pool.state == "fail" else "is undecided"
    if finding.pooled_on != "declared":
        outcome += _POOLED_ON[finding.pooled_on]
    elif pool != table.pools[rule].shown:
        outcome += " on the declared seeds"
    if pool.lower is None:
        found = f"{check.over} {wording.against(pool.value, check.low, check.high)}"
    else:
        span = " to ".join(wording.against(edge, check.low, check.high) for edge in (pool.lower, pool.upper))
        found = f"{interval_label(check, pool)} {span}"
    return f"{name} {outcome}: {found}, wanted {bound(check)}"


def reading_reason(rule: Rule, value: object, problem: str) -> str:
    check = rule.check
    if problem:
        arm = f" of {rule.comparison}" if len(rule.comparison.all_cells) == 1 and str(rule.comparison) else ""
        return f"{problem} in the result{arm}"
    shown = wording.against(value, check.low, check.high)
    return f"{check.role} check {rule_name(rule)} is {shown}, not {bound(check)}"


def seed_reason(table: Tally, number: int) -> str:
    seed = table.seeds[number]
    if not seed.is_complete:
        return _missing_reason(table, number)
    rule = seed.finding.rule
    if rule is None:
        return ""
    if seed.finding.pool:
        return _pooled_reason(table, seed.finding, rule)
    return reading_reason(rule, seed.readings[rule].value, seed.readings[rule].problem)


def deciding_seeds(judgement: Judgement) -> list[int]:
    """The seeds that keep the claim from passing, all for the same reason."""
    if judgement.verdict in ("open", *PASSING):
        return []
    seeds = {n: seed for n, seed in judgement.table.seeds.items() if seed.finding.verdict != "pass"}
    if judgement.verdict == "mixed":
        seeds = {n: seed for n, seed in seeds.items() if seed.finding.verdict != "invalid"}
    finding = worst(seed.finding for seed in seeds.values())
    alike = [number for number, seed in seeds.items() if seed.finding == finding]
    return [number for number in alike if seeds[number].is_attempted] or alike


def deciding_rule(judgement: Judgement) -> Rule | None:
    seeds = deciding_seeds(judgement)
    return judgement.table.seeds[seeds[0]].finding.rule if seeds else None


def deciding(judgement: Judgement) -> str:
    """In a few words."""
    seeds = deciding_seeds(judgement)
    if not seeds:
        return "damaged evidence" if judgement.damage else ""
    if rule := deciding_rule(judgement):
        if judgement.table.identical and rule.check.is_pooled:
            return "identical seeds"
        comparison = rule.comparison
        rival = ["vs", *comparison.against_label.values()] if comparison.against_label else []
        own = [wording.axis_value(axis, value) for axis, value in comparison.label.items()]
        arms = " ".join([*own, *rival])
        return f"{rule.check.title}: {arms}" if arms else rule.check.title
    gap = gap_of(judgement.table, seeds[0])
    if gap and gap.obstacle:
        return "no winner"
    if gap and gap.attempt:
        return gap.attempt.cause.split(":")[0]
    state = "not complete" if judgement.table.seeds[seeds[0]].is_attempted else "not run"
    return f"{plural(len(seeds), 'seed')} {state}"


def _why_it_passes(judgement: Judgement) -> str:
    table = judgement.table
    passed, total = table.count("pass"), len(table.seeds)
    if table.pools and passed == total:
        text = f"every check holds over {plural(total, 'seed')}"
    elif table.pools:
        text = f"the pooled checks hold, and {passed} of {total} seeds passed the others"
    else:
        text = f"{passed} of {plural(total, 'seed')} passed every check"
    if passed < total:
        text += f", which reaches min_pass_rate {judgement.in_force.min_pass_rate:g}"
    replication = judgement.replication
    if replication.at:
        text += (
            f", and it held on {len(replication.drawn) - len(replication.unfinished)} seeds drawn at random"
        )
    return text


def why(judgement: Judgement) -> str:
    table, verdict = judgement.table, judgement.verdict
    if verdict == "open":
        return "no result counts yet" if table.rules else "it has no checks"
    if verdict in PASSING:
        return _why_it_passes(judgement)
    seeds = deciding_seeds(judgement)
    if not seeds:
        return "its checks hold, but its evidence is damaged" if judgement.damage else "no seed has a result"
    seed, text = table.seeds[seeds[0]], seed_reason(table, seeds[0])
    if text == "not run":
        return f"{seed_list(seeds)} {'has' if len(seeds) == 1 else 'have'} no result yet"
    if seed.finding.pool:
        return text
    others = f" and {len(seeds) - 1} more" if len(seeds) > 1 else ""
    text += f" (seed {seeds[0]}{others})"
    if verdict == "mixed":
        return f"only {table.count('pass')} of {len(table.seeds)} seeds passed: {text}"
    if seed.own.verdict in _MEANING and not table.pools:
        return f"{text}. {_MEANING[verdict]}"
    return text
