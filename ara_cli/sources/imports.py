"""Reads the imports of Python source, without running it. Format 1's fingerprint rests on this too."""

import ast
import re
from collections.abc import Iterator

from ara_cli.portable.literals import parse_python

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_DEFINITION = re.compile(rb"\n(def |class |@)")
_DYNAMIC = ("import_module", "__import__")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]*)?import\b(\s*\([^)]*\)|(?:\\\r?\n|[^;\n])*)")
_DYNAMIC_IMPORT = re.compile(rb"""(?:import_module|__import__)\(\s*["']([\w.]+)["']""")


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Imports are statements, so expressions need no visit."""
    for block in _BLOCKS:
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


def imported_names(source: bytes) -> list[str]:
    """Dotted names, with leading dots if relative. `from a import b` gives a.b, which may be a module."""
    last = source.rfind(b"import")
    if last < 0:
        return []
    # Most of a file lies past its last import. A cut that lands inside a string fails to parse.
    rest = _DEFINITION.search(source, last)
    tree = (parse_python(source[: rest.start()]) if rest else None) or parse_python(source)
    if tree is None:
        return []
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = "." * node.level + (f"{node.module}." if node.module else "")
            names += [package + alias.name for alias in node.names]
    for node in ast.walk(tree) if any(name.encode() in source for name in _DYNAMIC) else ():
        match node:
            case ast.Call(
                func=ast.Attribute(attr=called) | ast.Name(id=called),
                args=[ast.Constant(value=str(name)), *_],
            ) if called in _DYNAMIC:
                names.append(name)
    return list(dict.fromkeys(names))


def guessed_names(source: bytes) -> list[str]:
    """Much the same without parsing. It takes in comments and strings too."""
    names = []
    for package, imported in _IMPORT.findall(source.decode(errors="replace")):
        if package and not package.endswith("."):
            package += "."
        names += [package + name for name in re.findall(r"[\w.*]+", re.sub(r"#.*|\sas\s+\w+", "", imported))]
    return names + [name.decode() for name in _DYNAMIC_IMPORT.findall(source)]
