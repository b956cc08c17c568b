"""Keeps credentials out of what gets committed."""

from __future__ import annotations

import json
import os
import re
from typing import Mapping

_SECRET_NAME = re.compile(
    r"(^|_)(TOKEN|SECRET|PASS|PAT|CREDENTIALS?|AUTH|APIKEY|COOKIE)($|_)|PASSWORD|PASSWD|(API|ACCESS|PRIVATE)_KEY",
    re.IGNORECASE,
)
_NOT_SECRET_NAME = re.compile(
    r"(^|_)(PAD|EOS|BOS|UNK|MASK|SEP|CLS)_TOKEN$|_(SOCK|FILE|PATH|DIR|TYPE|MODE|METHOD)$", re.IGNORECASE
)
_URL_CREDENTIAL = re.compile(rb"://([\w.~%+-]*:[^\s/@\"'\\]+|[\w-]{20,})@")
_AUTHORIZATION = re.compile(rb"(uthorization|UTHORIZATION)(: ?(?i:basic|bearer|token) )[\w.~+/=-]{8,}")
_FOLDERS = re.compile(r"(?<![\w.~}/])/(?:[^\s/'\"]+/)+")


def secrets_in(environ: Mapping[str, str]) -> list[bytes]:
    """Short or numeric values are left alone: replacing them could alter a result."""
    found = [
        value
        for name, value in environ.items()
        if (_SECRET_NAME.search(name) or (name.upper().endswith("_KEY") and len(value) >= 16))
        and not _NOT_SECRET_NAME.search(name)
        and len(value) >= 8
        and not re.fullmatch(r"[-+.\deE]+", value)
    ]
    spellings = {os.fsencode(text) for value in found for text in (value, json.dumps(value)[1:-1])}
    return sorted(spellings, key=len, reverse=True)


def redact(content: bytes, secrets: list[bytes]) -> bytes:
    for secret in secrets:
        content = content.replace(secret, b"[redacted]")
    content = _AUTHORIZATION.sub(rb"\1\2[redacted]", content)
    return _URL_CREDENTIAL.sub(b"://[redacted]@", content)


def without_local_paths(content: bytes, root: str) -> bytes:
    for folder, short in ((root, b"."), (os.path.expanduser("~"), b"~")):
        if len(folder) > 1:
            content = content.replace(os.fsencode(folder) + b"/", short + b"/")
    return content


def fit_for_a_record(text: str, root: str, secrets: list[bytes]) -> str:
    """A short text with no credential and no absolute path, whoever's it is."""
    content = without_local_paths(redact(os.fsencode(text), secrets), root)
    return _FOLDERS.sub(".../", content.decode(errors="backslashreplace"))[:400]
