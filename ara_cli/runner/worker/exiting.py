"""Runs a probe's Python code in this process, and ends it as the interpreter would."""

from __future__ import annotations

import atexit
import ctypes
import gc
import os
import sys
import threading
from types import FunctionType
from typing import Callable, NoReturn

from .processes import flush, open_files

_OUR_FOLDER = os.path.dirname(__file__)


def types_with_finalizers() -> list[type]:
    """Of the live objects that are not frozen."""
    kinds = set(map(type, gc.get_objects()))
    return [
        kind
        for kind in kinds
        if any(isinstance(vars(base).get("__del__"), FunctionType) for base in kind.__mro__)
    ]


def _report(error: BaseException) -> None:
    frames = error.__traceback__
    while frames and os.path.dirname(frames.tb_frame.f_code.co_filename) == _OUR_FOLDER:
        frames = frames.tb_next
    details = type(error), error.with_traceback(frames), frames
    sys.last_type, sys.last_value, sys.last_traceback = details
    sys.audit("sys.excepthook", sys.excepthook, *details)
    sys.excepthook(*details)


def _exit_code(work: Callable[[], None]) -> int:
    try:
        work()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        _report(error)
        return 1
    return 0


def run_and_exit(work: Callable[[], None], quickly: bool) -> NoReturn:
    """Taking torch apart costs more than a short trial. `quickly` skips that where nothing would show."""
    code = _exit_code(work)
    if quickly:
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        flush()
        if not (open_files() - {0, 1, 2} or types_with_finalizers()):
            ctypes.CDLL(None).fflush(None)
            os._exit(code)
    gc.unfreeze()
    ctypes.pythonapi.Py_Exit(code)
    os._exit(code)
