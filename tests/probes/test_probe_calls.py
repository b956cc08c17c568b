"""What every probe owes the runner, on short runs in this process."""

import json
import random
import sys

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from ara_cli.probes.treeheap.corpus import train_tokenizer

SHORT_RUNS = {
    "S1-KERNEL-MIRROR-C01": {"steps": 3},
    "S1-KERNEL-MIRROR-C02": {"steps": 3},
    "S1-ECHO-CANON-C01": {"epochs": 1},
    "S1-ECHO-GATE-C01": {"epochs": 1},
    "S1-ECHO-TRIGGER-C01": {"epochs": 1},
    "S1-ECHO-SUBHEAP-C01": {"epochs": 1},
    "S1-FOREST-C01": {"epochs": 1},
    "S1-ECHO-DENOISE-C01": {"epochs": 1},
    "S1-ECHO-CORPUS-C01": {"epochs": 1},
}
AWAY = torch.device("meta")


class PretendDevice(TorchFunctionMode):
    """Computes on the CPU, but marks what was sent to `AWAY` and refuses to mix it with the rest."""

    gradients_away = False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = function.__name__
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        away = any(map(self.is_away, tensors))
        if function == torch.Tensor.device.__get__ and away:
            return AWAY
        if name == "to" and args[1] == AWAY:
            result, away = args[0].clone(), True
        elif kwargs.get("device") == AWAY:
            result, away = function(*args, **{**kwargs, "device": "cpu"}), True
        else:
            # As on CUDA, scalars and indices may stay on the CPU.
            indexing = name in ("__getitem__", "__setitem__") and self.is_away(args[0])
            if away and not indexing and name not in ("__set__", "_has_compatible_shallow_copy_type"):
                assert all(self.is_away(tensor) or tensor.ndim == 0 for tensor in tensors), (
                    f"{name} mixes devices"
                )
            result = function(*args, **kwargs)
        self.gradients_away |= name == "grad" and away
        for leaf in tree_leaves(result):
            if away and isinstance(leaf, torch.Tensor):
                leaf.untyped_storage().away = True
        return result

    @staticmethod
    def is_away(tensor):
        return hasattr(tensor.untyped_storage(), "away")


@pytest.mark.parametrize("claim", SHORT_RUNS)
def test_a_probe_trains_on_its_device_and_the_seed_alone_fixes_its_result(call, tmp_path, claim):
    at_home = call(claim, **SHORT_RUNS[claim])
    trace = json.loads((tmp_path / "trace.jsonl").read_text().splitlines()[0])
    assert trace["epoch"] == 1 and len(trace) > 1

    with PretendDevice() as device:
        away = call(claim, device=str(AWAY), **SHORT_RUNS[claim])
    assert device.gradients_away
    # Adam is fused on one side only, so the two may round differently.
    assert away.pop("corpus_sha256", None) == at_home.pop("corpus_sha256", None)
    assert tree_leaves(away) == pytest.approx(tree_leaves(at_home), rel=1e-2, abs=5e-3)


def test_the_pretend_device_notices_a_tensor_that_was_left_behind():
    with PretendDevice(), pytest.raises(AssertionError, match="mixes devices"):
        torch.ones(2).to(AWAY) + torch.ones(2)


@pytest.mark.parametrize("claim", ["S1-KERNEL-MIRROR-C01", "S1-KERNEL-MIRROR-C02"])
def test_float64_on_mps_is_refused_with_the_way_out(call, claim):
    with pytest.raises(ValueError, match=r"float64.*--device cpu"):
        call(claim, device="mps")


def test_a_text_file_can_be_the_corpus(call, tmp_path):
    draw = random.Random(0)
    lines = ["".join(draw.choices("天地玄黄宇宙洪荒日月盈昃", k=draw.randint(2, 30))) for _ in range(1200)]
    (tmp_path / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
    result = call("S1-ECHO-CORPUS-C01", corpus=str(tmp_path / "lines.txt"), vocabulary=32, epochs=40)
    assert result["rows"]["training"] < 2400
    assert result["ood_exact"] > 0.95


def test_a_corpus_that_is_too_small_says_so(call, tmp_path):
    (tmp_path / "tiny.txt").write_text("one line\nanother line\n")
    with pytest.raises(ValueError, match="the corpus is too small"):
        call("S1-ECHO-CORPUS-C01", corpus=str(tmp_path / "tiny.txt"))


def test_a_missing_tokenizer_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(ModuleNotFoundError, match="`corpus` extra"):
        train_tokenizer(["text"], 32)
