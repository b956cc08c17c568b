"""A claim's history in memory, so that the rules can be tested with no files and no processes."""

import itertools
from dataclasses import replace

from ara_cli.judge.judgement import Case, judge
from ara_cli.model.evidence import Evidence, Run
from ara_cli.model.records import ArmRun, RunStart, TrialRecord
from ara_cli.model.trial import Outcome, Trial
from ara_cli.model.version import Call, Source, Version
from ara_cli.readers.stored import in_memory
from ara_cli.spec.claim import Claim

ACC = {"metric": "acc", "min": 0.9}
CRASH = None


def criteria_of(checks=(ACC,), seeds=(1, 2), min_pass_rate=1, stop_early=False, **probe):
    probe = {"function": "train:main", "seeds": list(seeds), **probe}
    fields = {"checks": list(checks), "min_pass_rate": min_pass_rate, "stop_early": stop_early}
    claim = Claim.model_validate({"id": "C", "statement": "s", "probe": probe, **fields})
    return claim.criteria(claim.probe)


class History:
    def __init__(self, **spec):
        self.evidence = Evidence()
        self.clock = itertools.count(1000)
        self.files = {"train.py": "first"}
        self.statement = "It works."
        self.state(**spec)

    def state(self, **spec):
        """Edits the spec: what is not given stays."""
        self.spec = getattr(self, "spec", {}) | spec
        self.criteria = criteria_of(**self.spec)

    def edit(self, text="edited", file="train.py"):
        self.files[file] = text

    def version(self, arm):
        """A file named after one of an arm's values is used by that arm alone."""
        used = ["train.py", *(name for name in arm.label.values() if name in self.files)]
        return Version(Call(params=arm.params), [Source(path, self.files[path], "entry") for path in used])

    def run(self, scores, purpose="run", carries_from=None, **where):
        """`scores` is {seed: score}, or a function of the arm's params that gives that."""
        arms = [arm for arm in self.criteria.arms.all if where.items() <= arm.label.items()]
        by_arm = [scores(**arm.params) if callable(scores) else scores for arm in arms]
        asked = [
            ArmRun(
                arm=arm,
                seeds=list(its),
                version=None if purpose == "adopt" else self.version(arm),
                carries_from=carries_from and self.earlier(carries_from, arm),
            )
            for arm, its in zip(arms, by_arm, strict=True)
        ]
        at = str(next(self.clock))
        start = RunStart(
            id=at, at=at, purpose=purpose, statement=self.statement, criteria=self.criteria, arms=asked
        )
        trials = [
            self._trial(start, index, *pair) for index, its in enumerate(by_arm) for pair in its.items()
        ]
        self.evidence.runs.append(Run(start, trials, None))
        return at

    def earlier(self, text, arm):
        return Version(Call(params=arm.params), [Source("train.py", text, "entry")])

    def _trial(self, start, index, seed, score):
        state = "no_result" if score is CRASH else "finished"
        record = TrialRecord(arm=index, seed=seed, state=state, identity=f"{seed} {score}")
        outcome = Outcome(seed, None, "crash")
        if score is not CRASH:
            outcome = Outcome(seed, in_memory(score if isinstance(score, dict) else {"acc": score}))
        asked = start.arms[index]
        return Trial(
            start, record, asked.arm, seed, asked.version, f"{start.id}/{index}/{seed}", lambda _: [outcome]
        )

    def decide(self, decision):
        at = str(next(self.clock))
        self.evidence.decisions.append(replace(decision, id=at, at=at))

    def today(self, criteria):
        arms = {asked.arm for run in self.evidence.runs for asked in run.start.arms} | set(criteria.arms.all)
        return {arm: self.version(criteria.arms.match(arm) or arm.on(criteria.params)) for arm in arms}

    def judge(self):
        return judge(Case(self.criteria, self.statement, self.evidence, self.today(self.criteria)))

    def standing(self):
        judgement = self.judge()
        return " ".join([judgement.status, *judgement.flags])

    def standing_of_sharer(self, checks, own):
        criteria = criteria_of(**self.spec | {"checks": checks})
        judgement = judge(Case(criteria, "s", own, self.today(criteria), shared=self.evidence))
        return " ".join([judgement.status, *judgement.flags])
