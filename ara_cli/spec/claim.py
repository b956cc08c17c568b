"""The schema of a claim."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ara_cli.model.criteria import Criteria
from ara_cli.model.words import Expectation
from ara_cli.spec.check import Check
from ara_cli.spec.fields import Identifier, Listed, Section, Texts, Word, refuse
from ara_cli.spec.probe import Probe

__all__ = ["Claim", "Probe"]


class Claim(Section):
    id: Identifier = Field(description="Free-form, and looked up ignoring case.")
    aliases: Annotated[list[Identifier], Listed] = Field(
        default_factory=list, description="Other names, earlier ids included."
    )
    statement: str = Field(min_length=1, description="What is claimed.")
    falsified_if: str = Field("", description="What would show it to be wrong.")
    not_proved: Texts = Field(default_factory=list, description="What a pass would still not show.")
    notes: Texts = Field(default_factory=list, description="Free text. It earns nothing.")
    depends_on: Texts = Field(default_factory=list, description="Claims that this one rests on.")
    tags: Texts = Field(default_factory=list, description="For --tag.")
    expect: Annotated[Expectation, Word] = Field(
        "pilot_pass", description="The status that `ara gate` wants."
    )
    min_pass_rate: float = Field(1.0, gt=0, le=1, description="The share of seeds that must pass.")
    stop_early: bool = Field(False, description="The seeds are a budget: stop once the checks are decided.")
    probe: Probe | None = Field(None, description="How to get a result.")
    checks: list[Check] = Field(default_factory=list, description="How to judge it.")

    @property
    def names(self) -> list[str]:
        return [self.id, *self.aliases]

    def criteria(self, probe: Probe | None) -> Criteria:
        """`probe` is its own, or the one that it shares."""
        checks = [check.as_criterion(probe.axes if probe else {}) for check in self.checks]
        if probe is None:
            return Criteria(checks=checks, min_pass_rate=self.min_pass_rate, stop_early=self.stop_early)
        return Criteria(
            checks=checks,
            min_pass_rate=self.min_pass_rate,
            seeds=probe.declared_seeds,
            stop_early=self.stop_early,
            matrix=probe.axes,
            exclude=probe.excluded,
            select=probe.tuning,
            result=probe.source,
            params=probe.params,
        )

    @model_validator(mode="after")
    def _can_be_decided(self) -> Self:
        if self.checks and all(check.role != "outcome" for check in self.checks):
            raise refuse("none has the role `outcome`", "add the check that says whether it worked", "checks")
        bounded = (check.over in ("mean", "median") and check.confidence != "none" for check in self.checks)
        if self.stop_early and self.checks and not any(bounded):
            raise refuse("needs a check with a confidence bound", "give one `over: mean`", "stop_early")
        return self
