"""Trials that fork from one import must each get the randomness that a process of their own would have."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import PathFinder
from types import FrameType
from typing import Any, Callable

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Built-in functions through which chance, the clock or the process itself can get into a module.
_UNREPEATABLE = {
    *("urandom", "getrandom", "seed", "getpid"),
    *("time", "time_ns", "monotonic", "monotonic_ns", "perf_counter", "perf_counter_ns"),
    *("now", "utcnow", "today", "localtime", "gmtime", "strftime"),
}


def is_installed(path: str) -> bool:
    return "-packages/" in path or path.startswith((_STANDARD_LIBRARY, "<"))


def _global_states() -> dict[str, object]:
    """Of each library's own generator, once the library is loaded."""
    states: dict[str, object] = {}
    if hasattr(sys.modules.get("random"), "getstate"):
        states["random"] = sys.modules["random"].getstate()
    if hasattr(sys.modules.get("numpy.random"), "get_state"):
        _, keys, *position = sys.modules["numpy.random"].get_state()
        states["numpy"] = keys.tobytes(), position
    if hasattr(sys.modules.get("torch"), "default_generator"):
        generator = sys.modules["torch"].default_generator
        states["torch"] = generator.initial_seed(), generator.get_state().tolist()
    return states


def reseed() -> None:
    """In a fork. Python's `random` sees to itself."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if hasattr(sys.modules.get("torch"), "default_generator"):
        sys.modules["torch"].default_generator.seed()


class ImportWatch:
    """Tells whether an import would come out differently in another process.

    It errs towards yes, which costs only time. What libraries do while they are imported is left out.
    """

    def __init__(self, package: str) -> None:
        self.package = package  # the probe's own, even if it is installed
        self.usual_import = builtins.__import__
        self.first_states = _global_states()
        self.saw_chance = False

    def _is_a_library(self, name: str) -> bool:
        if name == self.package:
            return False
        spec = getattr(sys.modules.get(name), "__spec__", None) or PathFinder.find_spec(name)
        if spec is None or spec.origin in ("built-in", "frozen"):
            return True
        return is_installed(spec.origin or "")

    def _on_call(self, frame: FrameType | None, event: str, function: Any) -> None:
        if event != "c_call" or function.__name__ not in _UNREPEATABLE:
            return
        while frame and frame.f_code.co_name != "<module>":
            if frame.f_code.co_filename.startswith("<frozen importlib"):  # finding and loading, not running
                return
            frame = frame.f_back
        self.saw_chance = True

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or not self._is_a_library(name.partition(".")[0]):
            return self.usual_import(name, globals, locals, fromlist, level)
        self._pause()
        loaded = len(sys.modules)
        try:
            return self.usual_import(name, globals, locals, fromlist, level)
        finally:
            if len(sys.modules) != loaded:
                self.first_states = {**_global_states(), **self.first_states}
            self._resume()

    def _resume(self) -> None:
        builtins.__import__ = self._import
        sys.setprofile(self._on_call)

    def _pause(self) -> None:
        sys.setprofile(None)
        builtins.__import__ = self.usual_import

    def is_repeatable(self, importing: Callable[[], object]) -> bool:
        self._resume()
        try:
            importing()
        finally:
            self._pause()
        return not self.saw_chance and _global_states() == self.first_states
