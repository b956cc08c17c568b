r"""LaTeX. Users' text passes through `text`. Tables need booktabs, and nothing needs any other package."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ara_cli.report import claim_tables, standing
from ara_cli.report.console import one_line
from ara_cli.report.grid import Cell, Grid
from ara_cli.report.value import Quoted
from ara_cli.views.view import Detail

_SIGNS = {
    **{sign: f"\\{sign}" for sign in "_&%$#{}"},
    # Straight after a row's \\, LaTeX would take these for its arguments.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char96}",
    "–": "--",
    "±": r"\ensuremath{\pm}",
    "×": r"\ensuremath{\times}",
    "−": r"\ensuremath{-}",
    "≥": r"\ensuremath{\geq}",
    "≤": r"\ensuremath{\leq}",
    "≈": r"\ensuremath{\approx}",
    "≠": r"\ensuremath{\neq}",
    "∞": r"\ensuremath{\infty}",
    "✓": r"\ensuremath{\surd}",
    "✗": r"\ensuremath{\times}",
}
for _letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ":  # pdflatex knows these only in mathematics
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    _SIGNS[_letter] = rf"\ensuremath{{\{_name.lower() if _letter.islower() else _name.capitalize()}}}"
_TRANSLATION = str.maketrans(_SIGNS)

# In LaTeX's default fonts \_ is a drawn rule, which a search of the PDF does not find.
_REAL_UNDERSCORE = r"\def\_{\texttt{\char95}}"
_LONG_TEXT = 32  # letters; a column with more is wrapped

HEADER = "% Written by `ara sync`, which overwrites any edit. Load it with \\input{ara}."
_PAPER = "% Paper: "
# \ara expands, so that it works in captions, headings and bookmarks.
_MACROS = rf"""\expandafter\ifx\csname @nodocument\endcsname\relax
  \providecommand\toprule{{\hline}}\providecommand\midrule{{\hline}}\providecommand\bottomrule{{\hline}}
\else
  \RequirePackage{{booktabs}}
\fi
\providecommand\araMark[1]{{\araText{{\bfseries\ [#1]}}}}
\protected\def\araText#1{{\ifmmode\mbox{{{_REAL_UNDERSCORE}#1}}\else{{{_REAL_UNDERSCORE}#1}}\fi}}
\protected\def\araMissing#1{{\textbf{{??}}\PackageWarning{{ara}}{{Not synced: \detokenize{{#1}}}}}}
\def\araDefine#1{{\expandafter\def\csname ara:\detokenize{{#1}}\endcsname}}
\def\ara#1{{\csname\ifcsname ara:\detokenize{{#1}}\endcsname araKnown\else araMissing\fi\endcsname{{#1}}}}
\def\araKnown#1{{\csname ara:\detokenize{{#1}}\endcsname}}"""


class Filling(NamedTuple):
    body: str
    comment: str = ""


def text(words: str) -> str:
    words = re.sub(r"(?<![^\s(\[])-(?=\d)", "−", one_line(words))  # or a line could end after the sign
    words = re.sub(r"([-,'])(?=\1)", "\\1\0", words)  # two dashes, commas or quotes would be set as one sign
    return words.translate(_TRANSLATION).replace("\0", "{}")


def _number(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    signed = mantissa.replace("-", r"\ensuremath{-}")
    if exponent:
        return rf"{signed}\ensuremath{{{{}}\times10^{{{exponent}}}}}"
    return signed


def _cell(cell: Cell, plus_minus: str = r" $\pm$ ") -> str:
    if not cell.is_number:
        return text(cell.words)
    words = _number(cell.text)
    if cell.bold:
        words = rf"\textbf{{{words}}}"
    if cell.sd:
        words += plus_minus + _number(cell.sd)
    return words


def _column_types(table: Grid) -> str:
    longest = [max(len(row[column].words) for row in table.rows) for column in range(table.labels)]
    wrapped = sum(letters > _LONG_TEXT for letters in longest)
    types = ""
    for letters in longest:
        if letters > _LONG_TEXT:
            types += rf"p{{{0.45 / wrapped:.2f}\linewidth}}"
        else:
            types += "l"
    return types + "r" * (len(table.headers) - table.labels)


def grid_lines(table: Grid, headline: str = "") -> list[str]:
    """One box, for a `table` environment. The note is wrapped to the width of the table, within reason."""
    lines = [
        rf"\begingroup{_REAL_UNDERSCORE}%",
        rf"\sbox2{{\begin{{tabular}}{{{_column_types(table)}}}",
        r"\toprule",
        " & ".join(map(text, table.headers)) + r" \\",
        r"\midrule",
        *(" & ".join(map(_cell, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}%",
        r"\leavevmode\parbox{\ifdim\wd2<0.8\linewidth 0.8\linewidth\else\wd2\fi}{\centering",
    ]
    if headline:
        lines.append(headline + r"\endgraf\smallskip")
    lines.append(r"\usebox2\endgraf\smallskip\footnotesize")
    if table.warning:
        lines.append(rf"\textbf{{[These numbers do not stand: {text(table.warning)}]}}\endgraf")
    return [*lines, text(table.note) + r"\endgraf}%", r"\endgroup"]


def block(table: Grid, headline: str = "") -> Filling:
    if not table.headers:
        return Filling(rf"\araText{{{headline}}}")
    return Filling("\n".join(["%", *grid_lines(table, headline)]))


def checks_block(claim: Detail) -> Filling:
    status = rf"\textbf{{{text(standing.standing(claim))}}}"
    return block(
        claim_tables.checks(claim), f"{text(claim['id'])}: {status}{text(claim_tables.after_status(claim))}."
    )


def value(quoted: Quoted) -> Filling:
    body = _cell(quoted.cell, r"\ensuremath{{}\pm{}}") + text(quoted.unit)  # it may stand in mathematics
    if not quoted.cell.is_number:
        body = rf"\araText{{{body}}}"
    if quoted.names_seeds:
        body += rf"\araText{{\ ({text(quoted.seeds)})}}"
    if quoted.warning:
        body += rf"\araMark{{{text(quoted.warning)}}}"
    return Filling(body, quoted.seeds)


def definition(words: str, filling: Filling) -> str:
    """The words are as the paper has them, so TeX reads both alike."""
    return rf"\araDefine{{{words}}}{{{filling.body}}}% {filling.comment}".rstrip()


def definitions(papers: Sequence[str], fillings: Mapping[str, Filling]) -> str:
    lines = [HEADER, *(_PAPER + one_line(paper) for paper in sorted(papers))]
    lines += [line + "%" for line in _MACROS.splitlines()]
    lines += [definition(words, fillings[words]) for words in sorted(fillings)]
    return "\n".join(lines) + "\n"


def papers_in(definitions: str) -> list[str]:
    return [line.removeprefix(_PAPER) for line in definitions.splitlines() if line.startswith(_PAPER)]
