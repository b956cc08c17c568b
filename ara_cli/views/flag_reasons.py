"""Why a claim has each of its flags, in words."""

from collections.abc import Callable

from ara_cli.judge.carrying import count_carried
from ara_cli.judge.flags import LateCheck
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rules import Rule
from ara_cli.model.arm import as_text
from ara_cli.model.criteria import Criteria
from ara_cli.model.records import Freeze, SetAside
from ara_cli.model.version import Change
from ara_cli.model.words import Flag
from ara_cli.views.bounds import bound, rule_name
from ara_cli.views.wording import listing, plural, seed_list

Mask = Callable[[str], str]  # takes credentials out of a text


def change_text(change: Change) -> str:
    if change.subject == "data list":
        text = "the list of data changed"
    elif change.subject == "param" and change.how == "changed":
        text = f"param {change.name} {as_text(change.old)} -> {as_text(change.new)}"
    elif change.subject in ("call", "file"):
        text = f"{change.name} {change.how}"
    else:
        text = f"{change.subject} {change.name} {change.how}"
    return f"{text} in step {change.step}" if change.step else text


def changes(judgement: Judgement) -> list[str]:
    """All that differs between stale evidence and today."""
    if judgement.basis.kind != "stale":
        return []
    today = judgement.case.today
    if not today:
        return ["the probe was removed"]
    found: dict[str, None] = {}
    for arm, version in dict.fromkeys((trial.arm, trial.version) for trial in judgement.basis.trials):
        if version and arm in today:
            found |= dict.fromkeys(map(change_text, version.changes(today[arm])))
    return list(found)


def _held_rule(rule: Rule, today: Criteria) -> str:
    check, then = rule.check, rule.criteria
    text = f"{check.role} check {rule_name(rule)} {bound(check)}"
    if check.is_pooled and then.seeds != today.seeds:
        text += f" over {seed_list(then.seeds)}"
    if check.is_pooled and then.stop_early != today.stop_early:
        text += " with stop_early" if then.stop_early else " without stop_early"
    if then.result and then.result != today.result:
        text += f" in {then.result.pattern or then.result.path}"
    if then.select and (then.select != today.select or then.matrix != today.matrix):
        text += f", with {then.select.axis} chosen among {listing(list(then.matrix[then.select.axis]))}"
    return text


def _loosened(judgement: Judgement) -> str:
    parts = [_held_rule(rule, judgement.criteria) for rule in judgement.in_force.held]
    if judgement.in_force.min_pass_rate > judgement.criteria.min_pass_rate:
        parts.append(f"min_pass_rate {judgement.in_force.min_pass_rate:g}")
    return f"a counted result missed {listing(parts, 3)}, which the spec no longer asks; it still applies"


def _tampered(judgement: Judgement) -> str:
    return listing([f"{damage.file} {damage.problem}" for damage in judgement.damage], 3)


def _stale(judgement: Judgement) -> str:
    return f"since the evidence was made: {listing(changes(judgement))}"


def _frozen(judgement: Judgement) -> str:
    reason = judgement.case.evidence.decided(Freeze)[-1].reason
    return f"about the code as it was ({reason}); since then: {listing(changes(judgement), 50)}"


def _carried(judgement: Judgement) -> str:
    count = count_carried(judgement.basis.trials, judgement.criteria.result)
    return f"{plural(count, 'trial')} ran on earlier code, and a recheck gave the same values on today's"


def _contested(judgement: Judgement) -> str:
    sources = [trial.record.source for trial in judgement.trials if trial.run.id in judgement.contested_by]
    return f"a result adopted after the claim's own run does not pass: {listing(sources, 3)}"


def _post_hoc(judgement: Judgement) -> str:
    hindsight = judgement.hindsight
    if isinstance(hindsight, LateCheck):
        return f"check '{hindsight.check.title}' was not recorded before the results that it judges"
    what = (
        f"run {hindsight.target} was set aside"
        if isinstance(hindsight, SetAside)
        else "the criteria were amended"
    )
    return f"{what} after results were seen ({hindsight.reason if hindsight else ''})"


def _reworded(judgement: Judgement) -> str:
    return f"the statement that was recorded is: {' '.join((judgement.earlier_statement or '').split())}"


_REASONS: dict[Flag, Callable[[Judgement], str]] = {
    "tampered": _tampered,
    "loosened": _loosened,
    "stale": _stale,
    "frozen": _frozen,
    "carried": _carried,
    "contested": _contested,
    "post_hoc": _post_hoc,
    "reworded": _reworded,
    "adopted": lambda _: "judged from files that ara did not see being made",
}


def flag_reasons(judgement: Judgement, mask: Mask) -> dict[Flag, str]:
    return {flag: mask(_REASONS[flag](judgement)) for flag in judgement.flags}
