"""Takes small sources along to the client, since they may be edited before their trial is filed."""

from __future__ import annotations

import base64
import json
import os
import zlib

from ...hashing import Hasher
from ...portable import literals, trees

_MAX_TEXT = 1 << 20
_ALL_TEXTS = 4 << 20  # once compressed


class Texts:
    def __init__(self, hasher: Hasher) -> None:
        self.hasher = hasher
        self.by_digest: dict[str, str] = {}
        self._size = 0

    def add(self, key: str, path: str) -> str:
        """Returns its digest, whether or not it is taken along."""
        digest = trees.file_digest(path, self.hasher)
        if digest and digest not in self.by_digest and self._size < _ALL_TEXTS:
            content = _content(key, path)
            if content is not None:
                self.by_digest[digest] = base64.b64encode(zlib.compress(content, 1)).decode()
                self._size += len(self.by_digest[digest])
        return digest


def _content(key: str, path: str) -> bytes | None:
    if os.path.getsize(path) <= _MAX_TEXT:
        content = literals.read_source(path)
        return None if b"\0" in content[:8000] else content
    if key.endswith(".ipynb"):  # its meaning needs only the code
        return json.dumps({"cells": literals.code_cells(literals.read_source(path))}).encode()
    return None
