"""Finds the files that importing a name runs."""

import importlib.util
import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from ara_cli.portable.places import OWN_CODE, Places
from ara_cli.watch import Watch


class Imported(NamedTuple):
    files: list[str]  # the __init__.py of each package on the way, then the module
    root: str | None = None  # the folder in which an absolute name was found

    def is_module(self, name: str) -> bool:
        """And not only a package on the way to it."""
        stem = name.replace(".", "/")
        return bool(self.files) and self.files[-1].endswith((f"{stem}.py", f"{stem}/__init__.py"))


def installed_package(module: str) -> list[str]:
    """The key and the folder of the package that holds a module, if ara's Python has it."""
    top, *inner = module.split(".")
    if top == "ara_cli" and inner:  # the rest is ara's own code, which never counts
        return [f"{top}/{inner[0]}", os.path.join(OWN_CODE, inner[0])]
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return [top, os.path.abspath(next(iter(spec.submodule_search_locations)))]
    if spec and spec.origin and spec.has_location:
        return [f"{top}.py", spec.origin]
    return []


def _files(parts: Sequence[str], base: str, places: Places, watch: Watch) -> list[str]:
    files = []
    for part in parts:
        base = posixpath.join(base, part)
        is_folder = watch.kind(places.locate(base)) == "folder"
        leads_to_package = bool(places.package) and places.package[0].startswith(base + "/")
        if is_folder and watch.kind(places.locate(f"{base}/__init__.py")) == "file":
            files.append(f"{base}/__init__.py")
        elif watch.kind(places.locate(f"{base}.py")) == "file":
            return [*files, f"{base}.py"]
        elif not is_folder and not leads_to_package:
            break
    return files


def resolve(name: str, importer: str, roots: Sequence[str], places: Places, watch: Watch) -> Imported:
    """A relative name, with its leading dots, starts from the file that imports it."""
    level = len(name) - len(name.lstrip("."))
    parts = name[level:].split(".")
    if level:
        folders = importer.split("/")[:-level]
        return Imported(_files([*folders[-1:], *parts], "/".join(folders[:-1]), places, watch))
    for root in roots:
        if files := _files(parts, root, places, watch):
            return Imported(files, root)
    return Imported([])
