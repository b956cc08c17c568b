"""Runs inside each Python process of a probe, and reports which project modules it loads.

Those modules are compiled from their source, so old bytecode never runs in their place. This file is on the
start-up path of the user's script: it imports next to nothing.
"""

from __future__ import annotations

import atexit
import os
import sys
import zlib
from importlib.machinery import PathFinder, SourceFileLoader

_STDLIB = os.path.dirname(os.__file__) + os.sep


def _note(*fields: object) -> None:
    try:
        with open(os.environ["ARA_NOTES"], "ab") as notes:
            notes.write(os.fsencode("\0".join(map(str, fields)) + "\n"))
    except (KeyError, OSError):  # a child that outlives its seed, or that cleared its environment
        pass


def _is_watched(path: str, folders: list[str]) -> bool:
    """Not what is hidden, nor a Python or its libraries that were installed inside the project."""
    return any(
        "/." not in path[len(folder) :]
        and "-packages/" not in path[len(folder) :]
        and not (_STDLIB.startswith(folder + os.sep) and path.startswith(_STDLIB))
        for folder in folders
        if path.startswith(folder + os.sep)
    )


def note_libraries() -> None:
    _note("python", sys.version.split()[0])
    for name, module in list(sys.modules.items()):
        facts = getattr(module, "__dict__", {})
        if "." not in name and name[0] != "_" and "-packages" in str(facts.get("__file__")):
            version = facts.get("__version__")
            if isinstance(version, str):
                _note("library", name, version)
    if hasattr(sys.modules.get("torch"), "get_num_threads"):
        _note("threads", sys.modules["torch"].get_num_threads())


def watch_imports() -> None:
    folders = os.environ["ARA_WATCH"].split("\n")
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> object:
        path = os.path.abspath(loader.path)
        if not _is_watched(path, folders):
            return usual(loader, fullname)
        source = loader.get_data(path)
        _note("module", path, zlib.crc32(source))
        return loader.source_to_code(source, path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def _run_the_one_we_hide() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize":
    if "ARA_WATCH" in os.environ:
        watch_imports()
        atexit.register(note_libraries)
    _run_the_one_we_hide()
