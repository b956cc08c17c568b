import importlib
import inspect
from functools import cache
from pathlib import Path

import pytest
import torch

from ara_cli.spec.load import load_spec
from tests.probes import languages

CLAIMS = Path(__file__).parents[2] / "claims"


@pytest.fixture(autouse=True)
def repeatable_torch():
    torch.set_num_threads(1)
    torch.default_generator.manual_seed(0)


@pytest.fixture(scope="session")
def bundled():
    """The bundled claims by id, and the probe that each is judged on."""
    claims = {file.stem: load_spec(str(file), file.name).claim for file in sorted(CLAIMS.glob("*.yaml"))}
    return {
        name: (claim, claims[claim.probe.shares or name].probe)
        for name, claim in claims.items()
        if claim.probe
    }


@pytest.fixture(scope="session")
def corpus_of(tmp_path_factory):
    @cache
    def corpus_of(language):
        pytest.importorskip("sentencepiece")
        pytest.importorskip("sacrebleu")
        return languages.write(language, tmp_path_factory.mktemp("corpus") / "pairs.txt")

    return corpus_of


@pytest.fixture
def call(bundled, corpus_of, tmp_path):
    """Call a bundled claim's probe in this process. `corpus` may be one of the made-up languages."""

    def call(claim, seed=101, device="cpu", **params):
        _, probe = bundled[claim]
        module, name = probe.function.split(":")
        function = getattr(importlib.import_module(module), name)
        params = probe.arms[0].params | params
        if callable(params.get("corpus")):
            params["corpus"] = corpus_of(params["corpus"])
        if "out" in inspect.signature(function).parameters:
            params["out"] = tmp_path
        return function(seed=seed, device=device, **params)

    return call
