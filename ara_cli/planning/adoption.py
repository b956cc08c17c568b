"""Decides which old results become which trials. It writes nothing."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ara_cli.errors import AraError
from ara_cli.interop.found import Found, Options
from ara_cli.interop.placing import NotInMatrix, arm_of, claims_named, require_finished
from ara_cli.judge.checks import read
from ara_cli.judge.counting import counted_runs
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Criteria
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.readers.result import of_content
from ara_cli.spec.fields import MAX_SEEDS
from ara_cli.views.wording import listing, plural


class Placed(NamedTuple):
    found: Found
    arm: Arm
    identity: str


class _Taken(NamedTuple):
    """A result that is on file, or about to be."""

    source: str
    identity: str
    seed: int | None
    run: str = ""  # empty if it is not on file yet


@dataclass
class Adoption:
    entry: Entry
    fresh: list[Placed] = field(default_factory=list)
    repeated: list[Found] = field(default_factory=list)
    earlier_runs: set[str] = field(default_factory=set)  # that hold the repeated ones
    other_arms: Counter[str] = field(default_factory=Counter)

    def remarks(self) -> list[str]:
        remarks = []
        if self.repeated:
            sources = listing([found.source for found in self.repeated], 3)
            remarks.append(f"counted once, as equal to another result: {sources}")
        if self.other_arms:
            count = plural(self.other_arms.total(), "result")
            remarks.append(
                f"left out {count} of arms that the matrix lacks: {listing(list(self.other_arms))}"
            )
        return remarks


def _content_of(identity: str) -> str:
    return identity.partition("@")[0]


class _Book:
    """The adopted results of one arm."""

    def __init__(self) -> None:
        self.by_seed: dict[int, _Taken] = {}
        self.by_content: dict[str, list[_Taken]] = {}

    def add(self, taken: _Taken) -> None:
        self.by_content.setdefault(_content_of(taken.identity), []).append(taken)
        if taken.seed is not None:
            self.by_seed[taken.seed] = taken

    def twin(self, identity: str, seed: int | None) -> _Taken | None:
        """The same result. Equal results in the folders of two seeds are two."""
        for taken in self.by_content.get(_content_of(identity), ()):
            if seed is None or taken.seed in (None, seed):
                return taken
        return None


def _books(project: Project, owner: Entry, criteria: Criteria, options: Options) -> dict[Arm, _Book]:
    books = {arm: _Book() for arm in criteria.arms.all}
    for run in [] if options.explore else counted_runs([project.evidence(owner)]):
        for trial in run.trials:
            arm, record = criteria.arms.match(trial.arm), trial.record
            if trial.is_adopted and arm is not None:
                seed = record.seed if record.seed_is_known else None
                books[arm].add(_Taken(record.source, record.identity, seed, run.start.id))
    return books


def _conflict(found: Found, arm: Arm, other: _Taken, claim: str) -> AraError:
    trial = f"seed {found.seed} of ({arm})" if arm.label else f"seed {found.seed}"
    if other.run:
        withdraw = f"ara amend {shlex.quote(claim)} --set-aside {other.run} --reason ..."
        hints = [
            f"if this one replaces it, first  {withdraw}",
            "to look at it without counting it, pass  --explore",
        ]
    else:
        hints = [
            "if they are other seeds, say what names them:  --seed-from FIELD  or  --seed-from folder",
            "if they are other arms, give the claim a probe.matrix; to leave one out, pass  --exclude NAME",
        ]
    return AraError(f"two results for {trial}: {other.source} and {found.source}", *hints)


def _require_this_claim(found: Found, project: Project, entry: Entry) -> None:
    owner = project.owner(entry)["id"]
    named = [project.find(name) for name in claims_named(found.settings) if project.knows(name)]
    if named and not any(project.owner(other)["id"] == owner for other in named):
        raise AraError(
            f"this result says that it is for '{named[0]['id']}', another claim of this project",
            f"if it bears on '{entry['id']}' too, pass  --force",
            file=found.source,
        )


def _fails(found: Found, criteria: Criteria) -> bool:
    result = of_content(found.content())
    return any(read(check, result).state != "pass" for check in criteria.checks)


class _Copies:
    """Equal files that name no seed may be copies or separate seeds. The reading that earns less is taken."""

    def __init__(self, fails: Callable[[Found], bool]) -> None:
        self.fails = fails
        self.files: dict[tuple[str, Arm], list[str]] = {}

    def identity(self, found: Found, arm: Arm) -> str:
        if found.seed is not None:
            return found.identity if found.seed_is_inside else f"{found.identity}@{found.seed}"
        if found.is_row:
            return found.identity
        files, file = self.files.setdefault((found.identity, arm), []), str(found.files[0].resolve())
        if file not in files:
            files.append(file)
        copy = files.index(file)
        return found.identity + "+" * copy if copy and self.fails(found) else found.identity


def plan_adoption(project: Project, entry: Entry, results: Iterable[Found], options: Options) -> Adoption:
    """Raises AraError if any of the results is refused, so that none is adopted."""
    criteria, owner = project.criteria(entry), project.owner(entry)
    books = _books(project, owner, criteria, options)
    copies = _Copies(lambda found: _fails(found, criteria))
    adoption = Adoption(entry)
    for found in results:
        try:
            arm = arm_of(found, criteria)
        except NotInMatrix as other:
            adoption.other_arms[str(other)] += 1
            continue
        require_finished(found)
        if not options.force:
            _require_this_claim(found, project, entry)
        book, identity = books[arm], copies.identity(found, arm)
        if twin := book.twin(identity, found.seed):
            adoption.repeated.append(found)
            adoption.earlier_runs.update(filter(None, [twin.run]))
            continue
        if found.seed is not None and found.seed in book.by_seed:
            raise _conflict(found, arm, book.by_seed[found.seed], owner["id"])
        book.add(_Taken(found.source, identity, found.seed))
        adoption.fresh.append(Placed(found, arm, identity))
        if len(adoption.fresh) > MAX_SEEDS:
            raise AraError(f"more than the limit of {MAX_SEEDS:,} seeds")
    if not adoption.fresh and not adoption.repeated:
        raise AraError("no result is left to adopt", *adoption.remarks())
    return adoption
