"""Why the gate fails a claim."""

from ara_cli.judge.expectation import failing_flags, meets
from ara_cli.views.view import Summary
from ara_cli.views.wording import plural


def objections(claim: Summary, strict: bool = False) -> list[str]:
    """Empty if it passes."""
    reasons = []
    verdict, expect, invalid = claim["verdict"], claim["expect"], claim["seeds"]["invalid"]
    if claim["status"] != "downgraded" and not meets(verdict, expect, invalid):
        if verdict == expect:
            reasons.append(f"{plural(invalid, 'seed')} with no valid result cannot earn `expect: {expect}`")
        else:
            reasons.append(f"expected {expect}, is {verdict}: {claim['why']}")
    failing = failing_flags(claim["status"], expect, strict)
    return reasons + [f"{flag}: {claim['flag_reasons'][flag]}" for flag in claim["flags"] if flag in failing]
