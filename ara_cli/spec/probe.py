"""The schema of a probe."""

import itertools
import re
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from ara_cli.model import criteria
from ara_cli.model.arm import Arm, Matrix, Selection, arms_of
from ara_cli.model.criteria import DEFAULT_RESULT, ResultSource
from ara_cli.spec.command import SLOTS, check_command, check_placeholders, placeholders
from ara_cli.spec.fields import Duration, Listed, ProjectPath, Section, Seeds, refuse
from ara_cli.spec.matrix import Chosen, mistake_in, read_matrix, resolved, typed_param

MAX_TRIALS = 100_000


def _expression(text: str) -> str:
    try:
        groups = re.compile(text).groupindex
    except re.error as error:
        raise refuse(f"is not a regular expression: {error}") from None
    if not groups:
        raise refuse("has no named group", r"name each metric, as in  'test acc: (?P<acc>\S+)'")
    return text


class Pattern(Section):
    pattern: Annotated[str, AfterValidator(_expression)] = Field(description="Its named groups are metrics.")


def _kind_of_result(value: Any) -> str:
    return "printed" if isinstance(value, dict | Pattern) else "file"


Result = Annotated[
    Annotated[ProjectPath, Tag("file")] | Annotated[Pattern, Tag("printed")], Discriminator(_kind_of_result)
]
Paths = Annotated[list[ProjectPath], Listed]


class Need(Section):
    claim: str = Field(alias="from", description="The claim whose probe writes the file.")
    file: ProjectPath = Field(description="Its name under that probe's {out}.")


class Select(Section):
    axis: str = Field(description="The axis to tune.")
    highest: str | None = Field(None, description="The metric whose highest value wins.")
    lowest: str | None = Field(None, description="The metric whose lowest value wins.")
    seeds: Seeds | None = Field(None, description="For tuning. The default is the lowest undeclared seed.")

    @model_validator(mode="after")
    def _has_one_aim(self) -> Self:
        if (self.highest is None) == (self.lowest is None):
            raise refuse("needs one of highest and lowest", "write  {axis: lr, highest: val_acc}")
        return self


