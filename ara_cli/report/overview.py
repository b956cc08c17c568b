"""What a report says first: the gate's verdict, and which claims it covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ara_cli.views.gate import objections
from ara_cli.views.view import Detail, Problem
from ara_cli.views.wording import listing, plural


@dataclass(frozen=True)
class Overview:
    title: str
    claims: Sequence[Detail]
    errors: Sequence[Problem]  # in specs
    lost: Sequence[Problem]  # evidence that belongs to no claim
    names: Sequence[str]  # these and the tags narrowed it
    tags: Sequence[str]
    in_project: int  # how many claims the whole project has

    @cached_property
    def objections(self) -> dict[str, list[str]]:
        """For each claim that the gate fails."""
        found = {claim["id"]: objections(claim, False) for claim in self.claims}
        return {name: reasons for name, reasons in found.items() if reasons}

    @property
    def ok(self) -> bool:
        return bool(self.claims) and not (self.objections or self.errors or self.lost)

    @property
    def narrowed(self) -> str:
        if not self.names and not self.tags:
            return ""
        how = ["chosen by name"] if self.names else []
        if self.tags:
            how.append(f"tagged {listing(self.tags)}")
        return f"Only {len(self.claims):,} of {plural(self.in_project, 'claim')}: those {' and '.join(how)}."

    @property
    def verdict(self) -> str:
        words = "The gate passes" if self.ok else "The gate fails"
        return f"{words} on these claims" if self.narrowed else words

    @property
    def grounds(self) -> str:
        total = plural(len(self.claims), "claim")
        if self.ok:
            return f"{total}, each as its spec expects"
        parts = []
        if self.objections:
            verb = "needs" if len(self.objections) == 1 else "need"
            parts.append(f"{len(self.objections):,} of {total} {verb} attention")
        if self.errors:
            parts.append(plural(len(self.errors), "spec error"))
        if self.lost:
            parts.append("evidence is lost or has no claim")
        return "; ".join(parts) or "there are no claims"
