"""Each bundled claim, with the thing that a check measures broken, judged by the real `ara run`."""

from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

MIRROR, VECTORS = "S1-KERNEL-MIRROR-C01", "S1-KERNEL-MIRROR-C02"
CANON, CE_ONLY, ENTRY = "S1-ECHO-CANON-C01", "S1-ECHO-CE-ONLY-C01", "S1-ECHO-GATE-C01"
TRIGGER, SUBHEAP, FOREST = "S1-ECHO-TRIGGER-C01", "S1-ECHO-SUBHEAP-C01", "S1-FOREST-C01"
DENOISE, CORPUS = "S1-ECHO-DENOISE-C01", "S1-ECHO-CORPUS-C01"

GATES = "identity_gate mirror_gate"
NO_STATE_LOSS = {"state_weight": 0, "entropy_weight": 0}
# With so few mirrored rows a model scores well without ever learning the mirror.
RARE_MIRROR = {"mirror_share": 0.005, "epochs": 3}


class Case(NamedTuple):
    claim: str
    params: dict
    status: str
    failing: str  # metrics whose checks must fail


# fmt: off
CASES = {
    "symmetric kernel": Case(MIRROR, {"theta": [1, 1, 1]}, "inconclusive", "unflipped_mean_error"),
    "unflipped kernel": Case(
        MIRROR, {"flip_kernel": False}, "failed", "flipped_test_max_error flipped_ood_max_error"
    ),
    "unmirrored data": Case(
        MIRROR, {"mirror_data": False}, "misdirected",
        "learned_theta theta_l2_error left_slot_error right_slot_error",
    ),
    "vectors, unmirrored data, nothing held out": Case(
        VECTORS, {"mirror_data": False, "hold_out": False, "steps": 1500}, "misdirected",
        "slot_max_error flat_unseen_address_error",
    ),
    "vectors, symmetric and untrained": Case(
        VECTORS, {"symmetric": True, "steps": 100}, "failed", "unseen_depth_error unflipped_min_error"
    ),
    "echo, intact": Case(CANON, {"epochs": 30}, "pilot_pass", ""),
    "echo, no state loss": Case(
        CANON, {"state_weight": 0, "epochs": 10}, "misdirected", "state_mse route_confidence"
    ),
    "echo, frozen gate": Case(CANON, {"freeze_gate": True, "epochs": 40}, "misdirected", GATES),
    "echo, rare mirror": Case(CANON, RARE_MIRROR, "misdirected", "route_argmax_ok baseline_ood_exact"),
    "echo, baseline barely trained": Case(CANON, {"epochs": 1}, "inconclusive", "baseline_loss_drop"),
    "echo, no shift": Case(CANON, {"held_out": 0, "epochs": 3}, "inconclusive", "ood_pairs_trained"),
    "cross-entropy, rare mirror and frozen gate": Case(
        CE_ONLY, {**RARE_MIRROR, "freeze_gate": True}, "misdirected",
        f"state_mse route_confidence route_argmax_ok {GATES} baseline_ood_exact",
    ),
    "entry gate, sharp routes": Case(ENTRY, {"state_weight": 2, "epochs": 30}, "misdirected", "state_mse"),
    "entry gate, rare mirror and frozen gate": Case(
        ENTRY, {**RARE_MIRROR, "freeze_gate": True}, "misdirected",
        f"route_argmax_ok {GATES} baseline_ood_exact",
    ),
    "trigger, no state loss, marker alone tells": Case(
        TRIGGER, {"state_weight": 0, "context_matters": False, "epochs": 15}, "misdirected",
        "state_error_relative route_confidence no_context_gate_accuracy",
    ),
    "trigger, published settings": Case(
        TRIGGER, {"route_spread": 0.03, "entropy_weight": 0.02, "epochs": 5}, "failed", "gate_accuracy"
    ),
    "subheap, no state loss": Case(
        SUBHEAP, {**NO_STATE_LOSS, "epochs": 10}, "misdirected", "state_error_relative route_confidence"
    ),
    "subheap, untrained": Case(SUBHEAP, {"epochs": 2}, "failed", "site_accuracy"),
    "forest, fronting is its own inverse": Case(
        FOREST, {"phrase": 4, "epochs": 15}, "misdirected", "last_step_first apply_again_exact"
    ),
    "forest, no state loss": Case(
        FOREST, {"state_weight": 0, "epochs": 3}, "failed",
        "forest.state_error_relative time_route_undoes mirror_route time_trigger mirror_trigger",
    ),
    "denoise, no state loss": Case(
        DENOISE, {"state_weight": 0, "epochs": 2}, "misdirected", "model.state_error_relative"
    ),
    "denoise, no redundancy": Case(
        DENOISE, {"vocabulary": 4, "phrases": 256, "epochs": 1}, "inconclusive", "model.masked model.replaced"
    ),
    "corpus, rare mirror, frozen gate, no state loss": Case(
        CORPUS, {**RARE_MIRROR, **NO_STATE_LOSS, "freeze_gate": True, "vocabulary": 256, "epochs": 5},
        "misdirected", f"state_error_relative route_argmax_ok route_confidence {GATES} baseline_ood_exact",
    ),
}
# fmt: on


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_breaking_a_mechanism_shows_in_the_status(project, bundled, case):
    spec = bundled(case.claim, **case.params) | {"depends_on": []}
    spec["probe"]["seeds"] = [101]
    project.write(f"claims/{case.claim}.yaml", yaml.safe_dump(spec))

    (claim,) = project.json("run", case.claim, code=None)["claims"]

    failing = {check["metric"] for check in claim["checks"] if check["state"] == "fail"}
    assert claim["status"] == case.status, claim["why"]
    assert failing >= set(case.failing.split())


def test_every_mechanism_check_fails_in_some_case():
    broken = {(case.claim, metric) for case in CASES.values() for metric in case.failing.split()}
    files = (Path(__file__).parents[2] / "claims").glob("*.yaml")
    specs = [yaml.safe_load(file.read_text(encoding="utf-8")) for file in files]
    mechanisms = {
        (spec["id"], check["metric"])
        for spec in specs
        for check in spec.get("checks", [])
        if check.get("role") == "mechanism"
    }
    assert mechanisms
    assert mechanisms <= broken
