"""Keeps credentials and local paths out of what gets committed. JSON stays JSON, and no number changes."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Iterable, Mapping, Sequence

from . import credentials

REDACTED = b"[redacted]"
_FOLDERS = re.compile(r"(?<![\w.~}/:])/(?:[^\s/'\"]+/)+")


def spellings(values: Iterable[str]) -> list[bytes]:
    """Each secret as it is, as JSON and as Python print it. Longest first, since one may hold another."""
    found = set()
    for value in filter(credentials.can_be_replaced, values):
        printed = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
        for text in (value, *(quoted[1:-1] for quoted in printed)):
            found.add(text.encode(errors="surrogateescape"))
    return sorted(found, key=len, reverse=True)


def secrets_in(environ: Mapping[str, str]) -> list[bytes]:
    return spellings(credentials.in_variables(environ))


def known_secrets(
    root: str, environ: Mapping[str, str], params: Any = None, words: Sequence[str] = ()
) -> list[bytes]:
    """Those of the environment, the project's .env files, some params and a command."""
    return spellings(
        [
            *credentials.in_variables(environ),
            *credentials.in_dotenv_files(root),
            *credentials.in_params(params),
            *credentials.in_command(words),
        ]
    )


def without_values(content: bytes, secrets: Sequence[bytes]) -> bytes:
    for secret in secrets:
        if secret not in content:
            continue
        if secret.isalpha():  # a password such as "postgres" must not rename the metric `postgres_ms`
            whole_word = rb"(?:(?<!\w)|(?<=\\n))" + secret + rb'(?!\w|":)'
            content = re.sub(whole_word, REDACTED, content)
        else:
            content = content.replace(secret, REDACTED)
    return content


def without_spans(content: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [content[position:start], REDACTED]
        position = max(position, end)
    return b"".join([*pieces, content[position:]])


def redact(content: bytes, secrets: Sequence[bytes]) -> bytes:
    """Without these secrets, and without whatever else shows itself to be one."""
    return without_values(without_spans(content, credentials.spans_in(content)), secrets)


def holds_secret(content: bytes, secrets: Sequence[bytes]) -> bool:
    return redact(content, secrets) != content


def is_text(content: bytes) -> bool:
    return b"\0" not in content[:8000]  # as git decides it


def home_folders() -> list[str]:
    home = os.path.expanduser("~").rstrip("/")
    return [home, os.path.realpath(home)] if home.startswith("/") else []


def _shortened(content: bytes, folder: str, short: bytes) -> bytes:
    for spelling in {os.fsencode(folder), json.dumps(folder)[1:-1].encode()}:
        if len(spelling) < 2 or spelling not in content:
            continue
        # `/root` also occurs in `data/root`, so it must open a path. `\n` and a colour may precede it.
        opens = rb"(?:(?<![\w.~}-])|(?<=\\n)|(?<=\dm))" if spelling.count(b"/") == 1 else b""
        content = re.sub(opens + re.escape(spelling) + rb"(?![\w-]|\.\w)", short, content)
    return content


def without_home(content: bytes, homes: Sequence[str] = ()) -> bytes:
    """`homes` are any besides that of this process."""
    for home in sorted({*home_folders(), *homes}, key=len, reverse=True):
        content = _shortened(content, home, b"~")
    return content


def without_local_paths(content: bytes, root: str, homes: Sequence[str] = ()) -> bytes:
    return without_home(_shortened(content, root, b"."), homes)


def fit_for_a_record(text: str, root: str, secrets: Sequence[bytes]) -> str:
    """A short text with no credential and no absolute path, whoever's it is."""
    content = without_local_paths(redact(text.encode(errors="backslashreplace"), secrets), root)
    return _FOLDERS.sub(".../", content.decode(errors="backslashreplace"))[:400]
