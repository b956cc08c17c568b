"""How a claim stands, in the words that every document uses."""

from ara_cli.judge.expectation import meets
from ara_cli.model.words import Flag, Status
from ara_cli.report import seeds
from ara_cli.views import wording
from ara_cli.views.view import CheckView, Detail, Gated, Summary

# In the order of the page's overview.
STATUS_MEANINGS: dict[Status, str] = {
    "verified": "meets its criteria, has a control, and held on fresh seeds",
    "pilot_pass": "meets its criteria, and is not yet verified",
    "mixed": "some seeds pass, but too few",
    "inconclusive": "the evidence cannot decide",
    "misdirected": "it works, but not for the claimed reason",
    "failed": "an outcome check fails",
    "downgraded": "a person withdrew it",
    "open": "no result counts yet",
}
FLAG_MEANINGS: dict[Flag, str] = {
    "tampered": "evidence was changed or removed after it was recorded",
    "loosened": "criteria were relaxed after a result missed them, so the earlier ones still apply",
    "stale": "the code, params or data changed after the results were made",
    "frozen": "a person kept results from earlier code",
    "carried": "results were carried over to edited code, after a rerun of one seed gave the same values",
    "contested": "a result from elsewhere, such as a reviewer's, does not pass",
    "undermined": "it rests on a claim that has fallen",
    "post_hoc": "criteria were set, or a run set aside, after results were seen",
    "reworded": "the statement's words changed after they were recorded",
    "adopted": "judged from files that ara did not see being made",
}
_DOES_NOT_STAND: tuple[Flag, ...] = ("tampered", "stale", "loosened", "contested")


def qualifier(claim: Summary) -> str:
    """What a reader must know beside the status, flags apart."""
    if claim["status"] == "downgraded":
        return f"computed: {claim['verdict']}"
    if claim["expect"] == "pilot_pass" or claim["expect"] == claim["verdict"] == "open":
        return ""
    if meets(claim["verdict"], claim["expect"], claim["seeds"]["invalid"]):
        return "as expected"
    return f"expected {claim['expect']}"


def standing(claim: Summary) -> str:
    """`pilot_pass, stale`: no document shows a status without its flags."""
    return ", ".join([claim["label"], *claim["flags"]])


def caveats(claim: Summary) -> list[str]:
    """Why the claim's numbers are not a standing result."""
    found: list[str] = [flag for flag in claim["flags"] if flag in _DOES_NOT_STAND]
    if claim["status"] == "downgraded":
        found.append("downgraded")
    if invalid := claim["seeds"]["invalid"]:
        found.append(f"{invalid} of {wording.plural(claim['seeds']['total'], 'seed')} invalid")
    return found


def seed_count(claim: Summary) -> str:
    """In a sentence. No seed passes a pooled check, and seeds that do not differ count as one."""
    count = claim["seeds"]
    total = wording.plural(count["total"], "seed")
    if not count["total"]:
        return ""
    if count["identical"]:
        words = f"{total} that do not differ"
    elif count["pooled"]:
        words = f"{total} pooled"
    else:
        words = f"{count['passed']} of {total} passed"
    if count["plain"]:
        words += "; a check has no confidence bound"
    return words


def failure(claim: Gated) -> list[str]:
    return [*claim["reasons"], *(f"next: {step['command'] or step['why']}" for step in claim["next"])]


def statistic(check: CheckView) -> str:
    """The name of a check's value, where it is not the mean that the column promises."""
    return {"median": "median", "std": "deviation"}.get(check["over"], "")


def spread(check: CheckView) -> str:
    """A deviation goes only with a mean."""
    return "" if statistic(check) else wording.spread(check)


def ours(check: CheckView) -> str:
    if check["value"] is None:
        return ""
    return f"{statistic(check)} {wording.measured(check)} {spread(check)}".strip()


def seeds_counted(check: CheckView, claim: Summary) -> str:
    """How many passed; or, where no seed may be said to pass, how many there are."""
    total = len(check["values"])
    if not total:
        return ""
    if claim["seeds"]["identical"]:
        return f"{total} identical"
    if check["over"] == "each":
        return f"{check['passed']}/{total}"
    return f"{total} pooled"


def interval(check: CheckView, claim: Summary) -> str:
    """`90% interval 0.1 to 0.3`, or `no confidence bound`."""
    if claim["seeds"]["identical"] or not check["values"]:
        return ""
    if bounds := wording.pooled_bounds(check):
        return f"{check['interval']} {bounds}"
    return "" if "%" in check["interval"] else check["interval"]


def other_seeds(check: CheckView, usual: frozenset[int], claim: Detail) -> str:
    """A check's seeds, if they are not the ones that its table names."""
    own = seeds.of_check(check)
    return seeds.described(own, claim) if own and own != usual else ""


def facts(claim: Detail) -> list[tuple[str, str]]:
    """What goes with a status that is shown in full, each under its label."""
    rows: list[tuple[str, str]] = []
    if down := claim["downgrade"]:
        rows.append(("Downgraded", f"by {down['by']} on {down['at'][:10]}: {down['text']}"))
    rows.append(("Why", claim["why"]))
    rows += claim["flag_reasons"].items()
    if claim["min_pass_rate"] < 1:
        rows.append(
            ("Pass rate", f"the claim asks only that {claim['min_pass_rate'] * 100:g}% of seeds pass")
        )
    rows += [("Remark", remark) for remark in claim["remarks"]]
    rows.append(("Wrong if", claim["falsified_if"]))
    rows += [("Not proved", limit) for limit in claim["not_proved"]]
    rows += [("Note", note) for note in claim["notes"]]
    return [(label, words) for label, words in rows if words]
