"""A check's bound, and its comparisons, in words."""

from ara_cli.judge.pooling import Pool
from ara_cli.judge.rules import Rule
from ara_cli.model.criteria import Check
from ara_cli.views.wording import number


def _accepted(check: Check) -> str:
    if check.equals is not None:
        tolerance = f" ± {number(check.tolerance)}" if check.tolerance else ""
        return f"= {number(check.equals, 15)}{tolerance}"
    if check.min is not None and check.max is not None:
        return f"{number(check.min, 15)} to {number(check.max, 15)}"
    signs = {"≥": check.min, ">": check.above, "≤": check.max, "<": check.below}
    return " and ".join(f"{sign} {number(edge, 15)}" for sign, edge in signs.items() if edge is not None)


def bound(check: Check) -> str:
    return f"{check.over} {_accepted(check)}" if check.is_pooled else _accepted(check)


def interval_label(check: Check, pool: Pool | None) -> str:
    """Two one-sided 95% bounds make a 90% interval."""
    if check.is_pooled and not check.has_confidence:
        return "no confidence bound"
    if pool is None or pool.level is None:
        return ""
    return f"{int(pool.level * 1000 + 1e-6) / 10:g}% interval"


def rule_name(rule: Rule) -> str:
    """`'acc' for method=ours versus method=A`."""
    arms = str(rule.comparison)
    if not arms:
        return f"'{rule.check.title}'"
    return f"'{rule.check.title}' for {arms}" if rule.comparison.label else f"'{rule.check.title}' {arms}"
