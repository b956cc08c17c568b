"""Finds the curves in the rows of a training log."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ara_cli.readers.metrics import STEP_NAMES

_NOT_CURVES = (*STEP_NAMES, "seed", "wall_time", "timestamp", "_timestamp")
_MOST_TAG_VALUES = 12

Column = dict[int, Any]  # by row


class Key(NamedTuple):
    """What one chart shows."""

    name: str
    tags: str  # "model=small", where rows of several kinds share the log
    step_name: str


class Curve(NamedTuple):
    steps: list[float]
    values: list[float]  # NaN where the log's value is not finite


def _add(columns: defaultdict[str, Column], index: int, row: Mapping[str, Any], prefix: str = "") -> None:
    for name, value in row.items():
        if type(value) is dict:
            _add(columns, index, value, f"{prefix}{name}.")
        elif type(value) is list:
            _add(
                columns,
                index,
                {str(at): item for at, item in enumerate(value[:_MOST_TAG_VALUES])},
                f"{prefix}{name}.",
            )
        elif value is not None:
            columns[f"{prefix}{name}"][index] = value


def _finite(value: Any) -> float:
    return value if -1e308 < value < 1e308 else math.nan


def _numbers(column: Column) -> Column:
    return {index: _finite(value) for index, value in column.items() if type(value) in (int, float)}


def _tag_columns(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Those that may say which kind a row is of: a few values that come up again and again."""
    found = {}
    for name, column in columns.items():
        values = set(column.values())
        few = 2 <= len(values) <= _MOST_TAG_VALUES and len(values) < len(column)
        if few and name not in STEP_NAMES:
            found[name] = column
    return found


def _is_words(column: Column) -> bool:
    return all(type(value) is str for value in column.values())


def _repeats(rows: Sequence[int], columns: Sequence[Column]) -> bool:
    places = zip(*([column.get(index) for index in rows] for column in columns), strict=True)
    return len(set(places)) < len(rows)


def _tags_of(name: str, rows: Column, tags: Mapping[str, Column], steps: Mapping[str, Column]) -> list[str]:
    """Words always set rows apart. A number or a boolean does if the steps would repeat without it."""
    usable = {tag: column for tag, column in tags.items() if tag != name and rows.keys() <= column.keys()}
    chosen = [tag for tag, column in usable.items() if _is_words(column)]
    known = [*steps.values(), *(usable[tag] for tag in chosen)]
    if steps and len(chosen) < len(usable) and _repeats(list(rows), known):
        for tag, column in usable.items():
            if not _repeats(list(rows), [*known, column]):
                return [*chosen, tag]
    return chosen


def _steps_of(rows: Sequence[int], steps: Mapping[str, Column]) -> tuple[str, list[float]]:
    """The first kind of step that each of the rows has, and that rises. Failing that, their order."""
    for name, column in steps.items():
        found = [column.get(index, math.nan) for index in rows]
        if not math.isnan(found[0]) and all(before < after for before, after in pairwise(found)):
            return name, found
    for name, column in steps.items():  # a step logged twice, or a run that was resumed
        found = [column.get(index, math.nan) for index in rows]
        if not any(map(math.isnan, found)) and len(set(found)) > len(found) * 0.7:
            return name, found
    return "row", list(range(1, len(rows) + 1))


def curves(rows: Sequence[Mapping[str, Any]]) -> Iterator[tuple[Key, Curve]]:
    columns: defaultdict[str, Column] = defaultdict(dict)
    for index, row in enumerate(rows):
        _add(columns, index, row)
    steps = {name: _numbers(columns[name]) for name in STEP_NAMES if name in columns}
    tags = _tag_columns(columns)
    fields = {name: _numbers(column) for name, column in columns.items() if name not in _NOT_CURVES}
    tagged = {name: _tags_of(name, values, tags, steps) for name, values in fields.items() if values}
    used_as_tags = {tag for names in tagged.values() for tag in names}
    for name, names in tagged.items():
        if name in used_as_tags and not all(other in used_as_tags for other in tagged):
            continue
        groups: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)
        for index in fields[name]:
            groups[tuple(tags[tag][index] for tag in names)].append(index)
        for kind, members in groups.items():
            label = ", ".join(f"{tag}={value}" for tag, value in zip(names, kind, strict=True))
            step_name, along = _steps_of(members, steps)
            yield Key(name, label, step_name), Curve(along, [fields[name][index] for index in members])
