"""An order: what a user asked to have run, and how far it has got. It may take several stages."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ara_cli.model.arm import Arm, Params, Selection
from ara_cli.model.version import Version
from ara_cli.model.words import Purpose


@dataclass
class Order:
    kind: Literal["run", "replicate", "recheck"]
    claims: list[str]
    again: list[str] = field(default_factory=list)  # the claims whose current trials are repeated too
    carried: list[str] = field(default_factory=list)  # the claims whose carried trials alone are repeated
    seeds: list[int] | None = None  # in place of each claim's own
    where: Selection = field(default_factory=dict)
    overrides: dict[str, Params] = field(default_factory=dict)  # by claim
    picks: dict[str, int] = field(default_factory=dict)  # recheck: the seed drawn, by trial_key without one
    is_drawn: bool = False  # replicate: the draw is on record
    begun: list[str] = field(default_factory=list)  # by trial_key: none is started twice, whatever came of it
    runs: dict[str, str] = field(default_factory=dict)  # the claim that holds each


class Want(NamedTuple):
    """A trial that an order still needs."""

    owner: str  # the claim whose probe it is
    arm: Arm
    seed: int
    purpose: Purpose
    is_known: bool = True  # False while `select` has yet to choose its arm
    is_repeat: bool = False
    carries_from: Version | None = None

    @property
    def key(self) -> str:
        return trial_key(self.owner, self.arm, self.seed)


def trial_key(owner: str, arm: Arm, seed: int | None = None) -> str:
    return f"{owner}/{arm.params_key}/{seed}"
