"""Says which seeds a figure is from."""

from collections.abc import Iterable

from ara_cli.views.view import CheckView, Detail
from ara_cli.views.wording import plural

_MOST_RANGES = 8


def ranges(seeds: Iterable[int]) -> list[str]:
    """1, 2, 3 and 7 give "1-3" and "7"."""
    spans: list[list[int]] = []
    for seed in sorted(seeds):
        if spans and seed == spans[-1][1] + 1:
            spans[-1][1] = seed
        else:
            spans.append([seed, seed])
    return [str(first) if first == last else f"{first}-{last}" for first, last in spans]


def named(seeds: Iterable[int]) -> str:
    """All of them, however many."""
    seeds = set(seeds)
    noun = "seed" if len(seeds) == 1 else "seeds"
    return f"{noun} {', '.join(ranges(seeds))}"


def described(seeds: Iterable[int], claim: Detail, are_real: bool = False) -> str:
    """`seeds 1-5 and 5 drawn`. Drawn seeds are long random numbers, and adopted results may have none."""
    seeds = set(seeds)
    if "adopted" in claim["flags"] and not are_real:
        return plural(len(seeds), "adopted result")
    drawn = {seed["seed"] for seed in claim["results"] if seed["drawn"]} & seeds
    chosen = seeds - drawn
    if not chosen:
        return plural(len(drawn), "drawn seed")
    words = named(chosen)
    if len(ranges(chosen)) > _MOST_RANGES:
        words = f"{len(chosen):,} seeds from {min(chosen)} to {max(chosen)}"
    if drawn:
        words += f" and {len(drawn):,} drawn"
    if claim["seeds"]["identical"] and len(seeds) > 1:
        words += ", which do not differ"
    return words


def of_check(check: CheckView) -> frozenset[int]:
    return frozenset(entry["seed"] for entry in check["values"] if not entry["problem"])


def of_most_checks(claim: Detail) -> frozenset[int]:
    """A table of checks names these once, and names the seeds of any check that has others."""
    found = [seeds for seeds in map(of_check, claim["checks"]) if seeds]
    return max(dict.fromkeys(found), key=found.count, default=frozenset())


def failing_alone(claim: Detail) -> set[int]:
    """The seeds that fail a check which is judged seed by seed."""
    entries = (entry for check in claim["checks"] for entry in check["values"])
    return {entry["seed"] for entry in entries if entry["state"] == "fail"}
