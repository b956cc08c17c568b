"""Small documents, and waiting for them."""

from __future__ import annotations

import contextlib
import json
import os
import time
from typing import Any, Iterator, Mapping


def read_json(path: str) -> Any:
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def write_bytes(path: str, content: bytes, durable: bool = False) -> None:
    """The file appears whole or not at all. If `durable`, that holds after a power cut too."""
    draft = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(draft, "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        with contextlib.suppress(OSError):
            os.remove(draft)
        raise


def write_json(path: str, value: object, durable: bool = False) -> None:
    write_bytes(path, json.dumps(value).encode(), durable)


def touch(path: str) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o666))


def tail(path: str, size: int = 2000) -> str:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - size))
            return file.read(size).decode(errors="replace").strip()
    except OSError:
        return ""


def last_lines(path: str, count: int) -> list[str]:
    lines = [line.strip() for line in tail(path).splitlines() if line.strip()]
    return lines[-count:]


def is_sound(path: str) -> bool:
    """Whether a document is there. A power cut can leave an empty one."""
    return os.path.exists(path) and os.path.getsize(path) > 0


def fill(template: list[str], slots: Mapping[str, str]) -> str:
    """A template is text and slot names by turns."""
    parts = list(template)
    parts[1::2] = [slots[name] for name in template[1::2]]
    return "".join(parts)


def pauses(shortest: float, longest: float) -> Iterator[float]:
    """How long to sleep between looks: a twentieth of the wait so far."""
    start = time.monotonic()
    while True:
        yield min(longest, max(shortest, (time.monotonic() - start) / 20))
