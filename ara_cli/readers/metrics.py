"""Finds a metric in a result, and lists the metrics that a result has."""

import json
import math
import re
from collections.abc import Iterator
from itertools import chain, combinations, islice
from typing import Any

from ara_cli.errors import nearest
from ara_cli.model.trial import NoMatch, NotFinite, Unusable
from ara_cli.portable.formats.base import why_unreadable
from ara_cli.portable.formats.log import HISTORY

STEP_NAMES = ("step", "global_step", "_step", "iteration", "iter", "epoch")

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HISTORY_NAME = re.compile(r"(history|trace|curve|(?<![a-z])logs?)\"?$", re.IGNORECASE)
_FEW_ROWS = 12
_ROWS_LISTED = 60
_PATHS_SEARCHED = 5000


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:39] + "…"


def require_usable(value: Any, metric: str) -> None:
    if value is None:
        raise Unusable(f"'{metric}' is null")
    if isinstance(value, float) and not math.isfinite(value):
        raise NotFinite(f"'{metric}' is {shown(value)}")


def lookup(result: Any, metric: str) -> Any:
    value = _key_or_path(result, metric)
    if why := why_unreadable(value):
        raise Unusable(f"'{metric}' cannot be read: {why}")
    return value


def _key_or_path(result: Any, metric: str) -> Any:
    is_key = isinstance(result, dict) and metric in result
    if _NAME.fullmatch(metric):  # both readings are the same one
        if not is_key:
            raise NoMatch(f"no '{metric}'")
        return result[metric]

    from ara_cli.readers.strict_path import search

    if not is_key:
        return search(metric, result)
    try:
        nested = search(metric, result)
    except NoMatch:
        return result[metric]
    if nested != result[metric]:
        key = json.dumps(metric, ensure_ascii=False)
        raise NoMatch(
            f"'{metric}' is ambiguous: {shown(result[metric])} as a key and {shown(nested)} as a path "
            f"(write {key} for the key, or @.{metric} for the path)"
        )
    return nested


def _quoted(key: str) -> str:
    return key if _NAME.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def path_below(path: str, key: str) -> str:
    return f"{path}.{_quoted(key)}" if path else _quoted(key)


def _test(key: str, value: Any) -> str:
    literal = json.dumps(value, ensure_ascii=False).replace("`", "\\`")
    return f"{_quoted(key)}==`{literal}`"


def _picked_by_a_field(rows: list[dict[str, Any]]) -> list[str]:
    """A selector for each row, by the one field or the two that tell them apart."""
    keys = [key for key in rows[0] if all(type(row.get(key)) in (str, int) for row in rows)]
    for chosen in chain(combinations(keys, 1), combinations(keys[:8], 2)):
        selectors = []
        for row in rows:
            tests = " && ".join(_test(key, row[key]) for key in chosen)
            selectors.append(f"[?{tests}] | [0]")
        if len(set(selectors)) == len(rows):
            return selectors
    return []


def _last_values(rows: list[dict[str, Any]], path: str) -> Iterator[tuple[str, Any]]:
    last: dict[str, Any] = {}
    for row in rows:
        last.update(row)
    for key, value in last.items():
        # Which row comes last may differ from seed to seed, unless every row has the name.
        if all(key in row for row in rows):
            picked = "[-1]"
        elif type(value) is bool:  # a filter by its name alone would skip the rows where it is false
            picked = f"[?{_quoted(key)}!=`null`] | [-1]"
        else:
            picked = f"[?{_quoted(key)}] | [-1]"
        yield from _leaves(value, f"{path}{picked}.{_quoted(key)}")


def _histories(rows: list[dict[str, Any]], path: str) -> Iterator[tuple[str, Any]]:
    """A trace may hold the rows of several models, each tagged with its name."""
    for key in rows[0]:
        tags = [row.get(key) for row in rows]
        if all(type(tag) is str for tag in tags) and 1 < len(set(tags)) <= _FEW_ROWS:
            for tag in dict.fromkeys(tags):
                its_rows = [row for row in rows if row[key] == tag]
                yield from _last_values(its_rows, f"{path}[?{_test(key, tag)}] | ")
            return
    yield from _last_values(rows, path)


def _row_leaves(rows: list[Any], path: str) -> Iterator[tuple[str, Any]]:
    are_objects = all(isinstance(row, dict) for row in rows)
    if are_objects and (_HISTORY_NAME.search(path) or any(key in rows[0] for key in STEP_NAMES)):
        yield from _histories(rows, path)
    elif are_objects and len(rows) <= _ROWS_LISTED and (selectors := _picked_by_a_field(rows)):
        for selector, row in zip(selectors, rows, strict=True):
            yield from _leaves(row, path + selector)
    elif len(rows) <= _FEW_ROWS:
        for index, row in enumerate(rows):
            yield from _leaves(row, f"{path}[{index}]")
    elif are_objects:
        yield from _histories(rows, path)
    else:
        yield from _leaves(rows[-1], f"{path}[-1]")


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and not why_unreadable(value):
        for key, item in value.items():
            yield from _leaves(item, path_below(path, key))
    elif isinstance(value, list) and (len(value) > _FEW_ROWS or any(type(x) in (dict, list) for x in value)):
        yield from _row_leaves(value, path)
    elif " | [0]" in path and not path.rpartition(" | [0]")[2].count("["):
        # The last filter needs no `| [0]`, and without it a second match is noticed.
        yield "".join(path.rsplit(" | [0]", 1)), value
    else:
        yield path, value


def _is_history_of(log: dict[str, Any]) -> bool:
    """A log's own names give the last values already."""
    rows = log[HISTORY]
    if not isinstance(rows, list) or not rows or not isinstance(rows[-1], dict):
        return bool(why_unreadable(rows))
    return all(name in log and repr(log[name]) == repr(value) for name, value in rows[-1].items())


def paths(result: Any) -> Iterator[tuple[str, Any]]:
    """Each metric with its value."""
    if not isinstance(result, dict):
        yield from _leaves(result, "")
        return
    for key, value in result.items():
        if key == HISTORY and _is_history_of(result):
            continue
        for path, leaf in _leaves(value, _quoted(key)):
            as_written = path == _quoted(key) and key and not re.search(r"[.\[]", key)
            yield key if as_written else path, leaf


def for_yaml(text: str) -> str:
    """Quoted where it must be, to paste into a spec."""
    if re.fullmatch(r"\w[\w./-]*", text) and text.lower() != "null":
        return text
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else json.dumps(text)


def nearest_paths(result: Any, metric: str) -> list[str]:
    known = [path for path, _ in islice(paths(result), _PATHS_SEARCHED)]
    same_leaf = [path for path in known if path.endswith(("." + metric, "." + _quoted(metric)))]
    return [for_yaml(path) for path in (same_leaf[:3] or nearest(metric, known) or known[:3])]
