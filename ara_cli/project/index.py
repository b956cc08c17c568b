"""One look at a project: its claims, and how each stands. It writes no evidence.

This is the cache's one entry point. `specs` and `survey` are imported only on a miss, so a cached
`ara status` never pays for them; behind them, imports are ordinary.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from ara_cli.ledger import layout
from ara_cli.model.graph import reachable, reverse
from ara_cli.project import cache
from ara_cli.project.cores import in_shares
from ara_cli.project.entry import CLAIMS, Entry, require_root, spec_files
from ara_cli.project.names import Names
from ara_cli.views.relations import relate
from ara_cli.views.view import Detail, Problem, Summary
from ara_cli.watch import Watch

if TYPE_CHECKING:
    from ara_cli.judge.judgement import Judgement
    from ara_cli.model.criteria import Criteria
    from ara_cli.model.evidence import Evidence
    from ara_cli.project.specs import Specs
    from ara_cli.project.survey import Survey
    from ara_cli.sources.measure import Scanner
    from ara_cli.spec.load import Spec
    from ara_cli.spec.probe import Probe

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_CLAIMS_FOR_A_CORE = 75


def _over_claims(claims: Sequence[Item], work: Callable[[Sequence[Item]], Answer]) -> list[Answer]:
    """The first goes alone: what all need, such as a schema or a dataset's hash, is then made once."""
    return [work(claims[:1]), *in_shares(claims[1:], work, _CLAIMS_FOR_A_CORE)]


class Project(Names):
    """It notices no later change: after writing anything, make a new one."""

    def __init__(self, root: str, cached: bool = True) -> None:
        self.root = root
        self.watch = Watch(for_a_cache=cached)
        self._stamp = cache.installation(root) if cached else None
        files = [path[len(root) + 1 :] for path in spec_files(f"{root}/{CLAIMS}")]
        store = self._store("specs")
        if missed := [file for file in files if not store.has(file, None, self.watch)]:
            self._load_anew(store, missed)
        loaded: list[Any] = [store.value(file) for file in files]
        store.save(keep=set(files).__contains__)
        entries = [each for each in loaded if "id" in each]
        super().__init__(root, entries, [each for each in loaded if "id" not in each])
        if users := [entry for entry in self.entries if self.uses[entry["id"]]]:
            self.add_problems(self._misfits(users))

    def _store(self, name: str) -> cache.Store:
        return cache.Store(self.root, name, self._stamp)

    @cached_property
    def _specs(self) -> "Specs":
        from ara_cli.project.specs import Specs

        return Specs(self.root, self.watch)

    @cached_property
    def survey(self) -> "Survey":
        from ara_cli.project.survey import Survey

        return Survey(self, self._specs, dict(self._hashes.entries))

    def _load_anew(self, store: cache.Store, files: Sequence[str]) -> None:
        specs = self._specs
        for file in files:  # here, and before a fork reads it, or the cache could miss an edit in between
            self.watch.will_read(f"{self.root}/{file}")

        def load_share(share: Sequence[str]) -> tuple[dict[str, list[Any]], "dict[str, Spec]"]:
            found = {}
            for file in share:
                found[file] = store.worked_out(None, self.watch, partial(specs.entry_or_problem, file))
            return found, specs.loaded

        for found, loaded in _over_claims(files, load_share):
            store.put(found)
            specs.loaded.update(loaded)

    def _misfit(self, entry: Entry) -> Problem | None:
        return self._specs.misfit(entry, self)

    def _misfits(self, users: Sequence[Entry]) -> list[Problem]:
        store = self._store("links")
        found = []
        for entry in users:
            files = [each["file"] for each in self.with_probes_used(entry)]
            found.append(store.recall(entry["file"], files, self.watch, partial(self._misfit, entry)))
        store.save(keep={entry["file"] for entry in users}.__contains__)
        return list(filter(None, found))

    def spec(self, entry: Entry) -> "Spec":
        return self._specs.load(entry["file"])

    def probe(self, entry: Entry) -> "Probe | None":
        return self._specs.probe(entry, self)

    def criteria(self, entry: Entry) -> "Criteria":
        return self._specs.criteria(entry, self)

    def evidence(self, entry: Entry) -> "Evidence":
        return self.survey.evidence(entry)

    def judge(self, entry: Entry) -> "Judgement":
        return self.survey.judge(entry)

    @property
    def scanner(self) -> "Scanner":
        return self.survey.scanner

    @cached_property
    def _hashes(self) -> cache.Store:
        return self._store("hashes")

    def save_hashes(self) -> None:
        if "survey" in self.__dict__ and self.scanner.hasher.memo != self._hashes.entries:
            self._hashes.entries, self._hashes.changed = dict(self.scanner.hasher.memo), True
            self._hashes.save()

    def _places(self, entry: Entry) -> list[list[str]]:
        return [[each["file"], *self.folders(each)] for each in self.with_probes_used(entry)]

    def _judge_anew(self, store: cache.Store, entries: Sequence[Entry]) -> None:
        survey, hashes = self.survey, self.scanner.hasher.memo

        def judge_share(share: Sequence[Entry]) -> tuple[dict[str, list[Any]], dict[str, list[str]]]:
            found = {}
            for entry in share:
                found[entry["file"]] = store.worked_out(
                    self._places(entry), self.watch, partial(survey.summary, entry)
                )
            return found, hashes

        for found, more_hashes in _over_claims(entries, judge_share):
            store.put(found)
            hashes.update(more_hashes)

    def _cached_summaries(self, entries: Sequence[Entry]) -> dict[str, Summary]:
        store = self._store("status")
        store.ask_ahead([entry["file"] for entry in entries], self.watch)
        if missed := [
            entry for entry in entries if not store.has(entry["file"], self._places(entry), self.watch)
        ]:
            self._judge_anew(store, missed)
        store.save(keep={entry["file"] for entry in self.entries}.__contains__)
        return {entry["id"]: store.value(entry["file"]) for entry in entries}

    def _add_work_in_progress(self, claims: dict[str, Summary]) -> None:
        from ara_cli.runner.pending import in_progress

        for name, text in in_progress(self.root).items():
            entry = self.usable(name)
            for member in self.family(entry) if entry else ():
                if member["id"] in claims:
                    claims[member["id"]]["in_progress"] = text

    def _relate(self, claims: dict[str, Summary]) -> None:
        """Adds what depends on other claims, and on work in progress."""
        needed = (self.usable(name) for name in reachable(self.depends_on, claims) if name not in claims)
        others = list(filter(None, needed))
        relate(claims | (self._cached_summaries(others) if others else {}), self.depends_on)
        if layout.batch_folders(self.root):
            self._add_work_in_progress(claims)
        self.save_hashes()

    def summaries(self, entries: Sequence[Entry]) -> list[Summary]:
        claims = self._cached_summaries(entries)
        self._relate(claims)
        return list(claims.values())

    def details(self, entries: Sequence[Entry], judged: "Iterable[Judgement] | None" = None) -> list[Detail]:
        judgements = [None] * len(entries) if judged is None else judged
        claims = [self.survey.detail(*pair) for pair in zip(entries, judgements, strict=True)]
        self._relate({claim["id"]: claim for claim in claims})
        dependents = reverse(self.depends_on)
        for claim in claims:
            claim["dependents"] = dependents.get(claim["id"], [])
        return claims


def open_project(start: str, cached: bool = True) -> Project:
    return Project(require_root(start), cached)
