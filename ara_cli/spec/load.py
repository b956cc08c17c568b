"""Turns YAML files into validated models, and validation errors into file:line errors."""

import unicodedata
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from ara_cli.errors import AraError, did_you_mean
from ara_cli.spec import yamlfile
from ara_cli.spec.claim import Claim
from ara_cli.spec.yamlfile import Place

Model = TypeVar("Model", bound=BaseModel)

_PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "must be `key: value` lines",
    "dict_type": "must be `key: value` lines",
    "list_type": "must be a list",
    "string_type": "must be text; put it in quotes",
    "float_parsing": "must be a number, such as 0.9 or 1e-5",
    "int_parsing": "must be a whole number",
}


class Spec(NamedTuple):
    claim: Claim
    file: str
    lines: dict[Place, int]

    def line(self, *place: str | int) -> int:
        return _line(self.lines, place)

    def error(self, place: Place, message: str, *hints: str) -> AraError:
        return AraError(f"{_dotted(place)}: {message}", *hints, file=self.file, line=self.line(*place))


def _line(lines: dict[Place, int], place: Place) -> int:
    while place and place not in lines:
        place = place[:-1]
    return lines.get(place, 1)


def _dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def validate(model: type[Model], data: Any, file: str = "", lines: dict[Place, int] | None = None) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        first, *others = (_explain(dict(error), file, lines) for error in failure.errors())
        first.hints += [f"also {other}" for other in others[:5]]
        raise first from None


def _explain(error: dict[str, Any], file: str, lines: dict[Place, int] | None) -> AraError:
    context = error.get("ctx", {})
    place = (*error["loc"], context["key"]) if context.get("key") else error["loc"]
    message = _PLAIN_WORDS.get(error["type"], error["msg"].replace("Input should", "should"))
    hint = context.get("hint", "")
    if error["type"].endswith("_parsing"):
        message += f", not '{error['input']}'"
    if error["type"] == "literal_error":
        hint = did_you_mean(str(error["input"]), context["expected"].split("'")[1::2])
    message = f"{_dotted(place)}: {message}" if place else message
    return AraError(message, hint, file=file, line=_line(lines, place) if lines else 0)


def _odd_characters(path: str | Path, line: int) -> list[str]:
    """Editors and chat windows put these in, and they look like their plain twins."""
    lines = Path(path).read_bytes().decode(errors="replace").split("\n")[max(0, line - 2) : line]
    odd = {c for c in "".join(lines) if c in "\t“”‘’" or unicodedata.normalize("NFKC", c) != c}
    names = sorted("TAB" if c == "\t" else unicodedata.name(c, repr(c)) for c in odd)
    return (
        [f"this line or the one above holds {', '.join(names[:3])}; retype it in plain ASCII"] if odd else []
    )


def load_spec(path: str | Path, file: str) -> Spec:
    try:
        data, lines = yamlfile.read(path, file)
        return Spec(validate(Claim, {} if data is None else data, file, lines), file, lines)
    except AraError as error:
        error.hints += _odd_characters(path, error.line) if error.line else []
        raise
