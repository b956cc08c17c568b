"""Why a claim has its status and its flags, in words."""

from collections.abc import Iterator
from typing import Any

from ara_cli.judge.judgement import Judgement
from ara_cli.judge.tally import Seed, Tally, worst
from ara_cli.model.words import PASSING, Flag
from ara_cli.spec.command import as_text
from ara_cli.views import wording
from ara_cli.views.wording import listing, plural, seed_list

_MEANING = {
    "misdirected": "The outcome holds, but not for the claimed reason",
    "inconclusive": "The outcome holds, but the test could not have told it from the alternative",
}


def seed_reason(table: Tally, seed: Seed) -> str:
    index = seed.finding.rule
    if seed.attempt is None:
        return "not run"
    if index is None:
        return seed.attempt.cause
    check, reading = table.rules[index].check, seed.readings[index]
    if reading.problem:
        return f"{reading.problem} in the result"
    if check.over == "each":
        value = wording.against(reading.value, check.min, check.max)
        return f"{check.role} check '{check.title}' is {value}, not {wording.bound(check)}"
    pool = seed.pool
    if pool is None or pool.lower is None:
        return f"pooled check '{check.title}' needs a valid result from each declared seed, and two or more"
    span = " to ".join(wording.against(edge, check.min, check.max) for edge in (pool.lower, pool.upper))
    outcome = "fails" if pool.state == "fail" else "is undecided"
    outcome += "" if pool is table.pools[index] else " on the seeds beyond the declared ones"
    return (
        f"pooled {check.role} check '{check.title}' {outcome}: bounds {span}, wanted {wording.bound(check)}"
    )


def deciding_seeds(judgement: Judgement) -> dict[int, Seed]:
    """The seeds that keep the claim from passing, all for the same reason."""
    seeds = {n: seed for n, seed in judgement.table.seeds.items() if seed.finding.verdict != "pass"}
    if judgement.verdict in ("open", *PASSING):
        return {}
    if judgement.verdict == "mixed":
        seeds = {n: seed for n, seed in seeds.items() if seed.finding.verdict != "invalid"}
    finding = worst(seed.finding for seed in seeds.values())
    alike = {n: seed for n, seed in seeds.items() if seed.finding == finding}
    return {n: seed for n, seed in alike.items() if seed.attempt} or alike


def deciding(judgement: Judgement) -> str:
    seeds = deciding_seeds(judgement)
    if not seeds:
        return "damaged evidence" if judgement.damage else ""
    seed = next(iter(seeds.values()))
    if seed.finding.rule is not None:
        return judgement.table.rules[seed.finding.rule].check.title
    return seed.attempt.cause.split(":")[0] if seed.attempt else f"{plural(len(seeds), 'seed')} not run"


def why(judgement: Judgement) -> str:
    table, verdict = judgement.table, judgement.verdict
    if verdict == "open":
        return "no result counts yet" if table.rules else "it has no checks"
    passed, total = table.count("pass"), len(table.seeds)
    if verdict in PASSING:
        text = f"{passed} of {plural(total, 'seed')} passed every check"
        if passed < total:
            text += f", which reaches min_pass_rate {judgement.criteria.min_pass_rate:g}"
        drawn = len(judgement.replication.drawn) - len(judgement.replication.unfinished)
        return text + (f", and it held on {drawn} seeds drawn at random" if judgement.replication.at else "")
    seeds = deciding_seeds(judgement)
    if not seeds:
        return "its seeds pass, but its evidence is damaged"
    number, seed = next(iter(seeds.items()))
    text = seed_reason(table, seed)
    if seed.attempt is None:
        text = f"{seed_list(list(seeds))} {'has' if len(seeds) == 1 else 'have'} no result yet"
    elif seed.finding == seed.own:
        text += f" (seed {number}" + (f" and {len(seeds) - 1} more)" if len(seeds) > 1 else ")")
    if verdict == "mixed":
        return f"only {passed} of {total} seeds passed: {text}"
    if seed.finding == seed.own and seed.own.verdict in _MEANING and not judgement.table.pools:
        return f"{text}. {_MEANING[verdict]}"
    return text


def differences(noun: str, old: dict[str, Any], new: dict[str, Any], values: bool) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        if key not in new or key not in old:
            yield f"{noun}{key} {'added' if key in new else 'removed'}"
        elif as_text(old[key]) != as_text(new[key]) or type(old[key]) is not type(new[key]):
            yield f"{noun}{key} " + (f"{as_text(old[key])} -> {as_text(new[key])}" if values else "changed")


def changes(judgement: Judgement) -> list[str]:
    """What differs between stale evidence and today."""
    if judgement.basis.kind != "stale":
        return []
    then, now = judgement.basis.attempts[-1].run.fingerprint, judgement.today.fingerprint
    if then is None or now is None:
        return ["the probe was removed"]
    found = [
        f"{key} changed"
        for key in ("command", "function", "result")
        if then.probe.get(key) != now.probe.get(key)
    ]
    found += differences("param ", then.probe["params"], now.probe["params"], values=True)
    found += differences("env ", then.probe["env"], now.probe["env"], values=False)
    found += differences("", then.files, now.files, values=False)
    for attempt in judgement.basis.attempts:
        for key, value in attempt.marks.items():
            if key != "code" and judgement.marks[key] != value:
                kind, _, path = key.partition(":")
                path = f"data {path.partition(':')[2]}" if kind == "data" and path else path
                removed = path and not judgement.marks[key]
                found.append(f"{path or 'the list of data'} {'removed' if removed else 'changed'}")
    return list(dict.fromkeys(found))


def _loosened(judgement: Judgement) -> str:
    criteria, claim = judgement.criteria, judgement.claim
    parts = []
    for check, seeds in criteria.held:
        other_seeds = check.over == "mean" and set(seeds) != set(claim.seeds)
        over = f" over {seed_list(seeds)}" if other_seeds else ""
        parts.append(f"{check.role} check '{check.title}' {wording.bound(check)}{over}")
    if criteria.min_pass_rate > claim.min_pass_rate:
        parts.append(f"min_pass_rate {criteria.min_pass_rate:g}")
    return f"a counted result missed {listing(parts)}, which the spec no longer asks; it still applies"


def flag_reason(judgement: Judgement, flag: Flag) -> str:
    if flag == "tampered":
        return listing([f"{damage.file} {damage.problem}" for damage in judgement.damage], 3)
    if flag == "loosened":
        return _loosened(judgement)
    if flag == "stale":
        return f"since the evidence was made: {listing(changes(judgement))}"
    if flag == "frozen":
        reason = judgement.evidence.decided("freeze")[-1].reason
        return f"about the code as it was ({reason}); since then: {listing(changes(judgement))}"
    if flag == "post_hoc":
        decision = judgement.evidence.decided("amend", "set_aside")[-1]
        what = f"run {decision.target} was set aside" if decision.target else "the criteria were amended"
        return f"{what} after results were seen ({decision.reason})"
    return "judged from files that ara did not see being made"
