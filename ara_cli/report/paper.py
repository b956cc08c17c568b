r"""Finds each `\ara{...}` of a LaTeX paper, in its own file and in those that it inputs."""

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ara_cli.documents import read_document
from ara_cli.errors import AraError

DEFINITIONS = "ara.tex"

_INERT = re.compile(
    r"""
      \\begin\{(?P<environment>verbatim\*?|Verbatim|lstlisting|minted|comment)\}.*?\\end\{(?P=environment)\}
    | \\(?:verb\*?|lstinline)(?P<fence>[^a-zA-Z\s{\[])[^\n]*?(?P=fence)
    | (?P<escape>\\[^a-zA-Z])
    | %[^\n]*\n?[ \t]*
    """,
    re.S | re.X,
)
_COMMAND = re.compile(
    r"""
      \\[^a-zA-Z]
    | \\ara[\s\0]*(?P<ara>\{)
    | \\(?:input|include|subfile|InputIfFileExists)(?![a-zA-Z])
        \s*(?:\{(?P<file>[^{}]*)\}|(?P<bare>[^\s{}\\\0]+))
    | \\(?P<relative>sub)?import\*?\s*\{(?P<folder>[^{}]*)\}\s*\{(?P<imported>[^{}]*)\}
    """,
    re.S | re.X,
)
_BRACE = re.compile(r"\\.|[{}]", re.S)


class Use(NamedTuple):
    words: str  # as TeX reads them: without comments, and with single spaces
    file: str
    line: int

    @property
    def plain_words(self) -> str:
        return re.sub(r"\\([_%&#${}])", r"\1", self.words)


@dataclass
class Paper:
    file: str
    uses: list[Use] = field(default_factory=list)
    files: set[str] = field(default_factory=set)  # the real path of each that was read
    loads_definitions: bool = False


def _blanked(source: str) -> str:
    """Comments and verbatim text become NULs, so that every place stays where it was."""
    return _INERT.sub(lambda found: found["escape"] or "\0" * len(found[0]), source)


def _use(source: str, start: int, file: str, line: int) -> Use:
    depth = 0
    for brace in _BRACE.finditer(source, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            words = re.sub(r"[ \t\n]+", " ", source[start + 1 : brace.start()].replace("\0", ""))
            if re.search(r"(?<!\\)#|\\[a-zA-Z]", words):
                hint = r"write the words out, with \# for a #: ara reads the paper, and does not run TeX"
                raise AraError(r"\ara cannot hold a macro or its argument", hint, file=file, line=line)
            return Use(words, file, line)
    raise AraError(r"\ara{ is not closed", r"close it with }, and write a % as \%", file=file, line=line)


def _located(name: str, folders: list[str]) -> str | None:
    """None for a file that TeX finds elsewhere, such as glyphtounicode."""
    name = name.strip().strip('"')
    for folder in folders:
        for path in (os.path.join(folder, f"{name}.tex"), os.path.join(folder, name)):
            if os.path.isfile(path):
                return os.path.normpath(path)
    return None


def _read(paper: Paper, file: str, folder: str) -> None:
    r"""`folder` is where \import has TeX look first."""
    if os.path.realpath(file) in paper.files:
        return
    paper.files.add(os.path.realpath(file))
    original = re.sub(r"\r\n?", "\n", read_document(file))
    source, home = _blanked(original), os.path.dirname(paper.file)
    for found in _COMMAND.finditer(source):
        name = found["file"] or found["bare"] or found["imported"]
        if found["ara"]:
            line = original.count("\n", 0, found.start()) + 1
            paper.uses.append(_use(source, found.start("ara"), file, line))
        elif name and os.path.basename(name.strip()) in ("ara", DEFINITIONS):
            paper.loads_definitions = True
        elif name:
            within = folder
            if found["imported"]:
                within = os.path.join(folder if found["relative"] else home, found["folder"])
            if path := _located(name.replace("\0", ""), [within, home, os.path.dirname(file)]):
                _read(paper, path, within)


def read_paper(file: str) -> Paper:
    paper = Paper(file)
    _read(paper, file, os.path.dirname(file))
    return paper
