"""One look at a project: its claims, their names, and how each stands.

Whatever is slow to import is imported on a cache miss, so a cached `ara status` never pays for it.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ara_cli.errors import AraError, did_you_mean
from ara_cli.hashing import Hasher
from ara_cli.ledger import layout
from ara_cli.project import cache, relations
from ara_cli.project.relations import Head
from ara_cli.views.view import Detail, Problem, Summary
from ara_cli.watch import Watch

if TYPE_CHECKING:
    from ara_cli.judge.judgement import Judgement
    from ara_cli.model.evidence import Evidence
    from ara_cli.sources.search import Scanner
    from ara_cli.spec.load import Spec

CLAIMS = "claims"
CONFIG = "ara.yaml"
SPEC_ENDINGS = (".yaml", ".yml")


def find_root(start: str) -> str | None:
    folder = os.path.realpath(start)
    while not (os.path.isdir(f"{folder}/{CLAIMS}") or os.path.isfile(f"{folder}/{CONFIG}")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def require_root(start: str) -> str:
    root = find_root(start)
    if root is None:
        raise AraError(
            f"no project here: neither this folder nor one above it has {CLAIMS}/ or {CONFIG}",
            "start one with  ara init   or name one with  ara -C DIR ...",
        )
    return root


def spec_files(folder: str) -> list[str]:
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "."]
        found += [
            f"{parent}/{name}" for name in names if name[0] != "." and name.lower().endswith(SPEC_ENDINGS)
        ]
    return sorted(found)


def as_error(problem: Problem) -> AraError:
    return AraError(problem["message"], *problem["hints"], file=problem["file"], line=problem["line"])


class Project:
    """It notices no later change: after writing anything, make a new one."""

    def __init__(self, root: str, cached: bool = True) -> None:
        self.root = root
        self.watch = Watch()
        self._stamp = cache.installation(root) if cached else None
        self._specs: dict[str, Spec] = {}
        files = [path[len(root) + 1 :] for path in spec_files(f"{root}/{CLAIMS}")]
        store = self._store("specs")
        loaded = [store.recall(file, None, self.watch, partial(self._head, file)) for file in files]
        store.save(keep=set(files).__contains__)
        heads: list[Head] = [entry["head"] for entry in loaded if "head" in entry]
        self._index, clashes = relations.index_names(heads)
        self.graph, bad_links = relations.resolve_dependencies(heads, self._index)
        self.problems: list[Problem] = [entry["problem"] for entry in loaded if "problem" in entry]
        self.problems += clashes + bad_links
        self._broken = {problem["file"]: problem for problem in reversed(self.problems)}
        self.heads = [head for head in heads if head["file"] not in self._broken]

    def _store(self, name: str) -> cache.Store:
        return cache.Store(self.root, name, self._stamp)

    def _load(self, file: str) -> "Spec":
        self.watch.will_read(f"{self.root}/{file}")
        if file not in self._specs:
            from ara_cli.spec.load import load_spec

            self._specs[file] = load_spec(f"{self.root}/{file}", file)
        return self._specs[file]

    def _head(self, file: str) -> dict[str, Any]:
        try:
            spec = self._load(file)
        except AraError as error:
            return {"problem": Problem(file=file, line=error.line, message=error.message, hints=error.hints)}
        claim = spec.claim
        lines = {key: spec.line(key) for key in ("id", "aliases", "depends_on")}
        head = Head(
            id=claim.id,
            aliases=claim.aliases,
            tags=claim.tags,
            depends_on=claim.depends_on,
            file=file,
            lines=lines,
        )
        return {"head": head}

    def spec(self, head: Head) -> "Spec":
        return self._load(head["file"])

    def knows(self, name: str) -> bool:
        return name.casefold() in self._index

    def find(self, name: str) -> Head:
        head = self._index.get(name.casefold())
        if head and head["file"] in self._broken:
            raise as_error(self._broken[head["file"]])
        if head:
            return head
        unread = [problem for problem in self.problems if name.casefold() in problem["file"].casefold()]
        if unread or self.problems:
            error = as_error((unread or self.problems)[0])
            error.hints += [] if unread else [f"no usable claim is named '{name}'; it may be this one"]
            raise error
        names = [name for head in self.heads for name in (head["id"], *head["aliases"])]
        raise AraError(f"no claim '{name}'", did_you_mean(name, names) or "list them with  ara status")

    def select(self, names: Sequence[str] = (), tags: Sequence[str] = ()) -> list[Head]:
        """The named claims, or else all; of those, the ones with any of the tags."""
        heads = list({head["id"]: head for head in map(self.find, names)}.values()) if names else self.heads
        known = {tag.casefold(): tag for head in self.heads for tag in head["tags"]} if tags else {}
        for tag in tags:
            if tag.casefold() not in known:
                raise AraError(f"no claim has the tag '{tag}'", did_you_mean(tag, known.values()))
        wanted = {tag.casefold() for tag in tags}
        return [head for head in heads if not tags or wanted & {tag.casefold() for tag in head["tags"]}]

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        return layout.claim_folders(self.root)

    def folders(self, head: Head) -> list[str]:
        names = dict.fromkeys(name.casefold() for name in (head["id"], *head["aliases"]))
        return [folder for name in names for folder in self._folders.get(name, ())]

    def orphans(self) -> list[str]:
        """Folders of evidence that no claim owns."""
        unowned = (
            folder for name, found in self._folders.items() if name not in self._index for folder in found
        )
        return [folder for folder in unowned if layout.holds_records(self.root, folder)]

    @cached_property
    def _hashes(self) -> cache.Store:
        return self._store("hashes")

    @cached_property
    def scanner(self) -> "Scanner":
        from ara_cli.sources.search import Scanner

        return Scanner(self.root, self.watch, Hasher(dict(self._hashes.entries)))

    def save_hashes(self) -> None:
        if "scanner" in self.__dict__ and self.scanner.hasher.memo != self._hashes.entries:
            self._hashes.entries, self._hashes.changed = dict(self.scanner.hasher.memo), True
            self._hashes.save()

    def evidence(self, head: Head) -> "Evidence":
        from ara_cli.ledger.read import read_evidence

        return read_evidence(self.root, [head["id"], *head["aliases"]], self.folders(head), self.watch)

    def judge(self, head: Head) -> "Judgement":
        from ara_cli.judge.judgement import judge
        from ara_cli.project.today import today

        claim, evidence = self.spec(head).claim, self.evidence(head)
        return judge(claim, evidence, today(claim, evidence, self.scanner))

    def _summary(self, head: Head) -> Summary:
        from ara_cli.views.describe import summarise

        return summarise(self.judge(head), self.spec(head))

    def _cached_summaries(self, heads: Iterable[Head]) -> dict[str, Summary]:
        store = self._store("status")
        found = {
            head["id"]: store.recall(
                head["file"], self.folders(head), self.watch, partial(self._summary, head)
            )
            for head in heads
        }
        store.save(keep={head["file"] for head in self.heads}.__contains__)
        return found

    def _relate(self, claims: dict[str, Summary]) -> None:
        """Adds what depends on other claims, and on work in progress."""
        needed = [self._index[name.casefold()] for name in relations.reachable(self.graph, claims)]
        others = [head for head in needed if head["id"] not in claims and head["file"] not in self._broken]
        relations.mark_undermined(claims | (self._cached_summaries(others) if others else {}), self.graph)
        if layout.batch_folders(self.root):
            from ara_cli.runner.pending import in_progress

            for name, text in in_progress(self.root).items():
                head = self._index.get(name.casefold())
                if head and head["id"] in claims:
                    claims[head["id"]]["in_progress"] = text
        self.save_hashes()

    def summaries(self, heads: Sequence[Head]) -> list[Summary]:
        claims = self._cached_summaries(heads)
        self._relate(claims)
        return list(claims.values())

    def details(self, heads: Sequence[Head], judged: "Iterable[Judgement] | None" = None) -> list[Detail]:
        from ara_cli.views.describe import detail

        claims = list(
            map(detail, map(self.judge, heads) if judged is None else judged, map(self.spec, heads))
        )
        self._relate({claim["id"]: claim for claim in claims})
        dependents = relations.reverse(self.graph)
        for claim in claims:
            claim["dependents"] = dependents.get(claim["id"], [])
        return claims


def open_project(start: str, cached: bool = True) -> Project:
    """First files the local seeds that finished with nobody watching, so that no status lags behind them."""
    root = require_root(start)
    if layout.batch_folders(root):
        from ara_cli.runner.pending import settle_local

        settle_local(root)
    return Project(root, cached)
