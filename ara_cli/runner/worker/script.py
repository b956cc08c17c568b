"""Runs a script in this process, whose heavy libraries are already imported, as `python script.py` would."""

from __future__ import annotations

import builtins
import functools
import importlib
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import NoReturn

from .exiting import run_and_exit


def folder_of(script: str) -> str:
    """What Python puts first on its path."""
    return os.path.dirname(os.path.realpath(script))


def _forget_our_modules() -> None:
    ours = __name__.partition(".")[0]
    for name in list(sys.modules):
        if name.partition(".")[0] == ours:
            del sys.modules[name]
    importlib.invalidate_caches()


def _run(argv: list[str]) -> None:
    path = os.path.join(os.getcwd(), argv[1]) if sys.version_info >= (3, 9) else argv[1]
    main = ModuleType("__main__")
    vars(main).update(
        __file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path), __builtins__=builtins
    )
    if sys.version_info < (3, 14):
        main.__annotations__ = {}
    if sys.version_info >= (3, 10):
        sys.orig_argv = argv
    sys.argv = argv[1:]
    sys.path[:] = [folder_of(path), *dict.fromkeys(sys.path)]
    sys.modules["__main__"] = main
    _forget_our_modules()
    sys.audit("cpython.run_file", path)
    with open(path, "rb") as file:
        source = file.read()
    exec(compile(source, path, "exec", dont_inherit=True), vars(main))


def run_script_and_exit(argv: list[str]) -> NoReturn:
    run_and_exit(functools.partial(_run, argv), quickly=True)
