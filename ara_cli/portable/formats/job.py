"""Where a worker looks for a result."""

from __future__ import annotations

from typing import TypedDict


class ResultJob(TypedDict):
    path: list[str]  # a template; ["stdout"] for the objects printed
    pattern: str | None  # in place of the path
