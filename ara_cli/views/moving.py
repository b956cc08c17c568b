"""What the commands that move claims in and out have to say."""

from typing import TypedDict

FROM_ITS_CHECKS = "One of its checks fails: "  # opens falsification criteria that `export` derived


class LeftOver(TypedDict):
    path: str  # empty for a claim that has no result
    claim: str  # empty for a result that has no claim
    reason: str


class Moved(TypedDict):
    claim: str
    results: list[str]
    known: int  # results that were on file already
    checks: list[str]  # the gates that became its checks
    status: str  # empty in a dry run


class Scanned(TypedDict):
    dry_run: bool
    adopted: list[Moved]
    left_over: list[LeftOver]
