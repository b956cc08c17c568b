"""Same meaning, same version; and another meaning, another version."""

import ast
import copy
import io
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tokenize
from pathlib import Path

import pytest

from ara_cli.sources.meaning import meaning_of
from tests.harness import REPO
from tests.sources.pythons import other_python

AWKWARD = '''\
"""Module   docstring,
    on two lines."""
import os.path as p
from . import a, b as c
big, text, raw = 0x_ff ** 9000, u"caf\\xe9 \\U0001fae8" "joined", b"\\0"
shown = f"{big!r:>{len(text)}} {{x}} " f"{text=}" "tail" f"{raw:10}{big:}" f""
@decorator(1.0, 1j, ..., None, True)
class K(Base, metaclass=M):
    "Doc."
    async def f(self, a, /, b=1, *c: int, d, e=2, **g) -> "K":
        async with x as y, z:
            return [i async for i in y if (j := i)], {**g, 1: 2}, lambda: (yield), c[1:, ::2]
match big:
    case [1, *rest] | {"k": K(a, b=None)} if rest:
        del p, a
try:
    pass
except* ValueError as error:
    raise error from None
'''
LIBRARY = Path(sysconfig.get_path("stdlib"))
PROGRAMS = [AWKWARD, *((LIBRARY / f"{name}.py").read_text() for name in ("bisect", "shlex", "graphlib"))]


def of_python(source):
    digest = meaning_of("a.py", source.encode())
    assert digest
    return digest


def with_comments_and_spaces(source, rng):
    """Between its tokens. The tokens of an f-string are left alone."""
    lines = source.splitlines(keepends=True)
    insertions, depth = [], 0
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        name = tokenize.tok_name[token.type]
        depth += (name == "FSTRING_START") - (name == "FSTRING_END")
        if depth or rng.random() < 0.7:
            continue
        if name == "NEWLINE":
            insertions.append((*token.start, rng.choice(["  # note", "\n", "\n\n# a 'remark'", "  "])))
        elif token.string in (",", "=", ":"):
            insertions.append((*token.end, " " * rng.randint(1, 3)))
        elif token.string in ("(", "["):
            insertions.append((*token.end, "  # why\n"))
    for row, column, text in reversed(insertions):
        lines[row - 1] = lines[row - 1][:column] + text + lines[row - 1][column:]
    return "".join(lines)


def docstrings(tree):
    holders = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    return [
        node.body[0].value for node in ast.walk(tree) if isinstance(node, holders) and ast.get_docstring(node)
    ]


def with_docstrings_rewrapped(source, rng):
    tree = ast.parse(source)
    for docstring in docstrings(tree):
        docstring.value = "".join(
            word + rng.choice([" ", "\n    ", "  "]) for word in docstring.value.split()
        )
    return ast.unparse(tree)


def cosmetic_edit(source, rng):
    if rng.random() < 0.5:
        source = with_docstrings_rewrapped(source, rng)  # which also respells every literal and bracket
    source = with_comments_and_spaces(source, rng)
    if rng.random() < 0.3:
        source = "\ufeff" + source.replace("\n", "\r\n")
    return source


def real_edits(source, rng, count):
    """Each changes one constant, name or word of a docstring."""
    tree = ast.parse(source)
    fields = {ast.Constant: "value", ast.Name: "id", ast.arg: "arg", ast.Attribute: "attr", ast.alias: "name"}
    fields |= {ast.FunctionDef: "name", ast.ClassDef: "name"}
    places = [index for index, node in enumerate(ast.walk(tree)) if type(node) in fields]
    for index in rng.sample(places, min(count, len(places))):
        edited = copy.deepcopy(tree)
        node = list(ast.walk(edited))[index]
        old = getattr(node, fields[type(node)])
        if isinstance(old, str):
            new = old + "d"
        elif type(old) is int:
            new = rng.choice([old + 1, float(old)])
        else:
            new = 7
        setattr(node, fields[type(node)], new)
        yield ast.unparse(edited)


@pytest.fixture(scope="module")
def edits():
    """For each program: itself, cosmetic edits of it, and real ones."""
    rng = random.Random(0)
    return [
        (source, [cosmetic_edit(source, rng) for _ in range(15)], list(real_edits(source, rng, 40)))
        for source in PROGRAMS
    ]


def test_an_edit_keeps_the_version_if_and_only_if_it_keeps_the_syntax_tree(edits):
    for source, cosmetic, real in edits:
        assert source not in cosmetic
        assert set(map(of_python, cosmetic)) == {of_python(source)}
        assert of_python(source) not in set(map(of_python, real))


