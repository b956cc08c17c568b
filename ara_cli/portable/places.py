"""What a record calls a file, where that file is, and which files are never sources."""

from __future__ import annotations

import functools
import os
import re
from typing import Callable, Sequence

from ..hashing import hash_bytes
from .globs import is_within

NEVER_NAMES = frozenset(
    {
        *(".git", ".ara", ".cache", "__pycache__", "wandb", "mlruns", "node_modules"),
        *(".ipynb_checkpoints", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store", ".netrc"),
        *(".venv", "site-packages", "dist-packages", "pyvenv.cfg"),
    }
)
_NEVER_STARTS = (".env", "mlflow.db", "torchinductor_")
_NEVER_ENDS = (".egg-info", ".dist-info")
_OUR_EVIDENCE = re.compile(r"evidence(/\.|/[^/]+/(decisions|\d{8}-\d{6}-)|$)")
_SYSTEM = re.compile(
    r"/(usr/(?!src/)|opt/homebrew/|(s?bin|lib\d*|etc|proc|sys|dev|nix|snap|System|Library)/)"
)
_PART_OF_AN_ENVIRONMENT = re.compile(r"/(?=(bin|etc|share|include|lib(64)?/python[\d.]*)/)")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
OWN_CODE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


@functools.lru_cache(maxsize=None)
def machine_id() -> str:
    try:
        with open("/etc/machine-id", encoding="utf-8", errors="replace") as file:
            known_as = file.read().strip()
    except OSError:
        known_as = ""
    return hash_bytes(os.fsencode(os.uname().nodename + known_as))[:16]


def never_counts(name: str) -> bool:
    """By the name of one file or folder."""
    return name in NEVER_NAMES or name.startswith(_NEVER_STARTS) or name.endswith(_NEVER_ENDS)


def is_litter(key: str) -> bool:
    """What editors and the like leave in a folder."""
    return re.search(r"(^|/)[.#]|(~|\.pyc|\.swp|\.orig)$", key) is not None


def is_outside(key: str) -> bool:
    return key.startswith(("../", "~/", "/")) or key == ".."


def as_recorded(name: str) -> str:
    """A record is UTF-8, so it has `?` for each byte of a name that is not."""
    return name if name.isascii() else name.encode(errors="replace").decode()


def _with_lost_bytes(path: str) -> str:
    import glob

    matches = sorted(glob.glob(glob.escape(path).replace("[?]", "?")))
    return next((match for match in matches if as_recorded(match) == as_recorded(path)), path)


class Places:
    """A key is a path from the project root. The files of a function's own package are named from the
    package's parent, so that they have the same keys wherever it is installed."""

    def __init__(self, root: str, package: Sequence[str] = ()) -> None:
        self.root = root
        self.package = list(package)  # its key and its folder, or nothing

    def in_package(self, key: str) -> bool:
        return bool(self.package) and is_within(key, self.package[0])

    def locate(self, key: str) -> str:
        path = self._spelled_out(key)
        return _with_lost_bytes(path) if "?" in key else path

    def _spelled_out(self, key: str) -> str:
        if self.package and self.in_package(key):
            return self.package[1] + key[len(self.package[0]) :]
        if key.startswith("~/"):
            return os.path.expanduser(key)
        if key.startswith(".."):
            return os.path.normpath(os.path.join(self.root, key))
        return key if key.startswith("/") else f"{self.root}/{key}"

    def key(self, path: str) -> str:
        """Of an absolute path. It never spells out the home folder."""
        return as_recorded(self._relative(path))

    def _relative(self, path: str) -> str:
        if self.package and is_within(path, self.package[1]):
            return self.package[0] + path[len(self.package[1]) :]
        if is_within(path, self.root):
            return path[len(self.root) + 1 :]
        home = os.path.expanduser("~")
        if len(home) > 1 and is_within(path, home) and not is_within(self.root, home):
            return "~" + path[len(home) :]
        if os.path.commonpath([path, self.root]) == "/":
            return path
        return os.path.relpath(path, self.root)

    def may_count(self, key: str, exists: Callable[[str], object] = os.path.exists) -> bool:
        """False for caches, secrets, installed software, and ara's own code and evidence."""
        names = key.split("/")
        if any(map(never_counts, names)) or _OUR_EVIDENCE.match(key):
            return False
        if self.in_package(key):
            return True
        path = self.locate(key)
        if "ara_cli" in names or is_within(path, OWN_CODE):
            return False
        if is_outside(key) and (_SYSTEM.match(key) or any(_is_hidden(name) for name in names)):
            return False
        return not self._is_in_an_environment(path, exists)

    def _is_in_an_environment(self, path: str, exists: Callable[[str], object]) -> bool:
        for match in _PART_OF_AN_ENVIRONMENT.finditer(path):
            folder = path[: match.start()]
            if not is_within(self.root, folder) and any(exists(f"{folder}/{m}") for m in ENVIRONMENT_MARKS):
                return True
        return False


def _is_hidden(name: str) -> bool:
    return name.startswith(".") and name != ".."
