"""The one set of words that asks for a number or a table: on the command line, in Markdown and in LaTeX.

Each option is declared once, and typer parses all three.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

import typer

from ara_cli.errors import AraError, did_you_mean

Direction = Literal["highest", "lowest", "none"]

Metrics = Annotated[list[str], typer.Argument(metavar="METRIC...", help="Metric paths, or names of checks.")]
Where = Annotated[list[str] | None, typer.Option("--where", metavar="AXIS=VALUE", help="Only these arms.")]
Across = Annotated[
    list[str] | None, typer.Option("--across", metavar="AXIS", help="Average over it, within each seed.")
]
Rows = Annotated[list[str] | None, typer.Option("--rows", metavar="AXIS", help="A row for each value.")]
Cols = Annotated[list[str] | None, typer.Option("--cols", metavar="AXIS", help="A column for each value.")]
Percent = Annotated[bool, typer.Option("--percent", help="Multiply by 100.")]
Digits = Annotated[
    int | None, typer.Option("--digits", min=0, max=15, metavar="N", help="Digits after the point.")
]
Best = Annotated[
    Direction | None, typer.Option("--best", help="Which value may be bold. The default follows the checks.")
]

_QUOTED = r"""'[^']*'|"[^"]*\""""
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")
# typer exports only this subclass, and some of its versions have their own copy of click.
_UsageError: Any = typer.BadParameter.__base__


@dataclass(frozen=True, kw_only=True)
class Numbers:
    """Which numbers of a claim are wanted, and how they are written."""

    claim: str
    metrics: Sequence[str]
    where: Sequence[str] = ()
    across: Sequence[str] = ()
    percent: bool = False
    digits: int | None = None


@dataclass(frozen=True)
class Value:
    numbers: Numbers
    versus: Sequence[str] = ()
    sd: bool = False
    seeds: bool | None = None  # whether to name them; by default, unless they are the declared ones


@dataclass(frozen=True)
class Table:
    numbers: Numbers
    rows: Sequence[str] = ()
    cols: Sequence[str] = ()
    best: Direction | None = None


@dataclass(frozen=True)
class Checks:
    claim: str


@dataclass(frozen=True)
class Statuses:
    claims: Sequence[str] = ()
    tags: Sequence[str] = ()


Request = Value | Table | Checks | Statuses


def unquoted(word: str) -> str:
    """Quotes inside a word stay, since a metric path has quotes of its own."""
    if re.fullmatch(_QUOTED, word):
        return word[1:-1]
    return word


def table(
    claim: str,
    metrics: Metrics,
    rows: Rows = None,
    cols: Cols = None,
    where: Where = None,
    across: Across = None,
    percent: Percent = False,
    digits: Digits = None,
    best: Best = None,
) -> Table:
    numbers = Numbers(
        claim=claim, metrics=metrics, where=where or (), across=across or (), percent=percent, digits=digits
    )
    return Table(numbers, rows or (), cols or (), best)


def value(
    claim: str,
    metric: Annotated[list[str] | None, typer.Argument()] = None,
    where: Where = None,
    versus: Annotated[list[str] | None, typer.Option("--versus")] = None,
    across: Across = None,
    percent: Percent = False,
    digits: Digits = None,
    sd: Annotated[bool, typer.Option("--sd")] = False,
    seeds: Annotated[bool | None, typer.Option("--seeds/--no-seeds")] = None,
) -> Value:
    if not metric:
        raise AraError("value takes a claim and a metric", "write  value ID METRIC")
    one = [" ".join(metric)]  # a path or a name may have spaces
    numbers = Numbers(
        claim=claim, metrics=one, where=where or (), across=across or (), percent=percent, digits=digits
    )
    return Value(numbers, versus or (), sd, seeds)


def checks(claim: str) -> Checks:
    return Checks(claim)


def status(
    claims: Annotated[list[str] | None, typer.Argument()] = None,
    tags: Annotated[list[str] | None, typer.Option("--tag")] = None,
) -> Statuses:
    return Statuses(claims or (), tags or ())


_GRAMMAR: dict[str, Any] = {"checks": checks, "status": status, "table": table, "value": value}
_USAGE = {
    "checks": "checks ID",
    "status": "status [ID]... [--tag TAG]",
    "table": "table ID METRIC... [--rows AXIS] [--cols AXIS] [--where AXIS=VALUE] [--percent] [--digits N]",
    "value": "value ID METRIC [--where AXIS=VALUE] [--percent] [--digits N] [--sd]",
}
KINDS = tuple(_GRAMMAR)


@cache
def _parser(kind: str) -> Any:
    app = typer.Typer(add_completion=False)
    app.command(kind, add_help_option=False)(_GRAMMAR[kind])
    return typer.main.get_command(app)


def parse(kind: str, arguments: str) -> Request:
    if kind not in KINDS:
        raise AraError(
            f"no '{kind}' to fill in", did_you_mean(kind, KINDS) or f"choose from  {'  '.join(KINDS)}"
        )
    words = []
    for word in _WORD.findall(arguments):
        if option := re.fullmatch(r"(--[a-z-]+)=(.*)", word, re.S):
            words += [option[1], unquoted(option[2])]
        else:
            words.append(unquoted(word))
    parser = _parser(kind)
    try:
        request: Request = parser.invoke(parser.make_context(kind, words))
    except _UsageError as error:
        raise AraError(error.format_message(), f"write  {_USAGE[kind]}") from None
    return request
