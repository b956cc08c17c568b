"""The view of each check, or of each of its comparisons, over its seeds."""

import math

from ara_cli.judge.checks import Reading
from ara_cli.judge.rules import Rule
from ara_cli.judge.stats import centre
from ara_cli.judge.tally import Tally
from ara_cli.model.criteria import Check, Criteria
from ara_cli.spec.load import Spec
from ara_cli.views.bounds import bound, interval_label
from ara_cli.views.view import CheckView, SeedValue


def line_of(check: Check | None, spec: Spec, criteria: Criteria) -> int:
    if check is None or check not in criteria.checks:
        return spec.line("id")
    return spec.line("checks", criteria.checks.index(check))


def _seed_value(number: int, reading: Reading, check: Check) -> SeedValue:
    entry = SeedValue(seed=number, value=reading.value, state="pass", problem=reading.problem)
    if not reading.is_valid:
        entry["state"] = "invalid"
    elif check.is_pooled and not reading.problem:
        entry["state"] = "pooled"
    elif reading.state == "fail":
        entry["state"] = "fail"
    return entry


def _set_state(view: CheckView, table: Tally, rule: Rule) -> None:
    states = {entry["state"] for entry in view["values"]}
    if "invalid" in states:
        view["state"] = "invalid"
    elif states and rule in table.pools:
        pooled = table.pools[rule]
        outcomes = {each.pool.state for each in (pooled.finding, pooled.of_further_seeds) if each.pool}
        view["state"] = "pass"
        if outcomes:
            view["state"] = "fail" if "fail" in outcomes else "undecided"
    elif states:
        view["state"] = "fail" if "fail" in states else "pass"


def _check_view(table: Tally, rule: Rule, index: int, line: int) -> CheckView:
    check, comparison = rule.check, rule.comparison
    readings = {number: seed.readings[rule] for number, seed in table.seeds.items()}
    values = [_seed_value(n, reading, check) for n, reading in readings.items() if reading.state != "missing"]
    usable = [entry for entry in values if not entry["problem"]]
    middle, sd = centre([entry["value"] for entry in sorted(usable, key=lambda v: v["state"] != "fail")])
    pool = table.pools[rule].shown if rule in table.pools else None
    view = CheckView(
        name=check.title,
        check=index,
        arm=comparison.label,
        against=comparison.against_label,
        across=check.across,
        ratio=check.ratio,
        comparison=str(comparison),
        metric=check.metric,
        minus=check.minus,
        role=check.role,
        over=check.over,
        min=check.low,
        max=check.high,
        equals=check.equals,
        tolerance=check.tolerance,
        bound=bound(check),
        reference=check.reference,
        held=rule.criteria is not table.sheet.criteria,
        state="open",
        values=values,
        passed=sum(entry["state"] == "pass" for entry in values),
        value=middle,
        sd=None if sd == math.inf else sd,
        mean_lower=pool.lower if pool else None,
        mean_upper=pool.upper if pool else None,
        interval=interval_label(check, pool),
        line=line,
    )
    if pool and pool.value is not None:
        view["value"] = pool.value
    elif check.over == "std":
        view["value"] = view["sd"]
    _set_state(view, table, rule)
    return view


def check_views(table: Tally, spec: Spec) -> list[CheckView]:
    numbers: dict[int, tuple[int, int]] = {}
    views = []
    for rule in table.rules:
        if id(rule.check) not in numbers:
            numbers[id(rule.check)] = len(numbers), line_of(rule.check, spec, table.sheet.criteria)
        views.append(_check_view(table, rule, *numbers[id(rule.check)]))
    return views
