"""How a claim stands, in the words that every document uses."""

from ara_cli.judge.gate import meets
from ara_cli.views import wording
from ara_cli.views.view import CheckView, Detail, Gated, Summary


def qualifier(claim: Summary) -> str:
    """What a reader must know beside the status, flags apart."""
    if claim["status"] == "downgraded":
        return f"computed: {claim['verdict']}"
    if claim["expect"] == "pilot_pass" or claim["expect"] == claim["verdict"] == "open":
        return ""
    met = meets(claim["verdict"], claim["expect"], claim["seeds"]["invalid"])
    return "as expected" if met else f"expected {claim['expect']}"


def standing(claim: Summary) -> str:
    """`pilot_pass, stale`: no document shows a status without its flags."""
    return ", ".join([claim["label"], *claim["flags"]])


def caveats(claim: Summary) -> list[str]:
    """Why the claim's numbers are not a standing result."""
    found: list[str] = [flag for flag in claim["flags"] if flag in ("tampered", "stale")]
    found += ["downgraded"] * (claim["status"] == "downgraded")
    if invalid := claim["seeds"]["invalid"]:
        found.append(f"{invalid} of {wording.plural(claim['seeds']['total'], 'seed')} invalid")
    return found


def failure(claim: Gated) -> list[str]:
    return [*claim["reasons"], *(f"next: {step['command'] or step['why']}" for step in claim["next"])]


def ours(check: CheckView) -> str:
    return f"{wording.measured(check)} {wording.spread(check)}".strip()


def seeds_passed(check: CheckView) -> str:
    if check["over"] == "mean":
        bounds = wording.pooled_bounds(check)
        return bounds and f"pooled, 95%: {bounds}"
    return f"{check['passed']}/{len(check['values'])}" if check["values"] else ""


def facts(claim: Detail) -> list[tuple[str, str]]:
    """What goes with a status that is shown in full, each under its label."""
    down = claim["downgrade"]
    rows = [
        ("Downgraded", f"by {down['by']} on {down['at'][:10]}: {down['text']}" if down else ""),
        ("Why", claim["why"]),
        *claim["flag_reasons"].items(),
        *(("Remark", remark) for remark in claim["remarks"]),
        ("Wrong if", claim["falsified_if"]),
        *(("Not proved", limit) for limit in claim["not_proved"]),
        *(("Note", note) for note in claim["notes"]),
    ]
    return [(label, words) for label, words in rows if words]
