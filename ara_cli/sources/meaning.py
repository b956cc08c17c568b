"""Digests that comments and layout leave alone. Records keep them, so they may never change."""

import ast
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from ara_cli.hashing import hash_bytes
from ara_cli.portable.literals import cell_as_python, code_cells, is_python, parse_python

_HAS_DOCSTRING = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_LAYOUT_FIELDS = ("kind", "type_comment", "type_ignores", "ctx")
_TAGS_THAT_ACT = ("parameters", "raises-exception", "skip-execution")
_HYDRA_HEADER = re.compile(rb"(?m)^\s*#\s*(@package)\s+(\S+)")
_YAML_STRING = "tag:yaml.org,2002:str"


def _constant(value: object) -> str:
    if type(value) is int:
        return hex(value)  # decimal digits are limited
    return ascii(value)  # which characters repr() escapes depends on the release of Unicode


def _pieces(joined: ast.JoinedStr) -> list[ast.expr]:
    """Releases of Python cut the text of an f-string in different places."""
    pieces: list[ast.expr] = []
    for piece in joined.values:
        if not isinstance(piece, ast.Constant):
            pieces.append(piece)
        elif pieces and isinstance(pieces[-1], ast.Constant):
            pieces[-1] = ast.Constant(f"{pieces[-1].value!s}{piece.value!s}")
        elif piece.value:
            pieces.append(piece)
    return pieces


def _tidy(node: ast.AST) -> None:
    if isinstance(node, ast.JoinedStr):
        node.values = _pieces(node)
    elif isinstance(node, ast.FormattedValue) and isinstance(node.format_spec, ast.Constant):
        node.format_spec = ast.JoinedStr([node.format_spec])
    elif isinstance(node, _HAS_DOCSTRING):
        match node.body:
            case [ast.Expr(value=ast.Constant(value=str(text)) as docstring), *_]:
                docstring.value = " ".join(text.split())


def _tokens(tree: ast.AST) -> Iterator[str]:
    """Breadth first, since a long chain of operators is deeper than Python's stack.

    An empty field is left out, so those that a later Python adds change nothing.
    """
    queue: list[Any] = [tree]
    for node in queue:
        if isinstance(node, ast.Constant):
            yield "=" + _constant(node.value)
        elif isinstance(node, ast.AST):
            _tidy(node)
            fields = {
                name: value
                for name, value in sorted(ast.iter_fields(node))
                if name not in _LAYOUT_FIELDS and value is not None and value != []
            }
            yield f"{type(node).__name__}({','.join(fields)})"
            queue += fields.values()
        elif isinstance(node, list):
            yield f"[{len(node)}]"
            queue += node
        else:
            yield _constant(node)


def _python(source: bytes | str) -> str | None:
    tree = parse_python(source)
    return "\n".join(_tokens(tree)) if tree else None


def _notebook(content: bytes) -> str | None:
    cells = code_cells(content)
    if cells is None:
        return None
    meant = []
    for cell in cells:
        source = cell["source"].replace("\r\n", "\n").strip("\n")
        code = None if source.startswith("%%") else _python(cell_as_python(source))
        tags = [tag for tag in _TAGS_THAT_ACT if tag in cell["metadata"]["tags"]]
        if tags or code != _python(""):
            meant.append([tags, code or source])
    return json.dumps(meant)


def _json(content: bytes) -> str:
    return json.dumps(json.loads(content))


def _toml(content: bytes) -> str:
    import tomllib

    return json.dumps(tomllib.loads(content.decode("utf-8-sig")), default=lambda moment: [None, str(moment)])


def _yaml(content: bytes) -> str | None:
    import yaml

    constructor = yaml.constructor.SafeConstructor()
    digests: dict[int, str] = {}  # so that nested aliases cost no more than their text

    def scalar(node: yaml.ScalarNode) -> str:
        if node.tag.endswith((":int", ":float", ":bool", ":null")):
            return ascii(constructor.construct_object(node))
        # 1e-3 is text to YAML 1.1, but a number to most programs that read it, unless it is quoted.
        if node.tag == _YAML_STRING and not node.style and re.fullmatch(r"[-+.\d_]+[eE][-+]?\d+", node.value):
            return f"number {float(node.value)}"
        return ascii(node.value)

    def describe(node: yaml.Node) -> str:
        if id(node) not in digests:
            if isinstance(node, yaml.ScalarNode):
                parts = [scalar(node)]
            elif isinstance(node, yaml.MappingNode):
                parts = [describe(part) for pair in node.value for part in pair]
            else:
                parts = [describe(item) for item in node.value]
            digests[id(node)] = hash_bytes(ascii([type(node).__name__, node.tag, parts]).encode())
        return digests[id(node)]

    try:
        documents = list(yaml.compose_all(content, yaml.SafeLoader))
        # Hydra reads this one comment.
        return ascii(
            [_HYDRA_HEADER.findall(content.removeprefix(b"\xef\xbb\xbf")), *map(describe, documents)]
        )
    except (yaml.YAMLError, KeyError):
        return None


_BY_ENDING: dict[str, Callable[[bytes], str | None]] = {
    "ipynb": _notebook,
    "json": _json,
    "toml": _toml,
    "yaml": _yaml,
    "yml": _yaml,
}
_MAX_YAML = 500_000  # PyYAML reads a megabyte in several seconds


def meaning_of(name: str, content: bytes) -> str:
    """Empty for another format, and for a file that does not parse: those are compared by their text."""
    read = _python if is_python(name, content) else _BY_ENDING.get(name.rpartition(".")[2].lower())
    if read is None or (read is _yaml and len(content) > _MAX_YAML):
        return ""
    try:
        meant = read(content)
    except (ValueError, RecursionError):
        return ""
    return "" if meant is None else hashlib.sha256(meant.encode()).hexdigest()[:32]


def may_have_meaning(name: str) -> bool:
    base = name.rpartition("/")[2]
    return "." not in base or base.rpartition(".")[2].lower() in ("py", *_BY_ENDING)
