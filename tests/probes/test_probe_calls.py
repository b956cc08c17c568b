"""What every probe owes the runner, on short runs in this process."""

import json
import sys

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from ara_cli.probes.treeheap.corpus import train_tokenizer
from tests.probes import languages

TEXT = {"corpus": languages.fixed_order, "vocabulary": 64, "epochs": 1}
SHORT_RUNS = {
    "mirror": ("S1-KERNEL-MIRROR-C01", {"steps": 3}),
    "restarts": ("S1-KERNEL-MIRROR-C03", {"steps": 3, "starts": 2}),
    "echo": ("S1-ECHO-CANON-C01", {"epochs": 1}),
    "entry gate": ("S1-ECHO-GATE-C01", {"epochs": 1, "router": "tokens"}),
    "cue": ("S1-ECHO-TRIGGER-C02", {"epochs": 1, "flat": True}),
    "walk": ("S1-ECHO-SUBHEAP-C02", {"epochs": 1}),
    "text": ("S1-ECHO-CORPUS-C02", TEXT | {"corpus": languages.walks, "rows": 256}),
    "forest": ("S1-FOREST-C02", {"steps": 10}),
    "reorder": ("S1-ECHO-NL-TRIGGER-C01", TEXT | {"corpus": languages.triggered}),
    "n-grams": ("S1-ECHO-NL-TRIGGER-C01", TEXT | {"corpus": languages.triggered, "model": "ngram"}),
    "translate": ("S2-FOLD-TRANSLATE-C01", TEXT),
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
        elif name == "cpu":
            result, away = args[0].clone(), False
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


@pytest.mark.parametrize(("claim", "params"), SHORT_RUNS.values(), ids=SHORT_RUNS)
def test_a_probe_trains_on_its_device_and_the_seed_alone_fixes_its_result(call, tmp_path, claim, params):
    at_home = call(claim, **params)
    trace = json.loads((tmp_path / "trace.jsonl").read_text().splitlines()[0])
    assert trace["epoch"] == 1 and len(trace) > 1

    with PretendDevice() as device:
        away = call(claim, device=str(AWAY), **params)
    assert device.gradients_away
    # Adam is fused on one side only, so the two may round differently.
    assert away.pop("corpus", None) == at_home.pop("corpus", None)
    assert tree_leaves(away) == pytest.approx(tree_leaves(at_home), rel=1e-2, abs=5e-3)


def test_the_pretend_device_notices_a_tensor_that_was_left_behind():
    with PretendDevice(), pytest.raises(AssertionError, match="mixes devices"):
        torch.ones(2).to(AWAY) + torch.ones(2)


@pytest.mark.parametrize(
    "claim", ["S1-KERNEL-MIRROR-C01", "S1-KERNEL-MIRROR-LAW-C01", "S1-KERNEL-MIRROR-C03"]
)
def test_float64_on_mps_is_refused_with_the_way_out(call, claim):
    with pytest.raises(ValueError, match=r"float64.*--device cpu"):
        call(claim, device="mps")


def test_a_misspelt_choice_is_refused(call):
    with pytest.raises(ValueError, match="shuffle is one of nothing, words, labels, not 'word'"):
        call("S1-ECHO-NL-TRIGGER-C01", shuffle="word")


def test_a_corpus_that_is_too_small_says_so(call, tmp_path):
    (tmp_path / "tiny.txt").write_text("one line\nanother line\n")
    with pytest.raises(ValueError, match="the corpus is too small"):
        call("S1-ECHO-CORPUS-C01", corpus=str(tmp_path / "tiny.txt"))


def test_a_missing_tokenizer_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(ModuleNotFoundError, match="`corpus` extra"):
        train_tokenizer(["text"], 32)
