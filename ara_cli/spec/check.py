"""The schema of a check."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ara_cli.model import criteria
from ara_cli.model.arm import Matrix
from ara_cli.model.criteria import is_number
from ara_cli.model.words import Over, Role
from ara_cli.spec.fields import Section, Texts, Word, refuse
from ara_cli.spec.matrix import Chosen, resolved
from ara_cli.spec.yamlfile import typed


def _comparable(value: Any) -> Any:
    if isinstance(value, list) and value:
        return [_comparable(item) for item in value]
    if not isinstance(value, int | float | str) or (isinstance(value, float) and not math.isfinite(value)):
        raise refuse("must be a number, a boolean, a string or a vector of them")
    return value


def _all_numbers(value: Any) -> bool:
    return all(map(_all_numbers, value)) if isinstance(value, list) else is_number(value)


def _confidence(value: Any) -> Any:
    text = str(value).strip().lower()
    if text not in ("none", "0.95", "95%"):
        raise refuse(f"cannot be {value}", "leave it out for 95%, or write `none` for the plain statistic")
    return "none" if text == "none" else "95%"


Value = Annotated[Any, BeforeValidator(typed), AfterValidator(_comparable)]


class Check(Section):
    name: str = Field("", description="What reports call it. The default is the metric.")
    metric: str = Field(min_length=1, description="A top-level key exactly as written, or else JMESPath.")
    minus: str | None = Field(None, description="A second metric, subtracted from the first.")
    where: Chosen = Field(default_factory=dict, description="Only these arms.")
    versus: Chosen = Field(default_factory=dict, description="Subtract the arm that differs on these axes.")
    along: str | None = Field(None, description="Subtract the value before it on this axis.")
    across: Texts = Field(default_factory=list, description="First average over these axes, in each seed.")
    compared_as: Annotated[Literal["difference", "ratio"], Word] = Field(
        "difference", alias="as", description="Whether `versus` and `along` subtract or divide."
    )
    min: float | None = Field(None, description="Lower bound, inclusive.")
    max: float | None = Field(None, description="Upper bound, inclusive.")
    above: float | None = Field(None, description="Lower bound, strict.")
    below: float | None = Field(None, description="Upper bound, strict.")
    equals: Value = Field(None, description="A number, boolean, string or vector.")
    tolerance: float = Field(0, ge=0, description="How far each number may be from `equals`.")
    reference: Value = Field(None, description="A published value to show. It never affects a verdict.")
    over: Annotated[Over, Word] = Field("each", description="Judge each seed, or pool them.")
    confidence: Annotated[Literal["95%", "none"], BeforeValidator(_confidence)] = Field(
        "95%", description="`none` judges the plain mean or median, and not its confidence bound."
    )
    nonfinite: Annotated[Literal["invalid", "fail"], Word] = Field(
        "invalid", description="What NaN or Infinity makes of a seed."
    )
    role: Annotated[Role, Word] = Field("outcome", description="What a failure of this check means.")

    def as_criterion(self, matrix: Matrix) -> criteria.Check:
        return criteria.Check(
            name=self.name,
            metric=self.metric,
            minus=self.minus,
            where=resolved(self.where, matrix),
            versus=resolved(self.versus, matrix),
            along=self.along,
            across=self.across,
            ratio=self.compared_as == "ratio",
            min=self.min,
            max=self.max,
            above=self.above,
            below=self.below,
            equals=self.equals,
            tolerance=self.tolerance,
            reference=self.reference,
            over=self.over,
            confident=self.confidence != "none",
            nonfinite=self.nonfinite,
            role=self.role,
        )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        self._require_bounds()
        self._require_one_comparison()
        computes = self.over != "each" or self.minus or self.versus or self.along or self.across
        if computes and self.equals is not None and not is_number(self.equals):
            raise refuse("pooling, `minus` and comparisons work on single numbers", key="equals")
        if self.confidence == "none" and self.over == "each":
            raise refuse("goes with `over: mean` or `over: median`", "add one, or remove it", "confidence")
        return self

    def _require_bounds(self) -> None:
        lows = {key: bound for key in ("min", "above") if (bound := getattr(self, key)) is not None}
        highs = {key: bound for key in ("max", "below") if (bound := getattr(self, key)) is not None}
        if bool(lows or highs) == (self.equals is not None):
            raise refuse("needs one kind of bound", "give it min or max, above or below, or else equals")
        for side in (lows, highs):
            if len(side) > 1:
                raise refuse(f"has both {' and '.join(side)}", "keep one", next(iter(side)))
        for (low_key, low), (high_key, high) in zip(lows.items(), highs.items(), strict=False):
            if low > high:
                raise refuse(f"{low_key} {low:g} is above {high_key} {high:g}", "swap them", low_key)
        if self.tolerance and not _all_numbers(self.equals):
            raise refuse("goes with a numeric `equals`", "remove it", "tolerance")

    def _require_one_comparison(self) -> None:
        if self.versus and self.along:
            raise refuse("has both versus and along", "write a check for each", "along")
        if self.compared_as == "ratio" and not (self.versus or self.along):
            raise refuse("goes with `versus` or `along`", "add one, or remove it", "as")
        for axis in self.across:
            if axis == self.along or axis in self.versus:
                raise refuse(f"'{axis}' cannot be both compared and averaged", key="across")
