"""The cache in .ara/. It only ever saves time: each entry is checked against the files that it came from."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ara_cli.hashing import hash_bytes, signature
from ara_cli.project.cores import in_shares
from ara_cli.watch import Watch

Value = TypeVar("Value")

FOLDER = ".ara"
_QUESTIONS_FOR_A_CORE = 10_000


def installation(root: str) -> str:
    """Differs after ara, Python or a library is upgraded or edited, and on another machine."""
    package = os.path.dirname(os.path.dirname(__file__))
    paths = []
    for folder, folders, names in os.walk(package):
        folders[:] = [name for name in folders if name != "__pycache__"]
        paths += [f"{folder}/{name}" for name in names if name.endswith(".py")]
    paths += [entry for entry in sys.path if entry.endswith("-packages")]
    facts = [root, sys.version, os.uname().nodename, os.environ.get("PYTHONPATH", ""), *map(signature, paths)]
    return hash_bytes(os.fsencode("\n".join(facts)))


class Store:
    """One file of JSON entries. A damaged, foreign or unwritable one is as good as none."""

    def __init__(self, root: str, name: str, stamp: str | None) -> None:
        self.path = f"{root}/{FOLDER}/{name}"
        self.stamp = stamp  # None: neither read nor write
        self.entries: dict[str, Any] = {}
        self.changed = False
        with contextlib.suppress(OSError):
            if stamp:
                with open(self.path, "rb") as file:
                    check, body = file.readline(), file.read()
                if check == self._check(body):
                    self.entries = json.loads(body)

    def _check(self, body: bytes) -> bytes:
        return f"{self.stamp} {hash_bytes(body)}\n".encode()

    def ask_ahead(self, keys: Iterable[str], watch: Watch) -> None:
        """To check entries is to look at each of their files, and several cores can share that."""
        questions = [each for key in keys if key in self.entries for each in self.entries[key][1]]
        for answers in in_shares(questions, watch.answers_to, _QUESTIONS_FOR_A_CORE):
            watch.learn(answers)

    def has(self, key: str, given: object, watch: Watch) -> bool:
        entry = self.entries.get(key)
        return bool(entry and entry[0] == given and watch.digest(entry[1]) == entry[2])

    def worked_out(self, given: object, watch: Watch, compute: Callable[[], object]) -> list[Any]:
        """An entry. `compute` may depend on `given`, and on whatever it asks of `watch`."""
        watch.asked = set()
        value = compute()
        questions = sorted(watch.asked) if self.stamp else []
        return [given, questions, watch.digest(questions), value]

    def put(self, entries: dict[str, list[Any]]) -> None:
        self.entries |= entries
        self.changed |= bool(entries)

    def value(self, key: str) -> Any:
        return self.entries[key][3]

    def recall(self, key: str, given: object, watch: Watch, compute: Callable[[], Value]) -> Value:
        if not self.has(key, given, watch):
            self.put({key: self.worked_out(given, watch, compute)})
        value: Value = self.value(key)
        return value

    def save(self, keep: Callable[[str], bool] = lambda key: True) -> None:
        if not (self.stamp and self.changed):
            return
        body = json.dumps({key: entry for key, entry in self.entries.items() if keep(key)}).encode()
        folder, draft = os.path.dirname(self.path), f"{self.path}.{os.getpid()}"
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            with open(f"{folder}/.gitignore", "w", encoding="utf-8") as file:
                file.write("*\n")
            with open(draft, "wb") as out:
                out.writelines((self._check(body), body))
            os.replace(draft, self.path)
        with contextlib.suppress(OSError):
            os.remove(draft)
        self.changed = False
