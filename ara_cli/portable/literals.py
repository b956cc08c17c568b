"""Reads the string literals of a source, in any language, since they may name files and variables."""

from __future__ import annotations

import ast
import json
import os
import re
import warnings
from typing import Any, Iterator, NamedTuple

MAX_SCANNED = 5_000_000
MAX_NOTEBOOK = 200_000_000
_MAX_CONFIG_SCANNED = 100_000  # a larger one is data

SHELL_ENDINGS = (".sh", ".bash", ".zsh", ".slurm", ".sbatch", ".mk", "makefile")
_CONFIG_ENDINGS = (".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".gin", ".jsonnet")
_HASH_COMMENTS = (".r", ".rmd", ".qmd", ".jl", ".rb", ".pl", ".pm", ".pyx", ".pxd", ".tcl", ".awk", ".smk")
_SLASH_COMMENTS = (
    *(".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".cu", ".cuh", ".rs", ".go", ".java", ".kt", ".scala"),
    *(".js", ".mjs", ".cjs", ".ts", ".cs", ".swift", ".stan", ".do", ".nf", ".groovy", ".php", ".cl"),
)
_OTHER_CODE = (".m", ".lua", ".sql", ".hs", ".ml", ".f", ".f90", ".sas", ".lisp", ".clj", ".lean", ".wl")
_CODE_ENDINGS = (".py", ".ipynb", *SHELL_ENDINGS, *_HASH_COMMENTS, *_SLASH_COMMENTS, *_OTHER_CODE)

_QUOTED = r""""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'"""
_BARE = r"""([^\s"'`,;=:<>|&()\[\]{}]+)"""
_FILE_LIKE = re.compile(
    rb"""(?:(?:exists|is_?file|Path)\(\s*)["']([\w-]+)["']|["']([\w./ +@~-]*[./][\w./ +@~-]*\w)["']"""
)
_WRITERS = re.compile(
    r"save\w*|to_(csv|json|pickle|parquet|hdf|excel|latex|netcdf)|imwrite|imsave|FileHandler"
)
_MAGIC = re.compile(r"(?m)^([ \t]*)((?:\w+[ \t]*=[ \t]*)?(?:%{1,2}[a-z]|![\w./{$]).*)$")


class Literals(NamedTuple):
    texts: list[str]
    targets: list[str]  # that are plainly written to, as in open("log.txt", "w")


def is_code(name: str, content: bytes = b"") -> bool:
    return name.lower().endswith(_CODE_ENDINGS) or content.startswith(b"#!")


def is_config(name: str) -> bool:
    return name.lower().endswith(_CONFIG_ENDINGS)


def is_python(name: str, content: bytes) -> bool:
    if name.endswith(".py"):
        return True
    return content.startswith(b"#!") and b"python" in content[:100].partition(b"\n")[0]


def is_shell(name: str, content: bytes) -> bool:
    return (
        name.lower().endswith(SHELL_ENDINGS)
        or re.match(rb"#!.*\b(ba|z|da|k)?sh\b", content[:100]) is not None
    )


def looks_like_a_path(text: str) -> bool:
    return re.search(r"/|\.[^\W\d]", text) is not None


def read_source(path: str) -> bytes:
    """Nothing, if it is absent or too large to be read as code."""
    try:
        if os.path.getsize(path) >= (MAX_NOTEBOOK if path.endswith(".ipynb") else MAX_SCANNED):
            return b""
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def parse_python(source: bytes | str) -> ast.Module | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # running it will say so
        return None


def code_cells(content: bytes) -> list[dict[str, Any]] | None:
    """Each with only its source and tags. None if this is no notebook."""
    try:
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        return [
            {
                "cell_type": "code",
                "source": "".join(cell["source"]),
                "metadata": {"tags": list(cell.get("metadata", {}).get("tags", []))},
            }
            for cell in cells
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def cell_as_python(source: str) -> str:
    """A line such as `%run other.py` or `!ls` becomes a call with its words."""
    if parse_python(source) is not None:
        return source
    return _MAGIC.sub(lambda line: f"{line[1]}magic(*{line[2].split()!r})", source)


def notebook_as_python(content: bytes) -> bytes:
    cells = (cell_as_python(cell["source"]) for cell in code_cells(content) or ())
    return "\n".join(cell for cell in cells if parse_python(cell)).encode(errors="replace")


def _text(node: ast.AST) -> str | None:
    """The value of a literal, or of literals that Path, join or `/` put together."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        parts = [node.left, node.right]
    elif isinstance(node, ast.Call) and _called(node) in ("join", "Path"):
        parts = node.args
    else:
        return None
    texts = [_text(part) for part in parts]
    if not texts or texts[-1] is None:
        return None
    return "/".join(text for text in texts if text)  # what is not known may be the folder of the source


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _written_to(call: ast.Call) -> list[ast.expr]:
    name = _called(call)
    if name in ("write_text", "write_bytes") and isinstance(call.func, ast.Attribute):
        return [call.func.value]
    if _WRITERS.fullmatch(name):
        return call.args
    modes = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    if name in ("open", "File") and any((_text(mode) or "").startswith(("w", "x")) for mode in modes):
        return call.args[:1]
    return []


def _python_literals(source: bytes) -> Literals:
    found = Literals([], [])
    tree = parse_python(source)
    queue: list[ast.AST] = [tree] if tree else []
    targets: set[ast.AST] = set()
    for node in queue:
        text = _text(node)
        if text and node in targets:
            found.targets.append(text)
            continue
        if text:
            found.texts.append(text)
        if isinstance(node, ast.Call):
            targets.update(_written_to(node))
        if isinstance(node, ast.JoinedStr):  # its pieces are no whole literals
            queue += [piece for piece in node.values if not isinstance(piece, ast.Constant)]
        else:
            queue += ast.iter_child_nodes(node)
    return found


def _tokens(name: str, content: bytes) -> Iterator[str]:
    name = name.lower()
    comment = r"//.*|/\*[\s\S]*?\*/" if name.endswith(_SLASH_COMMENTS) else r"(?<!\S)#.*"
    takes_bare_words = is_config(name) or is_shell(name, content)
    token = f"{comment}|{_QUOTED}|{_BARE}" if takes_bare_words else f"{comment}|{_QUOTED}"
    for groups in re.findall(token, content.decode("utf-8-sig", "replace")):
        yield "".join(groups)


def literals_in(name: str, content: bytes) -> Literals:
    if name.endswith(".ipynb"):
        found = _python_literals(notebook_as_python(content))
    elif is_python(name, content):
        found = _python_literals(content)
    elif is_code(name, content) or (is_config(name) and len(content) <= _MAX_CONFIG_SCANNED):
        found = Literals(list(_tokens(name, content)), [])
    else:
        found = Literals([], [])
    return Literals(_short(found.texts), _short(found.targets))


def _short(texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if 0 < len(text) < 256 and text.isprintable()]


def file_like_literals(source: bytes) -> list[str]:
    """A guess that needs no parsing. It takes in comments too."""
    return _short([os.fsdecode(tested or dotted) for tested, dotted in _FILE_LIKE.findall(source)])


def variables_in(name: str, content: bytes, texts: list[str]) -> set[str]:
    """The names of shell variables that a source may read."""
    found = {text for text in texts if re.fullmatch(r"[A-Z][A-Z0-9_]*", text)}
    if is_code(name, content) or is_config(name):
        named = (
            rb"""(?:\$[{(]?(?:(?:oc\.)?env:)?|(?:environ(?:\.get)?|getenv)[\[(]\s*\\?["'])([A-Za-z_]\w*)"""
        )
        found.update(map(os.fsdecode, re.findall(named, content)))
    return found
