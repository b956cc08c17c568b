"""The schema of a claim."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ara_cli.model.words import Expectation, Role
from ara_cli.spec.command import SLOTS, as_text, check_command, check_placeholders
from ara_cli.spec.fields import (
    Duration,
    Identifier,
    Listed,
    ProjectPath,
    Section,
    Seeds,
    Texts,
    Word,
    refuse,
)
from ara_cli.spec.yamlfile import Plain, typed


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _comparable(value: Any) -> Any:
    if isinstance(value, list) and value:
        return [_comparable(item) for item in value]
    if not isinstance(value, int | float | str) or (isinstance(value, float) and not math.isfinite(value)):
        raise refuse("must be a number, a boolean, a string or a vector of them")
    return value


def _all_numbers(value: Any) -> bool:
    return all(map(_all_numbers, value)) if isinstance(value, list) else is_number(value)


Value = Annotated[Any, BeforeValidator(typed), AfterValidator(_comparable)]


class Check(Section):
    name: str = Field("", description="What reports call it. The default is the metric.")
    metric: str = Field(min_length=1, description="A top-level key exactly as written, or else JMESPath.")
    minus: str | None = Field(None, description="A second metric, subtracted from the first.")
    min: float | None = Field(None, description="Lower bound, inclusive.")
    max: float | None = Field(None, description="Upper bound, inclusive.")
    equals: Value = Field(None, description="A number, boolean, string or vector.")
    tolerance: float = Field(0, ge=0, description="How far each number may be from `equals`.")
    reference: Value = Field(None, description="A published value to show. It never affects a verdict.")
    over: Annotated[Literal["each", "mean"], Word] = Field(
        "each", description="Judge each seed, or the one-sided 95% Student-t bound of their mean."
    )
    role: Annotated[Role, Word] = Field("outcome", description="What a failure of this check means.")

    @property
    def measure(self) -> str:
        return f"{self.metric} - {self.minus}" if self.minus else self.metric

    @property
    def title(self) -> str:
        return self.name or self.measure

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        ranged = self.min is not None or self.max is not None
        if ranged == (self.equals is not None):
            raise refuse("needs one kind of bound", "give it min or max (or both), or else equals")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise refuse(f"min {self.min:g} is above max {self.max:g}", "swap them", "min")
        if self.tolerance and not _all_numbers(self.equals):
            raise refuse("goes with a numeric `equals`", "remove it", "tolerance")
        if (self.over == "mean" or self.minus) and not ranged and not is_number(self.equals):
            raise refuse("`over: mean` and `minus` compare single numbers", key="equals")
        return self


def typed_param(value: Any, for_command: bool) -> Any:
    """A command gets its params as they were written, so `1.10` and `no` stay text there."""
    if isinstance(value, list):
        return [typed_param(item, for_command) for item in value]
    meant = typed(value)
    return str(value) if for_command and isinstance(value, Plain) and as_text(meant) != value else meant


class Probe(Section):
    command: str | None = Field(None, description="Run from the project root, with no shell.")
    function: str | None = Field(None, description="pkg.mod:name, which returns a mapping.")
    params: dict[str, Any] = Field({}, description="Placeholders of the command, or keyword arguments.")
    seeds: Seeds = Field([0], description="The declared seeds.")
    inputs: Annotated[list[ProjectPath], Listed] = Field([], description="More files to fingerprint (globs).")
    data: Annotated[list[ProjectPath], Listed] = Field([], description="Hashed on the host, never shipped.")
    outputs: Annotated[list[ProjectPath], Listed] = Field(
        [], description="Project files that the command names but writes, so not sources (globs)."
    )
    result: ProjectPath = Field("{out}/summary.json", description="A JSON or JSON Lines file, or `stdout`.")
    exit_codes: Annotated[list[int], Listed] = Field([0], description="Exit codes that leave a result.")
    timeout: Duration | None = Field(None, description="For each seed: seconds, or 10m, 2h, 3d.")
    env: dict[str, str] = Field({}, description="Environment variables to set.")

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if (self.command is None) == (self.function is None):
            raise refuse("needs one of command and function")
        for name, value in self.params.items():
            if name in SLOTS:
                raise refuse(f"'{name}' is filled in by ara", "give the param another name", "params")
            self.params[name] = typed_param(value, self.command is not None)
        if self.command is not None:
            check_command(self.command, self.params)
        elif not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", self.function or ""):
            raise refuse("must look like pkg.mod:name", "for train.py, write  train:main", "function")
        elif "result" in self.model_fields_set:
            raise refuse("a function returns its result", "remove `result`", "result")
        check_placeholders(self.result, self.params, "result")
        return self


class Claim(Section):
    id: Identifier = Field(description="Free-form, and looked up ignoring case.")
    aliases: Annotated[list[Identifier], Listed] = Field([], description="Other names, earlier ids included.")
    statement: str = Field(min_length=1, description="What is claimed.")
    falsified_if: str = Field("", description="What would show it to be wrong.")
    not_proved: Texts = Field([], description="What a pass would still not show.")
    notes: Texts = Field([], description="Free text. It earns nothing.")
    depends_on: Texts = Field([], description="Claims that this one rests on.")
    tags: Texts = Field([], description="For --tag.")
    expect: Annotated[Expectation, Word] = Field(
        "pilot_pass", description="The status that `ara gate` wants."
    )
    min_pass_rate: float = Field(1.0, gt=0, le=1, description="The share of seeds that must pass.")
    probe: Probe | None = Field(None, description="How to get a result.")
    checks: list[Check] = Field([], description="How to judge it.")

    @property
    def names(self) -> list[str]:
        return [self.id, *self.aliases]

    @property
    def seeds(self) -> list[int]:
        return self.probe.seeds if self.probe else []

    @model_validator(mode="after")
    def _has_outcome(self) -> Self:
        if self.checks and all(check.role != "outcome" for check in self.checks):
            raise refuse("none has the role `outcome`", "add the check that says whether it worked", "checks")
        return self
