"""The fixed vocabulary. It has no heavy imports, since a cached `ara status` needs nothing else from here."""

from typing import Literal

Status = Literal[
    "open", "pilot_pass", "verified", "mixed", "failed", "misdirected", "inconclusive", "downgraded"
]
Expectation = Literal["open", "pilot_pass", "verified", "mixed", "failed", "misdirected", "inconclusive"]
Flag = Literal[
    "tampered",
    "loosened",
    "stale",
    "frozen",
    "carried",
    "contested",
    "undermined",
    "post_hoc",
    "reworded",
    "adopted",
]
Role = Literal["outcome", "mechanism", "control", "sanity"]
Over = Literal["each", "mean", "median", "std"]
Verdict = Literal["invalid", "failed", "misdirected", "inconclusive", "pass"]
Purpose = Literal["run", "tune", "replicate", "recheck", "explore", "adopt"]
TrialState = Literal["finished", "no_result", "cancelled", "interrupted", "not_started"]

PASSING = ("pilot_pass", "verified")


def spelled_our_way(word: str) -> str:
    """`Pilot-Pass` and `pilot pass` both mean `pilot_pass`."""
    return word.strip().lower().replace("-", "_").replace(" ", "_")
