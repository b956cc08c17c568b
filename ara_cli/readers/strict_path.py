"""JMESPath that skips nothing: plain JMESPath drops rows that lack a field, and steps over NaN."""

import math
from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.visitor import TreeInterpreter

from ara_cli.model.trial import NoMatch, NotFinite, Unusable
from ara_cli.portable.formats.base import why_unreadable

Node = Any  # jmespath has no public type for its syntax tree


def _not_finite(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_not_finite, value))
    return isinstance(value, float) and not math.isfinite(value)


class _Strict(TreeInterpreter):
    def __init__(self, metric: str) -> None:
        super().__init__()
        self.metric = metric
        self.found_null = False

    def _found(self, value: Any) -> Any:
        self.found_null = value is None
        if isinstance(value, float) and not math.isfinite(value):
            raise NotFinite(f"'{self.metric}' meets a value that is not finite ({value})")
        if why := why_unreadable(value):
            raise Unusable(f"'{self.metric}' cannot be read: {why}")
        return value

    def _nothing(self, value: Any) -> None:
        """Only a path that went through a null in the result is the result's fault."""
        if value is not None:
            self.found_null = False

    def visit_field(self, node: Node, value: Any) -> Any:
        if isinstance(value, dict) and node["value"] in value:
            return self._found(value[node["value"]])
        return self._nothing(value)

    def visit_index(self, node: Node, value: Any) -> Any:
        if isinstance(value, list) and -len(value) <= node["value"] < len(value):
            return self._found(value[node["value"]])
        return self._nothing(value)

    def visit_current(self, node: Node, value: Any) -> Any:
        return None if value is None else self._found(value)

    visit_identity = visit_current

    def _project(self, node: Node, rows: Any) -> Any:
        if not isinstance(rows, list):
            return None
        values = [self.visit(node["children"][1], row) for row in rows]
        if lacking := sum(value is None for value in values):
            problem = Unusable if self.found_null else NoMatch
            raise problem(f"'{self.metric}' has no value in {lacking} of {len(rows)} rows")
        return values

    def visit_projection(self, node: Node, value: Any) -> Any:
        return self._project(node, self.visit(node["children"][0], value))

    def visit_value_projection(self, node: Node, value: Any) -> Any:
        base = self.visit(node["children"][0], value)
        return self._project(node, list(base.values()) if isinstance(base, dict) else None)

    def visit_filter_projection(self, node: Node, value: Any) -> Any:
        base = self.visit(node["children"][0], value)
        if not isinstance(base, list):
            return None
        condition = node["children"][2]
        rows = [row for row in base if self._holds(condition, row)]
        self.found_null = False
        return self._project(node, rows)

    def _holds(self, condition: Node, row: Any) -> bool:
        if condition["type"] == "field":  # `[?loss]` asks only which rows have it
            value = row.get(condition["value"]) if isinstance(row, dict) else None
        else:
            value = self.visit(condition, row)
        return bool(self._is_true(value))  # type: ignore[attr-defined]

    def visit_comparator(self, node: Node, value: Any) -> Any:
        answer = super().visit_comparator(node, value)
        if answer is None:
            raise NoMatch(f"'{self.metric}' compares a value that is missing or not a number")
        return answer

    def visit_function_expression(self, node: Node, value: Any) -> Any:
        arguments = [self.visit(child, value) for child in node["children"]]
        if node["value"] != "length" and _not_finite(arguments):
            raise NotFinite(f"'{self.metric}' meets a value that is not finite")
        if node["value"] == "sum" and arguments == [[]]:
            raise NoMatch(f"'{self.metric}' matches 0 values")
        return self._functions.call_function(node["value"], arguments)  # type: ignore[attr-defined]


def _tree(metric: str) -> Node:
    try:
        return jmespath.compile(metric).parsed
    except (JMESPathError, RecursionError):
        raise NoMatch(f"no '{metric}' (not a top-level key, and not valid JMESPath)") from None


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):
            yield from _nodes(child)


def _sees_whole_objects(node: Node) -> bool:
    if node["type"] != "function_expression":
        return bool(node["type"] == "value_projection")
    if node["value"] == "length":
        return any(
            child["type"] not in ("field", "projection", "filter_projection") for child in node["children"]
        )
    return node["value"] in ("keys", "values", "to_string")


def fields_read(metric: str) -> set[str] | None:
    """The keys that decide what the path gives, unless that is an object. None if any key may."""
    nodes = list(_nodes(_tree(metric)))
    if any(map(_sees_whole_objects, nodes)):
        return None
    return {node["value"] for node in nodes if node["type"] == "field"}


def search(metric: str, result: Any) -> Any:
    tree = _tree(metric)
    interpreter = _Strict(metric)
    try:
        value = interpreter.visit(tree, result)
    except (JMESPathError, TypeError, ValueError, OverflowError) as error:
        raise NoMatch(f"'{metric}' cannot be computed: {str(error)[:160]}") from None
    if value is None and not interpreter.found_null:
        raise NoMatch(f"no '{metric}'")
    return value