def test_another_release_of_python_gives_the_same_digests(edits):
    python = other_python()
    if python is None:
        assert not (os.environ.get("CI") and shutil.which("micromamba")), ".ci/run should have installed one"
        pytest.skip("needs a second release of Python, 3.11 or later")
    sources = [text for source, cosmetic, real in edits for text in (source, *cosmetic, *real)]
    program = (
        "import json, sys; from ara_cli.sources.meaning import meaning_of\n"
        "print(json.dumps([meaning_of('a.py', text.encode()) for text in json.load(sys.stdin)]))"
    )
    done = subprocess.run(
        [python, "-B", "-c", program], input=json.dumps(sources), cwd=REPO, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == list(map(of_python, sources))


def test_a_formatter_changes_nothing():
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--line-length", "50", "-"]
    for source in PROGRAMS:
        formatted = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
        assert formatted != source
        assert of_python(formatted) == of_python(source)


def test_digests_that_records_hold_never_change():
    samples = {"a.py": AWKWARD, "a.json": '{"a": [1, 2.0]}', "a.yaml": "a: [1, x]", "a.toml": "a = 1"}
    samples["a.ipynb"] = notebook("%time x = 1", "y = 2")
    digests = [meaning_of(name, text.encode())[:8] for name, text in samples.items()]
    assert digests == ["8b660416", "601b331f", "d2629646", "f9d86028", "27c58325"]


def notebook(*sources, outputs=(), tags=(), prose="# Title"):
    cells = [{"cell_type": "markdown", "source": prose}]
    for number, source in enumerate(sources):
        cell = {
            "cell_type": "code",
            "source": source,
            "outputs": list(outputs),
            "metadata": {"tags": list(tags)},
        }
        cells.append(cell | {"execution_count": number if outputs else None})
    return json.dumps({"cells": cells, "nbformat": 4})


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("a.json", '{"a": 1, "b": [0.1, "é"]}', '\ufeff{\r\n "a":1,\r\n "b": [1e-1, "\\u00e9"]}'),
        ("a.yaml", "a: 0.1\nb: [x, y]\nc: null\n", "---\n# why\na: 0.10\nb:\n  - 'x'\n  - \"y\"\nc: ~\n"),
        ("a.yml", "a: &x [1]\nb: *x\n", "a: [1]\nb: [1]\n"),
        ("a.yaml", "a: !lambda f\n", "a:   !lambda f  # custom\n"),
        ("a.toml", "a = 1\n[t]\nb = 'x'\n", '# why\na=1\nt = { b = "x" }\n'),
        (
            "a.ipynb",
            notebook("x=1", "%time f(x)"),
            notebook(["x = 1\n", "# c"], "", "%time f(x)", outputs=[1], prose=""),
        ),
        ("tool", "#!/usr/bin/env python\nx=1", "#!/usr/bin/env python\nx = 1  # one\n"),
    ],
)
def test_layout_does_not_count(name, one, other):
    assert meaning_of(name, one.encode()) == meaning_of(name, other.encode()) != ""


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("a.json", '{"a": 1, "b": 2}', '{"b": 2, "a": 1}'),
        ("a.json", "[1]", "[1.0]"),
        ("a.json", "[1]", "[true]"),
        ("a.yaml", "a: 1", "a: '1'"),
        ("a.yaml", "a: 1e-3", "a: '1e-3'"),
        ("a.yaml", "a: 1\nb: 2", "b: 2\na: 1"),
        ("a.yaml", "a: !f x", "a: !g x"),
        ("a.yaml", "# @package _global_\na: 1", "a: 1"),
        ("a.toml", "a = 1979-05-27", "a = '1979-05-27'"),
        ("a.ipynb", notebook("x = 1"), notebook("x = 2")),
        ("a.ipynb", notebook("!sh a.sh"), notebook("!sh b.sh")),
        ("a.ipynb", notebook("x = 1"), notebook("x = 1", tags=["skip-execution"])),
        ("a.py", "x = 'a  b'", "x = 'a b'"),
        ("a.py", "if a:\n b\n c", "if a:\n b\nc"),
    ],
)
def test_values_and_their_order_count(name, one, other):
    assert "" != meaning_of(name, one.encode()) != meaning_of(name, other.encode()) != ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", "def ("),
        ("a.json", "{"),
        ("a.json", "[" * 100_000),
        ("a.yaml", "a: ["),
        ("a.yaml", "&a [*a]"),
        ("a.ipynb", "[]"),
        ("a.R", "x"),
    ],
    ids=lambda value: value[:8],
)
def test_what_does_not_parse_is_compared_by_its_text(name, text):
    assert meaning_of(name, text.encode()) == ""


def test_nested_aliases_and_long_chains_are_no_trouble():
    laughs = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
    assert meaning_of("a.yaml", laughs.encode())
    assert meaning_of("a.py", ("x = 1" + " + 1" * 900).encode())
