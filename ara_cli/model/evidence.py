"""What the judge is given: the records of one claim's folders, read and verified."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ara_cli.errors import AraError
from ara_cli.model.criteria import Criteria
from ara_cli.model.records import Amendment, AnyDecision, Registration, RunEnd, RunStart, SetAside
from ara_cli.model.trial import Trial

Kind = TypeVar("Kind", bound=AnyDecision)


@dataclass
class Run:
    start: RunStart
    trials: list[Trial]  # by arm, then by seed
    end: RunEnd | None


class Damage(NamedTuple):
    id: str  # of the run or decision
    file: str
    problem: str  # in words that follow the file's name
    restorable: bool = False  # a bare `ara restore` would mend it


class Recorded(NamedTuple):
    at: str
    criteria: Criteria
    statement: str | None


@dataclass
class Evidence:
    runs: list[Run] = field(default_factory=list)  # oldest first, as are decisions
    decisions: list[AnyDecision] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    heads: dict[str, str] = field(default_factory=dict)  # counted records that no other follows
    latest: str = ""

    def decided(self, kind: type[Kind]) -> list[Kind]:
        return [decision for decision in self.decisions if isinstance(decision, kind)]

    def criteria_recorded(self) -> list[Recorded]:
        """Oldest first."""
        found = []
        for run in self.runs:
            if run.start.purpose != "explore":
                found.append(Recorded(run.start.at, run.start.criteria, run.start.statement))
        for decision in self.decisions:
            if isinstance(decision, Registration | Amendment):
                found.append(Recorded(decision.at, decision.criteria, decision.statement))
        return sorted(found, key=lambda recorded: recorded.at)

    def set_aside(self) -> set[str]:
        """A record that was set aside as lost counts again if it comes back whole."""
        damaged = {damage.id for damage in self.damage}
        return {each.target for each in self.decided(SetAside) if not each.damaged or each.target in damaged}

    def written_off(self) -> set[str]:
        return {decision.target for decision in self.decided(SetAside) if decision.damaged}

    def open_damage(self) -> list[Damage]:
        owned = self.written_off()
        return [damage for damage in self.damage if damage.id not in owned]

    def find_run(self, name: str) -> Run:
        """By its id, or by a part that no other has."""
        found = [run for run in self.runs if name in run.start.id]
        if len(found) == 1:
            return found[0]
        latest = [run.start.id for run in reversed(found or self.runs)][:6]
        hint = f"choose from  {', '.join(latest)}" if latest else ""
        raise AraError(f"{len(found) or 'no'} runs match '{name}'", hint)
