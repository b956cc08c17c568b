"""Params that name one of a few choices."""

from typing import get_args


def require_choice(param: str, value: str, choices: object) -> None:
    """`choices` is a Literal. A misspelt value must not quietly train some other arm."""
    if value not in get_args(choices):
        raise ValueError(f"{param} is one of {', '.join(get_args(choices))}, not {value!r}")
