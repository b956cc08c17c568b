"""Reads a probe's matrix, and the names by which checks and options choose its arms."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from ara_cli.errors import AraError, did_you_mean
from ara_cli.model.arm import Matrix, Params, Selection, as_text, canonical
from ara_cli.spec.fields import refuse
from ara_cli.spec.yamlfile import Plain, typed

MAX_ARMS = 1_000


def typed_param(value: Any, for_command: bool) -> Any:
    """A command gets its params as they were written, so `1.10` and `no` stay text there."""
    if isinstance(value, list):
        return [typed_param(item, for_command) for item in value]
    meant = typed(value)
    if for_command and isinstance(value, Plain) and as_text(meant) != value:
        return str(value)
    return meant


def _name(value: Any) -> str:
    return str(value) if isinstance(value, str) else as_text(typed(value))


def _names(chosen: Any) -> Any:
    if not isinstance(chosen, dict):
        return chosen
    names = {}
    for axis, values in chosen.items():
        listed = values if isinstance(values, list) else [values]
        names[axis] = [_name(value) for value in listed]
    return names


Chosen = Annotated[Selection, BeforeValidator(_names, json_schema_input_type=dict[str, Any])]


def _plain_axis(axis: str, values: list[Any], for_command: bool) -> dict[str, Params]:
    named = {_name(value): {axis: typed_param(value, for_command)} for value in values}
    if len(named) < len(values):
        raise refuse(f"a value of '{axis}' is listed twice", "list each once", "matrix")
    return named


def _named_axis(axis: str, values: dict[str, Any], for_command: bool, fills: bool) -> dict[str, Params]:
    named = {}
    for name, settings in values.items():
        if not isinstance(settings, dict | None):
            hint = f"write  {name}: {{PARAM: VALUE}}, or make '{axis}' a list"
            raise refuse(f"'{name}' of '{axis}' must set params", hint, "matrix")
        named[name] = {key: typed_param(value, for_command) for key, value in (settings or {}).items()}
        if fills:
            named[name].setdefault(axis, name)
    return named


def read_matrix(written: Mapping[str, Any], for_command: bool, placeholders: Collection[str]) -> Matrix:
    matrix: Matrix = {}
    for axis, values in written.items():
        if not values or not isinstance(values, list | dict):
            raise refuse(f"'{axis}' needs a list of values", f"write  {axis}: [a, b]", "matrix")
        if isinstance(values, list):
            matrix[axis] = _plain_axis(axis, values, for_command)
        else:
            matrix[axis] = _named_axis(axis, values, for_command, fills=axis in placeholders)
    size = math.prod(map(len, matrix.values()))
    if size > MAX_ARMS:
        raise refuse(f"has {size:,} arms, past the limit of {MAX_ARMS:,}", "drop some values", "matrix")
    return matrix


def _known_name(name: str, known: Collection[str]) -> str:
    """`1e-2` names the value that the matrix writes as `0.01`."""
    if name in known:
        return name
    meant = canonical(typed(Plain(name)))
    return next((other for other in known if canonical(typed(Plain(other))) == meant), name)


def resolved(chosen: Selection, matrix: Matrix) -> Selection:
    """With each name as the matrix spells it."""
    return {
        axis: [_known_name(name, matrix.get(axis, {})) for name in names] for axis, names in chosen.items()
    }


def parse_where(options: Iterable[str]) -> Selection:
    """`--where method=ours --where dataset=xor,ring`."""
    chosen: Selection = {}
    for option in options:
        axis, equals, names = option.partition("=")
        if not equals:
            raise AraError(f"--where {option}: write AXIS=VALUE")
        is_list = names.startswith(("[", "{"))  # one value that has commas of its own
        chosen.setdefault(axis, []).extend([names] if is_list else names.split(","))
    return chosen


def selection_of(options: Iterable[str], matrix: Matrix) -> Selection:
    chosen = parse_where(options)
    if mistake := mistake_in(chosen, matrix):
        raise AraError(f"--where: {mistake[0]}", mistake[1])
    return resolved(chosen, matrix)


def mistake_in(chosen: Selection, matrix: Matrix) -> tuple[str, str] | None:
    """The message and the hint for the first axis or value that the matrix lacks."""
    for axis, names in resolved(chosen, matrix).items():
        if not matrix:
            return f"no axis '{axis}': the probe has no matrix", "add probe.matrix"
        if axis not in matrix:
            return f"no axis '{axis}'", did_you_mean(axis, matrix) or f"the axes are  {'  '.join(matrix)}"
        for name in names:
            if name not in matrix[axis]:
                hint = did_you_mean(name, matrix[axis]) or f"its values are  {'  '.join(matrix[axis])}"
                return f"'{axis}' has no value '{name}'", hint
    return None
