"""What the judge is given: a claim's records, read and verified, and the code as it is today."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ara_cli.judge.checks import Reading, read
from ara_cli.model.records import Criteria, Decision, Fingerprint, RunEnd, RunStart, SeedRecord
from ara_cli.spec.claim import Check

# Hashes that say which code and data a result is about:
# "code", "module:PATH", "data" and "data:PLACE:PATH".
Marks = dict[str, str]


def data_list(paths: Iterable[str]) -> str:
    return "\n".join(sorted(set(paths)))


@dataclass(frozen=True, eq=False)
class Attempt:
    run: RunStart
    record: SeedRecord
    seed: int
    folder: str  # from the project root
    result: Any  # None if it left none
    cause: str  # why it left none
    _readings: dict[tuple[object, ...], Reading] = field(default_factory=dict)

    def read(self, check: Check) -> Reading:
        """Remembered, as several rules ask the same of one result, and a result can be large."""
        key = (check.metric, check.minus, check.min, check.max, repr(check.equals), check.tolerance)
        if key not in self._readings:
            self._readings[key] = read(check, self.result)
        return self._readings[key]

    @property
    def digest(self) -> str:
        """Empty for an adopted result."""
        return self.run.fingerprint.digest if self.run.fingerprint else ""

    @property
    def was_attempted(self) -> bool:
        """A seed that was cancelled or interrupted changes nothing."""
        return self.record.state in ("finished", "no_result")

    @property
    def data_place(self) -> str:
        return self.record.environment.machine if self.run.backend == "local" else f"@{self.run.host}"

    @property
    def marks(self) -> Marks:
        marks = {"code": self.digest}
        marks.update((f"module:{path}", value) for path, value in self.record.loaded.items())
        marks.update((f"data:{self.data_place}:{path}", value) for path, value in self.record.data.items())
        if self.record.state == "finished":  # a result says nothing of data that was not hashed for it
            marks["data"] = data_list(self.record.data)
        return marks


@dataclass
class Run:
    start: RunStart
    attempts: list[Attempt]
    end: RunEnd | None


@dataclass(frozen=True)
class Damage:
    id: str  # of the run or decision
    file: str
    problem: str


@dataclass
class Evidence:
    runs: list[Run] = field(default_factory=list)  # oldest first, as are decisions
    decisions: list[Decision] = field(default_factory=list)
    damage: list[Damage] = field(default_factory=list)
    heads: dict[str, str] = field(default_factory=dict)  # counted records that no other follows
    latest: str = ""

    def criteria_recorded(self) -> list[tuple[str, Criteria]]:
        """With their times, oldest first."""
        found = [(run.start.at, run.start.criteria) for run in self.runs if run.start.purpose != "explore"]
        found += [(decision.at, decision.criteria) for decision in self.decisions if decision.criteria]
        return sorted(found, key=lambda pair: pair[0])

    def decided(self, *kinds: str) -> list[Decision]:
        return [decision for decision in self.decisions if decision.kind in kinds]


@dataclass(frozen=True)
class Today:
    fingerprint: Fingerprint | None
    marks: Marks  # those that this machine can measure


def agree(marks: Marks, reference: Marks) -> bool:
    """What the reference does not know, it does not contradict."""
    return all(reference.get(key, value) == value for key, value in marks.items())
