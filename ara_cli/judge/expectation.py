"""What the gate accepts."""

from ara_cli.model.words import PASSING, Expectation, Flag, Status, Verdict

_ALWAYS_FAILING: tuple[Flag, ...] = ("tampered", "loosened", "stale")
_FAILING_A_PASS: tuple[Flag, ...] = ("undermined", "contested")
_FAILING_IF_STRICT: tuple[Flag, ...] = ("frozen", "carried", "post_hoc", "reworded", "adopted")

_SEED_VERDICTS_THAT_FIT: dict[Expectation, tuple[Verdict, ...]] = {
    "pilot_pass": ("pass",),
    "verified": ("pass",),
    "mixed": ("pass", "failed", "misdirected", "inconclusive"),
    "failed": ("failed", "misdirected", "inconclusive"),
    "misdirected": ("misdirected", "inconclusive"),
    "inconclusive": ("inconclusive",),
    "open": (),
}


def meets(verdict: Status, expect: Expectation, invalid_seeds: int) -> bool:
    if expect in PASSING:
        return verdict in (expect, "verified")
    # A crash is no refutation, so it earns no negative result either.
    return verdict == expect and (expect == "open" or not invalid_seeds)


def failing_flags(status: Status, expect: Expectation, strict: bool) -> tuple[Flag, ...]:
    if status == "downgraded":
        return ("tampered",)
    failing = _ALWAYS_FAILING
    if expect in PASSING:
        failing += _FAILING_A_PASS
    if strict:
        failing += _FAILING_IF_STRICT
    return failing


def goes_against(verdict: str, expect: Expectation) -> bool:
    """Whether one seed's own verdict rules out the expected status."""
    return verdict not in _SEED_VERDICTS_THAT_FIT[expect]
