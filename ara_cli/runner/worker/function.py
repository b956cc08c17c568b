"""Calls a probe that is a Python function, and writes what it returns as JSON."""

from __future__ import annotations

import datetime
import enum
import functools
import importlib
import json
import os
import sys
from typing import Any, Callable, Mapping, NoReturn, TypedDict

from .exiting import run_and_exit
from .files import write_json
from .slots import free_port


class Call(TypedDict):
    function: str
    params: dict[str, Any]
    optional: list[str]  # params that a function need not take
    steps: dict[str, str]  # the path of each step's output
    seed: int
    device: str
    out: str
    locks: str  # where a port is reserved
    refusal: str  # the file in which to say why it cannot be called


def load(name: str) -> Callable[..., Any]:
    module, _, attributes = name.partition(":")
    function: Any = functools.reduce(getattr, attributes.split("."), importlib.import_module(module))
    return function  # type: ignore[no-any-return]


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, enum.Enum):
        return _plain(value.value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if hasattr(value, "tolist"):  # numpy and torch, without importing either
        return value.tolist()
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _refuse(value: object) -> NoReturn:
    raise TypeError(
        f"the result holds a {type(value).__name__}, which JSON cannot; convert it or leave it out"
    )


def _arguments(function: Callable[..., Any], call: Call) -> dict[str, Any]:
    """It must take every param and step. The seed, device and folder are only offered."""
    import inspect
    from pathlib import Path

    named = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in named.values())
    arguments = {**call["params"], **{name: Path(path) for name, path in call["steps"].items()}}
    unknown = [] if takes_all else [name for name in arguments if name not in named]
    for name in unknown:
        if name not in call["optional"]:
            cause = f"{call['function']} takes no argument '{name}', so it would have no effect"
            write_json(call["refusal"], cause)
            raise TypeError(cause)
        del arguments[name]
    for name, value in (("seed", call["seed"]), ("device", call["device"]), ("out", Path(call["out"]))):
        if takes_all or name in named:
            arguments[name] = value
    if "port" in named and named["port"].default is inspect.Parameter.empty and "port" not in arguments:
        arguments["port"] = free_port(call["locks"])
    return arguments


def _call(call: Call) -> None:
    sys.argv = [call["function"]]
    try:
        function = load(call["function"])
        result = _plain(function(**_arguments(function, call)))
    except SystemExit as stop:
        print(f"the function called exit({stop.code!r})", file=sys.stderr)
        sys.exit(stop.code if isinstance(stop.code, int) and stop.code else 1)
    if not isinstance(result, dict):
        raise TypeError(f"{call['function']} returned {type(result).__name__}, not a mapping")
    text = json.dumps(result, indent=2, ensure_ascii=False, default=_refuse)
    with open(os.path.join(call["out"], "summary.json"), "w", encoding="utf-8") as file:
        file.write(text + "\n")


def call_and_exit(call: Call, quickly: bool) -> NoReturn:
    run_and_exit(functools.partial(_call, call), quickly)
