"""Random working weeks through the real CLI and real git, held against a small model that shares no code."""

import itertools
import os
import shutil
import tempfile
from collections import namedtuple
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.harness import ACC, PROBE, VARIES, Project

SEEDS = {1, 2}
scores = st.sampled_from([0.95, 0.95, 0.75, 0.55])
seed_sets = st.sampled_from([(1, 2), (1, 2), (1,), (2,)])

# code is (script, module, config), or "adopted"; score is None after a crash; bound is that day's.
Result = namedtuple("Result", "time code seed score bound")
Recheck = namedtuple("Recheck", "time code seed score old")
Act = namedtuple("Act", "time kind value")


def with_carried(events):
    """A recheck that repeats every result of its seed carries the other seed's results over."""
    results, carried = [event for event in events if isinstance(event, Result)], []
    for recheck in sorted(event for event in events if isinstance(event, Recheck)):
        old = [r for r in results + carried if r.code == recheck.old]
        if {r.score for r in old if r.seed == recheck.seed and r.score} == {recheck.score}:
            copies = [r for r in old if r.seed != recheck.seed]
            carried += [r._replace(code=recheck.code, time=recheck.time) for r in copies]
    return results, carried


def expected(events, code, bound):
    """The model: whether it passes, its flags, whether it is downgraded, and the code that it stands on."""
    results, carried = with_carried(events)
    acts = {
        kind: [e for e in events if isinstance(e, Act) and e.kind == kind]
        for kind in ("amend", "freeze", "down", "up")
    }
    amended = max(acts["amend"], default=Act(-1, "", 0))
    recorded = [r.bound for r in results if r.time > amended.time] + [amended.value]
    missed = [b for b in recorded if any(r.score and r.score < b for r in results)]
    in_force = max([bound, *missed])

    own, results = results, results + carried

    def complete(version):
        return {r.seed for r in results if r.code == version and r.score} >= SEEDS

    def fails(version):
        return any(r.score and r.score < in_force for r in results if r.code == version)

    latest_first = [code, *(r.code for r in sorted(results, key=lambda r: (r.code == "adopted", -r.time)))]
    standing = next((version for version in latest_first if complete(version) or fails(version)), None)
    flags = {"loosened"} if in_force > bound else set()
    if any(r.time < amended.time for r in results):
        flags.add("post_hoc")
    if {r.seed for r in carried if r.code == standing} - {r.seed for r in own if r.code == standing}:
        flags.add("carried")
    first = min(r.time for r in own if r.code != "adopted" and r.score)
    if standing != "adopted" and any(
        r.code == "adopted" and r.time > first and r.score < in_force for r in own
    ):
        flags.add("contested")
    if standing == "adopted":
        flags.add("adopted")
    elif standing not in (None, code):
        flags.add("frozen" if any(act.value == (standing, code[::2]) for act in acts["freeze"]) else "stale")
    downgraded = any(all(act.time not in up.value for up in acts["up"]) for act in acts["down"])
    return standing is not None and not fails(standing), flags, downgraded, standing


