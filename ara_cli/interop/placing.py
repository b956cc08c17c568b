"""Which arm an old result belongs to, and whether it may be adopted at all."""

import re
from collections.abc import Iterator
from typing import Any

from ara_cli.errors import AraError
from ara_cli.interop.found import Found
from ara_cli.model.arm import Arm, Label, Params, as_text, label_text
from ara_cli.model.criteria import Criteria
from ara_cli.portable.formats.base import Row, number_or_text
from ara_cli.readers.rows import folded

_UNFINISHED = {
    "running",
    "scheduled",
    "pending",
    "killed",
    "crashed",
    "preempted",
    "preempting",
    "interrupted",
}
_UNFINISHED |= {"cancelled", "canceled", "timeout", "unfinished", "incomplete"}
_CLAIM_KEYS = ("claim", "claim_id", "claims")


class NotInMatrix(Exception):
    """It belongs to an arm that the claim does not have. The argument says which."""


def claims_named(fields: Row) -> Iterator[str]:
    for key in _CLAIM_KEYS:
        value = fields.get(key)
        for name in value if isinstance(value, list) else [value]:
            if isinstance(name, str) and name.strip():
                yield name.strip()


def require_finished(found: Found) -> None:
    # In a table, `failed` says that the run died. In a result of its own it may be the lab's verdict.
    unfinished = _UNFINISHED | {"failed"} if found.is_row else _UNFINISHED
    for key in ("status", "state"):
        state = found.settings.get(key)
        if isinstance(state, str) and state.lower() in unfinished:
            raise AraError(
                f"this run is marked {state}, so its values may not be its last",
                "a run that did not finish is left out only by you:  --exclude NAME",
                file=found.source,
            )


def _is_same(written: Any, declared: Any) -> bool:
    """A table may spell 0.01 as 1e-2, and true as True."""
    one, other = (number_or_text(as_text(value)) for value in (written, declared))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _by_params(values: dict[str, Params], base: Params, fields: Row) -> list[str]:
    """Of an axis whose values have names: those whose params the result has."""
    params = {name for settings in values.values() for name in settings}
    if not params or not all(folded(name) in fields for name in params):
        return []
    return [
        name
        for name, settings in values.items()
        if all(_is_same(fields[folded(key)], (base | settings).get(key)) for key in params)
    ]


def _by_path(axis: str, values: dict[str, Params], path: str) -> list[str]:
    """`lr=0.1`, `lr_0.1`, a folder `ours`, or `ours-seed1`. A bare number needs a folder of its own."""
    named = []
    for name in values:
        is_text = isinstance(number_or_text(name), str)
        with_axis = rf"(?<![^\W_]){re.escape(axis)}[=_-]?{re.escape(name)}(?![^\W_]|\.\d)"
        alone = rf"(?<![^\W_]){re.escape(name)}(?![^\W_])" if is_text else rf"(^|/){re.escape(name)}/"
        if found := re.search(with_axis, path) or re.search(alone, path):
            named.append((name, found))
    # `no_attention` holds `attention`, which is not a second match.
    return [name for name, found in named if not any(_is_within(found, other) for _, other in named)]


def _is_within(inner: re.Match[str], outer: re.Match[str]) -> bool:
    return inner.span() != outer.span() and outer.start() <= inner.start() and inner.end() <= outer.end()


def _value_on(axis: str, found: Found, criteria: Criteria) -> str:
    values = criteria.matrix[axis]
    if folded(axis) in found.settings:
        written = found.settings[folded(axis)]
        for name in values:
            if _is_same(written, name):
                return name
        raise NotInMatrix(f"{axis}={as_text(written)}")
    names = _by_params(values, criteria.params, found.settings) or _by_path(axis, values, found.path)
    if len(names) != 1:
        raise AraError(
            f"nothing says which {axis} this is"
            if not names
            else f"its {axis} could be {' or '.join(names)}",
            f"give it a field or column '{axis}', or put it in a folder named {axis}={next(iter(values))}",
            file=found.source,
        )
    return names[0]


def arm_of(found: Found, criteria: Criteria) -> Arm:
    """Raises NotInMatrix."""
    label: Label = {}
    unknown = None
    for axis in criteria.matrix:
        try:
            label[axis] = _value_on(axis, found, criteria)
        except AraError as error:  # of no matter, if another axis shows that the row is not for this claim
            unknown = error
    if unknown:
        raise unknown
    for arm in criteria.arms.all:
        if arm.label == label:
            return arm
    raise NotInMatrix(label_text(label))
