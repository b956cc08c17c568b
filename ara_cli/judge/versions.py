"""Groups trials by the version of the code and data that they are about."""

from collections.abc import Collection, Iterator, Sequence

from ara_cli.model.arm import Arm
from ara_cli.model.masks import identities, identity
from ara_cli.model.trial import Trial
from ara_cli.model.version import Key, Source, Version

Kind = tuple[Arm, Version]  # trials that saw the same share one Version


def _all_sources(version: Version) -> Iterator[Source]:
    yield from version.sources
    for step in version.steps.values():
        yield from _all_sources(step)


def _is_one_probe(one: Kind, other: Kind) -> bool:
    """Whether two arms differ in nothing but what their axes set."""
    varied = one[0].settings | other[0].settings
    calls = []
    for call in (one[1].call, other[1].call):
        params = {name: value for name, value in call.params.items() if name not in varied}
        calls.append((identity(call.command), call.function, call.env, identities(params)))
    return calls[0] == calls[1]


class _Together:
    """Trials that do not contradict each other. The latest are admitted first."""

    def __init__(self) -> None:
        self.kinds: list[Kind] = []
        self._of_place: dict[str, Version] = {}
        self._sources: dict[Key, Source] = {}

    def _admits(self, kind: Kind) -> bool:
        arm, version = kind
        if arm.place in self._of_place:
            if not version.is_same(self._of_place[arm.place]):
                return False
        elif self.kinds and not _is_one_probe(kind, self.kinds[0]):
            return False
        return all(source.is_same(self._sources.get(source.key, source)) for source in _all_sources(version))

    def offer(self, kind: Kind) -> None:
        if self._admits(kind):
            self.kinds.append(kind)
            self._of_place.setdefault(kind[0].place, kind[1])
            for source in _all_sources(kind[1]):
                self._sources.setdefault(source.key, source)


def versions_of(trials: Sequence[Trial], apart_from: Collection[Trial] = ()) -> Iterator[list[Trial]]:
    """The trials of each version, the latest version first; then the adopted ones, which have none.

    An arm that an edit did not touch belongs to the versions on both sides of it. A version whose
    trials are all in `apart_from` is left out.
    """
    kinds: dict[Kind, bool] = {}
    for trial in reversed(trials):
        if trial.version:
            kinds.setdefault((trial.arm, trial.version), trial not in apart_from)
    left = [kind for kind, is_wanted in kinds.items() if is_wanted]
    while left:
        together = _Together()
        for kind in dict.fromkeys([*left, *kinds]):
            together.offer(kind)
        taken = set(together.kinds)
        left = [kind for kind in left if kind not in taken]
        yield [trial for trial in trials if (trial.arm, trial.version) in taken]
    if adopted := [trial for trial in trials if trial.is_adopted]:
        yield adopted
