"""Random weeks of a paper with arms, a shared claim and a step, held against a model that shares no code."""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tests.harness import ACC
from tests.planning.study import BEATS, TRAIN, Study

# The checkpoint holds the score, so an evaluation gives that of its step's first trial.
luck = st.fixed_dictionaries(
    {"ours": st.sampled_from([0.95, 0.85]), "A": st.just(0.8), "B": st.sampled_from([0.8, 0.99])}
)


class Paper(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.study = Study(Path(self.folder) / "lab")
        self.trained, self.evaluated = {}, set()  # the score by (code, method); (code, its own code, method)
        self.recorded = set()  # baselines that a run recorded
        self.edit((0, 0))
        self.compare_with("A")
        self.study.shares("GOOD", [ACC | {"where": {"method": "ours"}}], owner="BEATS")

    def teardown(self):
        shutil.rmtree(self.folder)

    @rule(code=st.tuples(st.integers(0, 1), st.integers(0, 1)))
    def edit(self, code):
        self.code = code
        self.study.write("train.py", f"{TRAIN}EDIT = {code[0]}\n")
        self.study.write("evaluate.py", f"{TRAIN}EDIT = {code[1]}\n")

    @rule(baselines=st.sampled_from(["A", "AB"]))
    def compare_with(self, baselines):
        self.methods = ["ours", *baselines]
        matrix, needs = {"method": self.methods}, {"ckpt": {"from": "TRAIN", "file": "model.pt"}}
        self.study.trains("TRAIN", [], [1], matrix=matrix)
        check = BEATS | {"versus": {"method": list(baselines)}}
        self.study.trains(
            "BEATS", [check], [1], "evaluate.py", params={"task": "eval"}, matrix=matrix, needs=needs
        )

    def _set_luck(self, scores):
        self.study.luck({f"{method} 1": score for method, score in scores.items()})

    def _train(self, methods, scores):
        missing = [method for method in methods if (self.code[0], method) not in self.trained]
        self.trained |= {(self.code[0], method): scores[method] for method in missing}
        return [f"{method} 1" for method in missing]

    @initialize(scores=luck)
    def first_run(self, scores):
        self.run("BEATS", scores)

    @rule(claim=st.sampled_from(["BEATS", "GOOD"]), scores=luck)
    def run(self, claim, scores):
        """Exactly what is missing runs."""
        self._set_luck(scores)
        self.study.ara("run", "--stale", claim, code=None)
        methods = [
            m
            for m in (self.methods if claim == "BEATS" else ["ours"])
            if (*self.code, m) not in self.evaluated
        ]
        wanted = self._train(methods, scores) + [f"eval {method} 1" for method in methods]
        assert sorted(self.study.trainings()) == sorted(wanted)
        self.evaluated |= {(*self.code, method) for method in methods}
        self.recorded |= set(self.methods[1:] if methods else ())

    @rule(scores=luck)
    def retrain(self, scores):
        self._set_luck(scores)
        self.study.ara("run", "TRAIN")
        self._train(self.methods, scores)
        assert self.study.trainings()

    def _score(self, code, method):
        return self.trained[code[0], method] if (*code, method) in self.evaluated else None

    def _loses(self, code, baseline):
        ours, theirs = self._score(code, "ours"), self._score(code, baseline)
        return bool(ours and theirs and ours <= theirs)

    @invariant()
    def stands_exactly_when_the_model_does(self):
        claims = {claim["id"]: claim for claim in self.study.json("gate", code=None)["claims"]}
        codes = {each[:2] for each in self.evaluated}
        dropped = self.recorded - set(self.methods)
        loosened = any(self._loses(code, baseline) for code in codes for baseline in dropped)
        is_whole = all(self._score(self.code, method) for method in self.methods)
        wins = is_whole and not any(self._loses(self.code, baseline) for baseline in self.methods[1:])
        assert ("loosened" in claims["BEATS"]["flags"], claims["BEATS"]["ok"]) == (
            loosened,
            wins and not loosened,
        )
        ours = self._score(self.code, "ours")
        assert (claims["GOOD"]["ok"], claims["GOOD"]["flags"]) == (ours == 0.95, [] if ours else ["stale"])


TestPaper = Paper.TestCase
TestPaper.settings = settings(
    max_examples=40 if os.environ.get("ARA_STRESS") else 3,
    stateful_step_count=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
