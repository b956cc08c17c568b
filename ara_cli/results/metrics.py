"""Finds a metric in a result, and lists the metrics that a result has."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ara_cli.errors import nearest

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ROWS_LISTED = 12
_PATHS_SEARCHED = 5000


class NoMatch(Exception):
    """The path does not lead to one value of the right kind. The spec may be at fault."""


class Unusable(Exception):
    """The path leads to NaN, Infinity or null. The result is at fault."""


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:39] + "…"


def require_usable(value: Any, metric: str) -> None:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise Unusable(f"'{metric}' is {shown(value)}")


def lookup(result: Any, metric: str) -> Any:
    is_key = isinstance(result, dict) and metric in result
    if _NAME.fullmatch(metric):  # both readings are the same one
        if not is_key:
            raise NoMatch(f"no '{metric}'")
        return result[metric]

    from ara_cli.results.strict_path import search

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


def _row_selectors(rows: list[Any]) -> Iterator[tuple[str, Any]]:
    """Rows are picked by a field that tells them apart, where they have one."""
    if len(rows) > _ROWS_LISTED:
        yield from (("[0]", rows[0]), ("[-1]", rows[-1]))
        return
    if all(isinstance(row, dict) for row in rows):
        for key in rows[0]:
            labels = [row.get(key) for row in rows]
            if all(type(label) in (str, int) for label in labels) and len(set(labels)) == len(rows):
                for label, row in zip(labels, rows, strict=True):
                    literal = json.dumps(label, ensure_ascii=False).replace("`", "\\`")
                    yield f"[?{_quoted(key)}==`{literal}`] | [0]", row
                return
    yield from ((f"[{index}]", row) for index, row in enumerate(rows))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{_quoted(key)}" if path else _quoted(key))
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:_ROWS_LISTED]):
        for selector, row in _row_selectors(value):
            yield from _leaves(row, path + selector)
    else:
        # The last filter needs no `| [0]`, and without it a second match is noticed.
        yield "".join(path.rsplit(" | [0]", 1)), value


def paths(result: Any) -> Iterator[tuple[str, Any]]:
    """Each metric with its value."""
    if not isinstance(result, dict):
        yield from _leaves(result, "")
        return
    for key, value in result.items():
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
    same_leaf = [path for path in known if path.endswith("." + metric)]
    return [for_yaml(path) for path in (same_leaf[:3] or nearest(metric, known) or known[:3])]
