"""Whether a claim stands as its spec expects."""

from ara_cli.model.words import PASSING, Expectation, Flag, Status, Verdict
from ara_cli.views.view import Summary
from ara_cli.views.wording import plural

_FAILING: tuple[Flag, ...] = ("tampered", "loosened", "stale")
_FAILING_IF_STRICT: tuple[Flag, ...] = ("frozen", "post_hoc", "adopted")


def meets(verdict: Status, expect: Expectation, invalid_seeds: int) -> bool:
    if expect in PASSING:
        return verdict in (expect, "verified")
    return verdict == expect and (expect == "open" or not invalid_seeds)


def goes_against(verdict: str, expect: Expectation) -> bool:
    """Whether one seed's own verdict rules out the expected status."""
    allowed: dict[Expectation, tuple[Verdict, ...]] = {
        "pilot_pass": ("pass",),
        "verified": ("pass",),
        "mixed": ("pass", "failed", "misdirected", "inconclusive"),
        "failed": ("failed", "misdirected", "inconclusive"),
        "misdirected": ("misdirected", "inconclusive"),
        "inconclusive": ("inconclusive",),
        "open": (),
    }
    return verdict not in allowed[expect]


def objections(claim: Summary, strict: bool = False) -> list[str]:
    """Why the gate fails this claim; empty if it passes."""
    reasons = []
    failing = _FAILING + (_FAILING_IF_STRICT if strict else ())
    if claim["status"] == "downgraded":
        failing = ("tampered",)
    elif not meets(claim["verdict"], claim["expect"], claim["seeds"]["invalid"]):
        if claim["verdict"] == claim["expect"]:
            lacking = plural(claim["seeds"]["invalid"], "seed")
            reasons.append(f"{lacking} with no valid result cannot earn `expect: {claim['expect']}`")
        else:
            reasons.append(f"expected {claim['expect']}, is {claim['verdict']}: {claim['why']}")
    if claim["status"] != "downgraded" and claim["expect"] in PASSING:
        failing += ("undermined",)
    return reasons + [f"{flag}: {claim['flag_reasons'][flag]}" for flag in claim["flags"] if flag in failing]
