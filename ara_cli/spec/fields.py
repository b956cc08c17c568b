"""Field types that read values as their writer meant them."""

import functools
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from ara_cli.errors import did_you_mean
from ara_cli.model.words import spelled_our_way

MAX_SEEDS = 10_000
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def refuse(message: str, hint: str = "", key: str = "") -> PydanticCustomError:
    """A validation error with a mend. `key` names the field whose line to show."""
    return PydanticCustomError("ara", "{message}", {"hint": hint, "key": key, "message": message})


class Section(BaseModel):
    """Something that a person writes: keys in any case, empty values left out, unknown keys refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = _written_names(cls)
        known = {}
        for key, value in data.items():
            name = key if key in fields else spelled_our_way(key)
            if name not in fields:
                hint = did_you_mean(name, fields) or f"the fields here are  {'  '.join(fields)}"
                raise refuse("unknown field", hint, key)
            if name in known:
                raise refuse(f"duplicate key '{name}'", "keep one", key)
            known[name] = value
        return {name: value for name, value in known.items() if value is not None}


@functools.cache
def _written_names(section: type[Section]) -> list[str]:
    return [field.alias or name for name, field in section.model_fields.items()]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | dict) else value


def _word(value: Any) -> Any:
    return spelled_our_way(value) if isinstance(value, str) else value


def _identifier(name: str) -> str:
    name = name.strip()
    if not name or name[0] in ".-" or re.search(r"[/\\\x00-\x1f\x7f-\x9f]", name) or len(name.encode()) > 200:
        raise refuse(
            f"'{name}' cannot name a folder of evidence",
            "use up to 200 bytes, with no slash or control character, and no leading . or -",
        )
    return name


def _inside_project(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith(("/", "~")) or ".." in parts or not parts:
        raise refuse(
            f"'{path}' is not a path inside the project",
            "write it from the project root; link to outside data with `ln -s`",
        )
    return "/".join(parts)


def parse_seeds(text: str) -> list[int]:
    """`1,2,3` or `1-5`."""
    seeds: list[int] = []
    for part in re.split(r"[,\s]+", text.strip().strip(",")):
        span = re.fullmatch(r"(\d{1,18})(?:(?:-|\.\.)(\d{1,18}))?", part)
        if not span or int(span[2] or span[1]) < int(span[1]):
            raise refuse(f"'{text}' is not a list of seeds", "write 1,2,3 or 1-5")
        seeds += range(int(span[1]), int(span[2] or span[1]) + 1)[: MAX_SEEDS + 1]
        if len(seeds) > MAX_SEEDS:
            raise refuse(f"more than the limit of {MAX_SEEDS:,} seeds")
    return seeds


def _seeds(value: Any) -> Any:
    if isinstance(value, str) and value.isdigit():
        raise refuse(f"is {value} a seed or a count?", f"write [{value}] for that seed, or 1-{value}")
    return parse_seeds(value) if isinstance(value, str) else value


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise refuse("a seed is listed twice", "list each seed once")
    return seeds


def _duration(value: Any) -> Any:
    span = re.fullmatch(r"([\d.]+)\s*(s|m|min|h|d|)", value.lower()) if isinstance(value, str) else None
    return float(span[1]) * _SECONDS[span[2]] if span else value


Listed = BeforeValidator(_listed, json_schema_input_type=list[Any] | str | int | dict[str, Any])
Word = BeforeValidator(_word)
Texts = Annotated[list[str], Listed]
Identifier = Annotated[str, AfterValidator(_identifier)]
ProjectPath = Annotated[str, AfterValidator(_inside_project)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**63)]],
    Field(min_length=1, max_length=MAX_SEEDS),
    BeforeValidator(_seeds, json_schema_input_type=list[int] | str),
    AfterValidator(_distinct),
]
Duration = Annotated[float, Field(gt=0), BeforeValidator(_duration, json_schema_input_type=float | str)]
