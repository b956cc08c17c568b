"""Each mechanism check and control of the bundled claims fails when what it guards against is true.

The spec's own arms and bounds are used, on one seed and at a small size. So that too little training is never
the cause, a control has to fail by its baseline doing well, and a mechanism while the outcome holds, or
beside an intact twin of the same size.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest
import torch
import yaml

from ara_cli.judge.checks import judged, read
from ara_cli.model.arm import canonical, is_selected
from ara_cli.probes import echo_cue, echo_text, echo_trigger, echo_walk
from ara_cli.probes.treeheap.shift import draw_splits
from ara_cli.readers.stored import in_memory
from tests.harness import REPO
from tests.probes import languages

MIRROR, LAW, RESTARTS = "S1-KERNEL-MIRROR-C01", "S1-KERNEL-MIRROR-LAW-C01", "S1-KERNEL-MIRROR-C03"
CANON, CE_ONLY, ENTRY = "S1-ECHO-CANON-C01", "S1-ECHO-CE-ONLY-C01", "S1-ECHO-GATE-C01"
LOSS, DENOISE, FOREST = "S1-ECHO-LOSS-C01", "S1-ECHO-DENOISE-C01", "S1-FOREST-C02"
TRIGGER, CUE = "S1-ECHO-TRIGGER-C01", "S1-ECHO-TRIGGER-C02"
TEXT, WALK, REORDER = "S1-ECHO-CORPUS-C02", "S1-ECHO-SUBHEAP-C02", "S1-ECHO-NL-TRIGGER-C01"
FOLD, TRANSFORMER = "S2-FOLD-TRANSLATE-C01", "S2-VS-TRANSFORMER-C01"

OOD, STATE, SHARP, POINT = "OOD exact", "state is canonical", "routes are sharp", "routes point right"
GATES, RIGHT_GATE = ["identity gate", "mirror gate"], "gate is right"
NO_CONTEXT, NO_MARKER, FLAT = "chance without context", "chance without marker", "flat network fails"
LEARNS_ORDER = ["learns when", "learns where"]
MENDS_ORDER = "its swaps mend the order"
WASHED_OUT = "the semantic loss washes out the mirror"

NO_STATE_LOSS = {"state_weight": 0, "entropy_weight": 0}
SMALL_TEXT = {"corpus": languages.walks, "vocabulary": 64, "rows": 2048, "epochs": 6, "rate": 0.1}
SMALL_REORDER = {"vocabulary": 64, "epochs": 5}
SMALL_FOLD = {"vocabulary": 64, "epochs": 2}


@dataclass
class Case:
    claim: str
    params: dict  # beneath the matrix, so an arm's own settings stay
    fails: list[str] = field(default_factory=list)  # names of checks
    holds: list[str] = field(default_factory=list)
    # A comparison that cannot pass over seeds, since on this one its two sides are within this margin.
    ties: dict[str, float] = field(default_factory=dict)
    arms: dict[str, list[str]] = field(default_factory=dict)  # only these
    patch: Callable | None = None


def sorted_words(monkeypatch):
    """The words then give the direction away."""
    for probe in (echo_trigger, echo_cue):
        monkeypatch.setattr(probe, "draw_splits", lambda held_out: [t.sort().values for t in draw_splits(0)])


def unrelated_context(monkeypatch):
    cued_rows = echo_trigger.cued_rows
    monkeypatch.setattr(echo_trigger, "cued_rows", lambda *args, **_: cued_rows(*args, context=False))


def full_rows(monkeypatch):
    monkeypatch.setattr(echo_text, "TRAINED_LENGTHS", [16])
    monkeypatch.setattr(echo_text, "HELD_OUT_LENGTHS", [16])


def one_step(monkeypatch):
    """There are then only 64 walks, which can be learned by heart."""
    monkeypatch.setattr(echo_walk, "STEPS", torch.tensor([7]))


def no_walk(monkeypatch):
    monkeypatch.setattr(echo_walk, "draw_walks", lambda count: torch.randint(64, (count, 16)))


# fmt: off
CASES = {
    "symmetric kernel": Case(MIRROR, {"theta": [1, 1, 1]}, ["unflipped kernel errs"], ["law on test heaps"]),
    "unflipped kernel": Case(MIRROR, {"flip_kernel": False}, ["law on test heaps", "law on OOD heaps"]),
    "unmirrored data": Case(
        MIRROR, {"mirror_data": False},
        ["learned theta", "theta error", "left learns right", "right learns left"], ["learned OOD MSE"],
    ),
    "law, symmetric kernels": Case(LAW, {"symmetric": True}, ["unswapped slots err everywhere"]),
    "stack, unmirrored data": Case(
        RESTARTS, {"mirror_data": False, "layers": 1, "teacher_layers": 1, "steps": 400, "starts": 1},
        ["slots are the swapped ones"], ["unseen depth"],
    ),
    "stack, symmetric teacher": Case(RESTARTS, {"symmetric": True, "steps": 400}, ["tied slots fail"]),
    "stack, teacher of one layer": Case(RESTARTS, {"teacher_layers": 1, "steps": 200}, ["one layer fails"]),

    "echo, intact": Case(CANON, {"epochs": 30}, holds=[OOD, STATE, SHARP, POINT, *GATES]),
    "echo, neither term": Case(CANON, {**NO_STATE_LOSS, "epochs": 30}, [STATE, SHARP], [OOD]),
    "echo, frozen gate": Case(CANON, {"router": "frozen", "epochs": 30}, GATES, [OOD]),
    "echo, nothing is mirrored": Case(CANON, {"mirror_share": 0, "epochs": 5}, [POINT], [OOD]),
    "echo, the tokens give the flag away": Case(
        CANON, {"telltale": True, "epochs": 20}, ["chance without the flag"]
    ),
    "echo, no shift": Case(CANON, {"held_out": 0, "epochs": 1}, ["OOD pairs unseen"]),
    "entry gate, sharp routes": Case(ENTRY, {"state_weight": 2, "epochs": 30}, [STATE], [OOD, POINT, *GATES]),
    "entry gate, frozen, with rare mirrors": Case(
        ENTRY, {"router": "frozen", "mirror_share": 0.002, "epochs": 10},
        [POINT, *GATES, "chance without the flag"], [OOD],
    ),
    "loss, a higher rate is enough": Case(LOSS, {"epochs": 20}, ["a higher rate alone fails"]),

    "cue, the marker alone tells": Case(
        CUE, {"context_matters": False, "epochs": 10}, [NO_CONTEXT], [OOD, RIGHT_GATE]
    ),
    "cue, no context": Case(CUE, {"context": False, "epochs": 10}, [RIGHT_GATE]),
    "cue, no state loss": Case(
        CUE, {**NO_STATE_LOSS, "context_matters": False, "epochs": 15}, [STATE, SHARP], [OOD]
    ),
    "cue, the words tell": Case(CUE, {"epochs": 10}, [NO_MARKER], patch=sorted_words),
    "cue, no shift": Case(CUE, {"held_out": 0, "context_matters": False, "epochs": 10}, [FLAT]),
    "trigger, no state loss, and the words tell": Case(
        TRIGGER, {"state_weight": 0, "context_matters": False, "epochs": 10},
        [STATE, SHARP, NO_CONTEXT, NO_MARKER], [RIGHT_GATE], patch=sorted_words,
    ),
    "trigger, no context": Case(TRIGGER, {"epochs": 10}, [RIGHT_GATE], patch=unrelated_context),

    "walk, intact": Case(
        WALK, {"epochs": 6}, holds=["held-out sites exact", "the right nodes swap", STATE, SHARP]
    ),
    "walk, random rows": Case(WALK, {"epochs": 6}, ["the right nodes swap", STATE, SHARP], patch=no_walk),
    "walk, ranked rows": Case(
        WALK, {"ranked": True, "epochs": 6}, ["soft sort fails", "comparing means fails"]
    ),
    "walk, few enough to learn by heart": Case(WALK, {"epochs": 4}, [FLAT], patch=one_step),

    "text, intact": Case(TEXT, SMALL_TEXT, holds=["held-out lengths", STATE, SHARP, RIGHT_GATE]),
    "text, with no direction": Case(
        TEXT, SMALL_TEXT | {"corpus": languages.directionless}, [STATE, SHARP, RIGHT_GATE]
    ),
    "text, whose ends tell": Case(
        TEXT, SMALL_TEXT | {"corpus": languages.rising}, ["the two end tokens fail"]
    ),
    "text, with no padding": Case(TEXT, SMALL_TEXT, ["fixed routes fail"], patch=full_rows),
    "text, never reversed": Case(TEXT, SMALL_TEXT | {"reversed_share": 0}, ["random tokens fail", FLAT]),

    "denoise, no state loss": Case(
        DENOISE, {"state_weight": 0, "epochs": 1}, ["state near best"], ["all leaves near best"]
    ),
    "denoise, no redundancy": Case(
        DENOISE, {"vocabulary": 4, "phrases": 256, "epochs": 1},
        ["context restores masked", "context restores replaced"], ["all leaves near best"],
    ),

    "forest, a lower weight is enough": Case(
        FOREST, {"steps": 120}, ["sooner than a lower weight"], ["sooner, with labels", WASHED_OUT],
        arms={"labels": ["true"]},
    ),
    "forest, nothing competes": Case(
        FOREST, {"steps": 120, "semantic_weight": 0}, [WASHED_OUT], arms={"labels": ["true"]}
    ),

    "reorder, one word triggers": Case(
        REORDER, SMALL_REORDER | {"corpus": languages.triggered}, arms={"rate": ["0.03"]},
        holds=[*LEARNS_ORDER, MENDS_ORDER, "beats shuffled words"], ties={"beats n-grams": 0.01},
    ),
    "reorder, a swap is never the likelier order": Case(
        REORDER, SMALL_REORDER | {"corpus": languages.seldom_triggered}, arms={"rate": ["0.03"]},
        holds=LEARNS_ORDER, ties={MENDS_ORDER: 0.0001},
    ),
    "reorder, the bag of words tells": Case(
        REORDER, SMALL_REORDER | {"corpus": languages.two_styles}, arms={"rate": ["0.03"]},
        holds=LEARNS_ORDER, ties={"beats shuffled words": 0.01},
    ),

    "fold, nothing to reorder": Case(
        FOLD, SMALL_FOLD | {"corpus": languages.fixed_order}, arms={"rate": ["0.01"]},
        holds=["beats a shuffled source", "beats retrieval"],
        ties={"order suffers without swaps": 0.005, "beats frozen gates": 0.02},
    ),
    "transformer, a bag gives the order": Case(
        TRANSFORMER, SMALL_FOLD | {"corpus": languages.fixed_order}, arms={"rate": ["0.01"]},
        holds=["equal size"], ties={"Transformer beats a bag": 0.02},
    ),
    "fold, the source says nothing": Case(
        FOLD, SMALL_FOLD | {"corpus": languages.unrelated}, arms={"rate": ["0.01"]},
        ties={"beats a shuffled source": 0.02},
    ),
    "fold, stock phrases": Case(
        FOLD, SMALL_FOLD | {"corpus": languages.stock_phrases}, arms={"rate": ["0.01"]},
        holds=["beats a shuffled source"], ties={"beats retrieval": 3},
    ),
}
# fmt: on
RESULTS = {}  # cases share some of their trials


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_check_fails_for_the_reason_that_it_guards_against(bundled, call, monkeypatch, case):
    if case.patch:
        case.patch(monkeypatch)
    claim, probe = bundled[case.claim]
    checks = {check.name: check for check in claim.criteria(probe).checks}
    arms = [arm.on(probe.params | case.params) for arm in probe.arms if is_selected(arm.label, case.arms)]

    def value(check, arm):
        trial = probe.function, case.patch, repr(arm.params)
        if trial not in RESULTS:
            RESULTS[trial] = in_memory(json.loads(json.dumps(call(case.claim, **arm.params))))
        reading = read(check, RESULTS[trial])
        assert reading.is_valid, reading.problem
        return reading.value

    def measured(check):
        arm = next(arm for arm in arms if is_selected(arm.label, check.where))
        if not check.versus:
            return value(check, arm)
        label = arm.label | {axis: names[0] for axis, names in check.versus.items()}
        ours, theirs = value(check, arm), value(check, next(other for other in arms if other.label == label))
        return ours / theirs if check.ratio else ours - theirs

    values = {name: measured(checks[name]) for name in (*case.fails, *case.holds, *case.ties)}

    states = {name: judged(checks[name], values[name]).state for name in (*case.fails, *case.holds)}
    assert states == dict.fromkeys(case.fails, "fail") | dict.fromkeys(case.holds, "pass"), values
    for name, margin in case.ties.items():
        assert abs(values[name]) <= margin, values


def test_the_withdrawn_echo_is_misdirected_and_can_be_downgraded(project):
    spec = yaml.safe_load((REPO / f"claims/{ENTRY}.yaml").read_text(encoding="utf-8")) | {"depends_on": []}
    spec["probe"]["params"]["epochs"] = 8
    spec["probe"]["seeds"] = [101]
    project.write(f"claims/{ENTRY}.yaml", yaml.safe_dump(spec))

    (claim,) = project.json("run", "s1_echo_entry_gate")["claims"]

    assert claim["status"] == "misdirected"
    assert [check["name"] for check in claim["checks"] if check["state"] == "fail"] == [STATE]
    assert STATE in project.ara("downgrade", "s1_echo_entry_gate").text
    assert project.standing(ENTRY) == "downgraded"


def test_every_mechanism_check_and_control_fails_in_some_case(bundled):
    def guard(claim, name):
        """Claims on one probe share a guard where they put the same bound on the same metric."""
        spec, probe = bundled[claim]
        (check,) = (check for check in spec.criteria(probe).checks if check.name == name)
        return probe.function, check.measure, canonical(check.versus), check.low, check.high

    broken = {guard(case.claim, name) for case in CASES.values() for name in (*case.fails, *case.ties)}
    guards = [
        (claim.id, check.name)
        for claim, _ in bundled.values()
        for check in claim.checks
        if check.role in ("mechanism", "control") and "superseded" not in claim.tags
    ]
    assert guards
    assert [names for names in guards if guard(*names) not in broken] == []