class Probe(Section):
    command: str | None = Field(None, description="Run from the project root, with no shell.")
    function: str | None = Field(None, description="pkg.mod:name, which returns a mapping.")
    shares: str | None = Field(None, alias="from", description="Use the probe and trials of this claim.")
    params: dict[str, Any] = Field(default_factory=dict, description="Placeholders, or keyword arguments.")
    matrix: dict[str, Any] = Field(default_factory=dict, description="For each axis, its values.")
    exclude: Annotated[list[Chosen], Listed] = Field(default_factory=list, description="Arms to leave out.")
    select: Select | None = Field(None, description="Tune one axis, on seeds of its own.")
    needs: dict[str, Need] = Field(default_factory=dict, description="Outputs of other probes, by name.")
    seeds: Seeds = Field(default_factory=lambda: [0], description="The declared seeds.")
    inputs: Paths = Field(default_factory=list, description="More files that decide the result (globs).")
    data: Paths = Field(default_factory=list, description="Hashed whole on the host, and never shipped.")
    outputs: Paths = Field(default_factory=list, description="Project files that the probe writes (globs).")
    result: Result = Field(DEFAULT_RESULT, description="A file, `stdout`, or {pattern: ...}.")
    rows: str | None = Field(None, description="JMESPath to the rows of a result that holds every seed.")
    exit_codes: Annotated[list[int], Listed] = Field([0], description="Exit codes that leave a result.")
    timeout: Duration | None = Field(None, description="For each trial: seconds, or 10m, 2h, 3d.")
    gpus: int | None = Field(None, ge=1, description="How many GPUs each trial gets.")
    env: dict[str, str] = Field(default_factory=dict, description="Environment variables to set.")

    @property
    def can_run(self) -> bool:
        """A probe with only a matrix names the arms of adopted results."""
        return self.command is not None or self.function is not None

    @property
    def source(self) -> ResultSource:
        codes = tuple(sorted(self.exit_codes))
        if isinstance(self.result, Pattern):
            return ResultSource(path="stdout", pattern=self.result.pattern, rows=self.rows, exit_codes=codes)
        return ResultSource(path=self.result, rows=self.rows, exit_codes=codes)

    @property
    def declared_seeds(self) -> list[int]:
        """A script that runs all its seeds itself declares none, unless its spec lists them."""
        return [] if self.rows and "seeds" not in self.model_fields_set else self.seeds

    @property
    def axes(self) -> Matrix:
        return self.matrix  # validation has put it in that form

    @property
    def excluded(self) -> list[Selection]:
        return [resolved(chosen, self.axes) for chosen in self.exclude]

    @property
    def arms(self) -> list[Arm]:
        return arms_of(self.axes, self.excluded, self.params)

    @cached_property
    def tuning(self) -> criteria.Select | None:
        if self.select is None:
            return None
        declared = set(self.seeds)
        lowest_free = next(seed for seed in itertools.count() if seed not in declared)
        return criteria.Select(
            axis=self.select.axis,
            metric=self.select.highest or self.select.lowest or "",
            best="highest" if self.select.highest else "lowest",
            seeds=self.select.seeds or [lowest_free],
        )

    def for_arm(self, arm: Arm) -> "Probe":
        if not self.matrix and arm.params is self.params:
            return self
        return self.model_copy(update={"params": arm.params, "matrix": {}, "exclude": []})

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.shares is not None:
            for other in sorted(self.model_fields_set - {"shares"}):
                raise refuse("cannot go with `from`", f"set it in the spec of '{self.shares}'", other)
            return self
        if (self.command and self.function) or not (self.can_run or self.matrix):
            raise refuse("needs one of command, function and from")
        for name, value in self.params.items():
            self.params[name] = typed_param(value, self.function is None)
        if self.matrix:
            self.matrix.update(read_matrix(self.matrix, self.function is None, self._placeholders()))
        self._require_free_names()
        self._require_sound_matrix()
        self._require_sound_select()
        self._require_sound_call()
        return self

    def _placeholders(self) -> set[str]:
        texts = [self.command or "", self.source.path, *self.env.values()]
        return {name for text in texts for name in placeholders(text)}

    def _set_by_axes(self) -> dict[str, str]:
        """The axis that sets each param."""
        owners: dict[str, str] = {}
        for axis, values in self.axes.items():
            for name in (name for settings in values.values() for name in settings):
                if owners.setdefault(name, axis) != axis:
                    raise refuse(f"'{owners[name]}' and '{axis}' both set '{name}'", "keep one", "matrix")
        return owners

    def _require_free_names(self) -> None:
        taken = {
            "params": self.params.keys(),
            "matrix": self._set_by_axes().keys(),
            "needs": self.needs.keys(),
        }
        for key, names in taken.items():
            for name in names:
                # `port` was a param before it was a placeholder of ours, and as a param it stays the user's.
                if name in SLOTS and name != "port":
                    raise refuse(f"'{name}' is filled in by ara", "give it another name", key)
        for name in self.needs:
            if name in taken["params"] or name in taken["matrix"]:
                raise refuse(f"'{name}' is a param too", "give one of them another name", "needs")

    def _require_sound_matrix(self) -> None:
        for chosen in self.exclude:
            if mistake := mistake_in(chosen, self.axes):
                raise refuse(*mistake, "exclude")
        if not self.matrix:
            return
        arms = self.arms
        if not arms:
            raise refuse("leaves no arm", key="exclude")
        if len(arms) * len(self.seeds) > MAX_TRIALS:
            raise refuse(f"its arms and seeds pass the limit of {MAX_TRIALS:,} trials", key="matrix")
        firsts: dict[str, Arm] = {}
        for arm in arms:
            first = firsts.setdefault(arm.params_key, arm)
            if first is not arm:
                raise refuse(f"({first}) and ({arm}) have the same params", "keep one", "matrix")

    def _require_sound_select(self) -> None:
        if self.select is None:
            return
        if mistake := mistake_in({self.select.axis: []}, self.axes):
            raise refuse(*mistake, "select")
        for seed in set(self.select.seeds or ()).intersection(self.seeds):
            hint = "a seed that chose the winner flatters it; give tuning seeds of its own"
            raise refuse(f"seed {seed} is both tuned on and judged", hint, "select")
        if self.rows:
            raise refuse("cannot go with `rows`", "tuning needs a script that takes its seed", "select")

    def _require_sound_call(self) -> None:
        names = self._names_in_every_arm()
        if self.command is not None:
            check_command(self.command, names)
            used = self._placeholders()
            # Where there are steps, an axis may do no more than choose among their trials.
            key, given = (
                ("needs", self.needs.keys()) if self.needs else ("matrix", self._set_by_axes().keys())
            )
            for name in sorted(given - used):
                raise refuse(f"the command does not use {{{name}}}", "add it there, or mend it", key)
        elif self.function is not None:
            if not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", self.function):
                raise refuse("must look like pkg.mod:name", "for train.py, write  train:main", "function")
            if "result" in self.model_fields_set:
                raise refuse("a function returns its result", "remove `result`", "result")
        check_placeholders(self.source.path, names, "result")

    def _names_in_every_arm(self) -> set[str]:
        names = {*self.params, *self.needs}
        for values in self.axes.values():
            names |= set.intersection(*(set(settings) for settings in values.values()))
        return names
