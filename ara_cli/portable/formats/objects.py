"""One printed object: JSON, or a Python dict."""

from __future__ import annotations

import ast
import re
import warnings
from typing import Any

from .base import DECODER, Row, json_object, unreadable

_NAME = re.compile(r"""(["'])((?:(?!\1)[^\\\n]){1,200})\1\s*:""")
_WORDS = {"nan": float("nan"), "inf": float("inf")}
_LONGEST_DICT = 2_000_000  # Python's parser takes a hundred times the size of its text


def _literal(node: ast.AST | None) -> Any:
    if isinstance(node, ast.Dict):
        keys = [str(_literal(key)) for key in node.keys]
        return json_object(list(zip(keys, map(_literal, node.values))))
    if isinstance(node, (ast.List, ast.Tuple)):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.Name) and node.id in _WORDS:
        return _WORDS[node.id]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_literal(node.operand)
    if isinstance(node, ast.Constant) and isinstance(node.value, (str, int, float, type(None))):
        return node.value
    raise ValueError("not a literal")


def parse_object(text: str) -> Row | None:
    """None if it is neither."""
    try:
        found = DECODER.decode(text)
    except (ValueError, RecursionError):
        if len(text) > _LONGEST_DICT:
            return None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found = _literal(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return None
    return found if isinstance(found, dict) else None


def unreadable_row(text: str) -> Row:
    """Its names lose their earlier values, which must not pass for the last ones."""
    excerpt = " ".join(text[:300].split())[:100]
    value = unreadable(f"it was last given in {excerpt}; use json.dumps, with float(...) for each number")
    return {found[2]: value for found in _NAME.finditer(text)}
