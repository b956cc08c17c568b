"""JSON Schemas, for editors."""

from typing import Any

from pydantic import TypeAdapter

from ara_cli.spec.claim import Claim
from ara_cli.spec.config import Config

_MODELS: dict[str, Any] = {"claim": Claim, "config": Config}


def json_schema(name: str) -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **TypeAdapter(_MODELS[name]).json_schema(),
    }
