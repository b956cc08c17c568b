"""Takes credentials and the home folder out of records, and out of what is shown of a spec."""

import functools
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ara_cli.model.masks import mask
from ara_cli.portable import credentials, redact

# Fields of records. Those that are compared with today's spec get a tag: see model/masks.py.
_PARAMS = ("params", "settings", "overrides")
_SELECTIONS = ("label", "where", "versus", "exclude")
_PROSE = ("reason", "cause", "source")
_BY_FILE_NAME = ("follows", "files", "env", "libraries", "variables", "traffic")


@functools.cache
def secrets_here(root: str) -> list[bytes]:
    return redact.known_secrets(root, os.environ)


class Masker:
    def __init__(self, secrets: Sequence[bytes], hides_home: bool = True) -> None:
        self.secrets = sorted(secrets, key=len, reverse=True)
        self.hides_home = hides_home
        self._cleaned: dict[str, str] = {}

    def content(self, content: bytes) -> bytes:
        content = redact.redact(content, self.secrets)
        return redact.without_home(content) if self.hides_home else content

    def text(self, text: str) -> str:
        if text not in self._cleaned:
            self._cleaned[text] = self.content(text.encode(errors="backslashreplace")).decode(
                errors="replace"
            )
        return self._cleaned[text]

    def value(self, value: Any, name: str = "") -> Any:
        """Itself; or else its mask, if it holds a secret, or if JSON has no way to write it."""
        if isinstance(value, str):
            shown = redact.REDACTED.decode() if credentials.is_credential(name, value) else self.text(value)
            return value if shown == value else mask(value, shown)
        if value is None or isinstance(value, int):
            return value
        text = json.dumps(value, ensure_ascii=False)
        if self.text(text) == text and _is_strict_json(value):
            return value
        return mask(value, self.text(text))

    def params(self, params: Mapping[str, Any]) -> dict[str, Any]:
        masker = self
        if own := redact.spellings(credentials.in_params(dict(params))):
            masker = Masker([*self.secrets, *own], self.hides_home)
        return {name: masker.value(value, name) for name, value in params.items()}

    def _selection(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {axis: self._selection(names) for axis, names in value.items()}
        if isinstance(value, list):
            return [self._selection(item) for item in value]
        return self.value(value)

    def _matrix(self, matrix: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        masked = {}
        for axis, values in matrix.items():
            masked[axis] = {self.value(name): self.params(settings) for name, settings in values.items()}
        return masked

    def _statement(self, text: str) -> str:
        """It is compared word for word with the spec's, so only what is surely a secret goes."""
        content = text.encode(errors="backslashreplace")
        content = redact.without_spans(content, credentials.shaped_spans(content))
        unlike_words = [secret for secret in self.secrets if not secret.isalpha()]
        return redact.without_values(content, unlike_words).decode(errors="replace")

    def _field(self, name: str, value: Any) -> Any:
        if not value or name in _BY_FILE_NAME:
            return value
        if name == "kept":
            return {key: kept | {"place": self.text(kept["place"])} for key, kept in value.items()}
        if name == "steps":  # its keys are the user's, and may be named like any field
            return {key: self.record(item) for key, item in value.items()}
        if name in _PARAMS:
            return self.params(value)
        if name in _SELECTIONS:
            return self._selection(value)
        if name == "matrix":
            return self._matrix(value)
        if name == "command":
            return self.value(value)
        if name == "statement":
            return self._statement(value)
        if name in _PROSE:
            return self.text(value)
        return self.record(value)

    def record(self, fields: Any) -> Any:
        """The JSON data of a record, or of a part of one."""
        if isinstance(fields, dict):
            return {name: self._field(name, value) for name, value in fields.items()}
        if isinstance(fields, list):
            return [self.record(item) for item in fields]
        return fields


def _is_strict_json(value: Any) -> bool:
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        return False
    return True


def masker_for(root: str, params: Any = None) -> Masker:
    """It also knows the credentials among these params, wherever else they turn up."""
    return Masker([*secrets_here(root), *redact.spellings(credentials.in_params(params))])


def masked(root: str, text: str) -> str:
    return masker_for(root).text(text)


def masked_params(root: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """As a record has them."""
    return masker_for(root).params(params)