class Week(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp()
        self.lab = Project(Path(self.folder) / "lab")
        self.clock = itertools.count()
        self.events, self.theirs, self.seen = [], [], {}
        self.lab.write(".gitignore", ".cache/\nadopted/\n")
        self.edit((0, 0, 0))
        self.move_bound(0.9)
        self.lab.commit()
        self.colleague = self.lab.clone()
        self.their_code, self.their_bound = self.code, self.bound

    def teardown(self):
        shutil.rmtree(self.folder)

    def _run(self, project, events, code, bound, seeds, score):
        project.scores(score or "crash")
        project.ara("run", "C", "--seeds", ",".join(map(str, seeds)), code=None)
        now = next(self.clock)
        events += [Result(now, code, seed, score, bound) for seed in seeds]

    def _act(self, kind, value=None):
        self.events.append(Act(next(self.clock), kind, value))

    @initialize(score=scores)
    def first_run(self, score):
        self.run((1, 2), score)

    @rule(seeds=seed_sets, score=scores)
    def run(self, seeds, score):
        self._run(self.lab, self.events, self.code, self.bound, seeds, score)

    @rule(seeds=seed_sets)
    def crash(self, seeds):
        self.run(seeds, None)

    @rule(code=st.tuples(st.integers(0, 1), st.integers(0, 1), st.integers(0, 1)))
    def edit(self, code):
        self.code = code
        self.lab.write("probe.py", f"import helper\nEDIT = {code[0]}\nopen('con' + 'fig.yaml')\n{PROBE}")
        self.lab.write("helper.py", f"EDIT = {code[1]}\n")
        self.lab.write("config.yaml", f"edit: {code[2]}\n")

    @rule(name=st.sampled_from(["probe.py", "helper.py", "config.yaml"]))
    def edit_cosmetically(self, name):
        self.lab.edit(name, f"\n# {next(self.clock)}\n")

    @precondition(lambda self: expected(self.events, self.code, self.bound)[3] not in (None, self.code))
    @rule(score=st.sampled_from([0.95, 0.95, 0.95, 0.75]))
    def recheck(self, score):
        old = expected(self.events, self.code, self.bound)[3]
        self.lab.scores(score)
        for run in self.lab.json("recheck", "C", code=None).get("runs", ()):  # it may refuse
            assert not any(isinstance(e, Recheck) and e.code == self.code for e in self.events)
            now, seed = next(self.clock), run["seeds"][0]["seed"]
            self.events += [
                Result(now, self.code, seed, score, self.bound),
                Recheck(now, self.code, seed, score, old),
            ]

    @rule(bound=st.sampled_from([0.5, 0.7, 0.9]))
    def move_bound(self, bound):
        self.bound = bound
        self.lab.claim(checks=[{**ACC, "min": bound}, VARIES])

    @rule()
    def amend(self):
        self.lab.ara("amend", "C", "--reason", "r")
        self._act("amend", self.bound)

    @precondition(lambda self: expected(self.events, self.code, self.bound)[3] not in (None, "adopted"))
    @rule()
    def freeze(self):
        self.lab.ara("freeze", "C", "--reason", "r")
        self._act("freeze", (expected(self.events, self.code, self.bound)[3], self.code[::2]))

    @rule(score=scores)
    def adopt(self, score):
        now = next(self.clock)
        self.lab.ara(
            "adopt", "C", self.lab.write(f"adopted/{now}.json", {"acc": score, "noise": now}), code=None
        )
        number = 1 + sum(event[1] == "adopted" for event in self.events)
        self.events.append(Result(now, "adopted", number, score, self.bound))

    @rule()
    def downgrade(self):
        self._act("down")
        self.lab.ara("downgrade", "C", "--reason", self.events[-1].time)

    @rule()
    def reinstate(self):
        self.lab.ara("reinstate", "C", "--reason", "r")
        self._act("up", tuple(event.time for event in self.events if event[1] == "down"))

    @rule(seeds=seed_sets, score=scores)
    def colleague_runs(self, seeds, score):
        self._run(self.colleague, self.theirs, self.their_code, self.their_bound, seeds, score)

    @rule()
    def merge(self):
        self.lab.commit()
        self.colleague.commit()
        self.lab.git("pull", "-q", "--no-rebase", "--no-edit", self.colleague.root, "main")
        self.colleague.git("pull", "-q", "--ff-only")
        self.events, self.theirs = self.events + self.theirs, []
        self.their_code, self.their_bound = self.code, self.bound

    @invariant()
    def passes_exactly_when_the_model_does(self):
        passes, flags, downgraded, standing = expected(self.events, self.code, self.bound)
        (claim,) = self.lab.json("gate", code=None)["claims"]
        assert (claim["verdict"] == "pilot_pass", claim["status"] == "downgraded") == (passes, downgraded)
        undecided = set() if standing else {"stale", "frozen", "adopted"}
        assert set(claim["flags"]) - undecided == flags
        assert claim["ok"] == (downgraded or (passes and not flags & {"stale", "loosened", "contested"}))

    @invariant()
    def no_evidence_is_lost(self):
        now = {path: path.read_bytes() for path in self.lab.evidence("C/**/*") if path.is_file()}
        assert self.seen.items() <= now.items()
        assert sum(path.name == "record.json" for path in now) == sum(
            isinstance(e, Result) for e in self.events
        )
        self.seen = now


TestWeek = Week.TestCase
TestWeek.settings = settings(
    max_examples=60 if os.environ.get("ARA_STRESS") else 6,
    stateful_step_count=20,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
