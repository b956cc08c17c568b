import importlib
from pathlib import Path

import pytest
import torch
import yaml

CLAIMS = Path(__file__).parents[2] / "claims"


@pytest.fixture(autouse=True)
def repeatable_torch():
    torch.set_num_threads(1)
    torch.default_generator.manual_seed(0)


@pytest.fixture
def bundled():
    """A bundled claim's spec, with some params changed."""

    def load(claim, **params):
        spec = yaml.safe_load((CLAIMS / f"{claim}.yaml").read_text(encoding="utf-8"))
        spec["probe"]["params"].update(params)
        if "corpus" in spec["probe"]["params"]:
            pytest.importorskip("sentencepiece")
        return spec

    return load


@pytest.fixture
def call(bundled, tmp_path):
    """Call a bundled claim's probe in this process."""

    def call(claim, seed=101, device="cpu", **params):
        probe = bundled(claim, **params)["probe"]
        module, name = probe["function"].split(":")
        function = getattr(importlib.import_module(module), name)
        return function(seed=seed, device=device, out=tmp_path, **probe["params"])

    return call
