"""What a fallen claim undermines."""

from collections.abc import Collection, Iterable

from ara_cli.model.graph import Graph, reachable, reverse
from ara_cli.model.words import Flag, Status

_FALLEN = ("downgraded", "failed", "misdirected", "mixed")


def has_fallen(status: Status, flags: Collection[Flag]) -> bool:
    """A claim that cannot be judged may be hiding a fall, so it counts as one."""
    return status in _FALLEN or "tampered" in flags


def undermined_by(fallen: Iterable[str], depends_on: Graph) -> dict[str, list[str]]:
    """For each claim that rests on a fallen one, directly or not: the nearest of those."""
    fallen = set(fallen)
    dependents = reverse(depends_on) if fallen else {}
    through_standing = {name: others for name, others in dependents.items() if name not in fallen}
    causes: dict[str, list[str]] = {}
    for name in sorted(fallen):
        direct = dependents.get(name, [])
        for other in dict.fromkeys([*direct, *reachable(through_standing, direct)]):
            causes.setdefault(other, []).append(name)
    return causes
