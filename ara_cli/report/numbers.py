"""A metric in each arm of a claim, on the seeds that all the arms share."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ara_cli.errors import AraError, did_you_mean
from ara_cli.judge import stats
from ara_cli.model.arm import Label, Selection, is_selected, label_text
from ara_cli.model.criteria import Criteria, is_number
from ara_cli.model.trial import NoMatch, NotFinite, Result, Unusable
from ara_cli.readers.metrics import nearest_paths, require_usable, shown
from ara_cli.readers.stored import brief
from ara_cli.report import seeds
from ara_cli.report.words import Numbers, unquoted
from ara_cli.views.numbers import Sample
from ara_cli.views.view import Detail

NO_RESULT = "no result"
NOT_MEASURED = "not measured"


@dataclass(frozen=True)
class Series:
    """One metric in one arm."""

    label: Label
    values: dict[int, Any] = field(default_factory=dict)  # by seed
    gap: str = ""  # why there are no values. One bad seed is enough: a mean of the others would hide it

    @cached_property
    def mean_and_sd(self) -> tuple[Any, float | None]:
        return stats.centre(list(self.values.values()))

    @property
    def varies(self) -> bool:
        return bool(self.mean_and_sd[1])


@dataclass
class Measured:
    """A claim with the results that it was judged on."""

    claim: Detail
    criteria: Criteria
    samples: Callable[[str], list[Sample]]  # of the arms that its checks read
    has_real_seeds: bool = True  # adopted results may only be numbered
    _known: dict[str, list[Series]] = field(default_factory=dict)

    @property
    def axes(self) -> dict[str, list[str]]:
        return self.claim["axes"]

    def series(self, metric: str) -> list[Series]:
        """For each arm. `metric` is a path, or the name of a check that reads one."""
        if metric not in self._known:
            self._known[metric] = self._read(metric)
        return self._known[metric]

    def _read(self, metric: str) -> list[Series]:
        named = [check for check in self.claim["checks"] if check["name"] == metric]
        if not named or any(check["metric"] == metric and not check["minus"] for check in named):
            return self._path(metric)
        check = named[0]
        if check["against"] or check["across"] or check["over"] in ("median", "std"):
            raise AraError(
                f"the check '{metric}' is not one arm's value",
                f"name its metric,  {check['metric']}  or list its values with  checks {self.claim['id']}",
            )
        found = self._path(check["metric"])
        if minus := check["minus"]:
            return [difference(*pair) for pair in zip(found, self._path(minus), strict=True)]
        return found

    def _path(self, metric: str) -> list[Series]:
        samples = self.samples(metric)
        shared = _shared_seeds(samples)
        found, unmatched = [], []
        for sample in samples:
            try:
                found.append(_series(sample, shared, metric))
            except NoMatch as problem:
                found.append(Series(sample.label, gap=NOT_MEASURED))
                unmatched.append((problem, sample.results[shared[0]]))
        is_checked = any(metric in (check["metric"], check["minus"]) for check in self.claim["checks"])
        if unmatched and not is_checked and all(each.gap in (NO_RESULT, NOT_MEASURED) for each in found):
            raise _unknown(self.claim["id"], metric, *unmatched[0])
        return found

    def seeds_in_words(self, among: Iterable[Series]) -> str:
        used = next((series.values for series in among if series.values), None)
        return seeds.described(used, self.claim, self.has_real_seeds) if used else ""


def _shared_seeds(samples: Sequence[Sample]) -> list[int]:
    """An arm that has not run at all takes no seeds from the others."""
    have = [set(sample.results) for sample in samples if sample.results]
    return sorted(set.intersection(*have)) if have else []


def _unknown(claim: str, metric: str, problem: NoMatch, result: Result) -> AraError:
    near = nearest_paths(brief(result), metric)
    hint = f"did you mean  {'  '.join(near)}" if near else ""
    return AraError(f"{claim}: {problem} in the result, and no check has that name", hint)


def _usable(value: Any, metric: str) -> Any:
    if isinstance(value, dict) or value == []:
        raise NoMatch(f"'{metric}' is not one value")
    if isinstance(value, list):
        items = [_usable(item, metric) for item in value]
        return items[0] if len(items) == 1 else items
    require_usable(value, metric)
    if is_number(value) and abs(value) > sys.float_info.max:
        raise NotFinite(f"'{metric}' is too large")
    return value


def _series(sample: Sample, shared: Sequence[int], metric: str) -> Series:
    if not sample.results or not shared:
        return Series(sample.label, gap=NO_RESULT)
    try:
        return Series(
            sample.label, {seed: _usable(sample.results[seed].value(metric), metric) for seed in shared}
        )
    except NotFinite:
        return Series(sample.label, gap="not finite")
    except Unusable:
        return Series(sample.label, gap="no value")


def _combined(label: Label, parts: Sequence[Series], combine: Callable[[list[float]], float]) -> Series:
    """Seed by seed."""
    for part in parts:
        if part.gap:
            return Series(label, gap=part.gap)
        require_numbers(part)
    return Series(label, {seed: combine([part.values[seed] for part in parts]) for seed in parts[0].values})


def difference(first: Series, second: Series) -> Series:
    return _combined(first.label, [first, second], lambda pair: stats.difference(*pair))


def require_numbers(series: Series) -> None:
    for value in series.values.values():
        if not is_number(value):
            hint = "a table, a figure, --percent, --digits, --across and --versus take one number a seed"
            raise AraError(f"the metric is {shown(value)}, which is not a number", hint)


def axis_names(given: Iterable[str], measured: Measured, option: str) -> list[str]:
    names = [name for words in given for name in words.split(",")]
    for name in names:
        _require_axis(name, measured, option)
    return list(dict.fromkeys(names))


def _require_axis(name: str, measured: Measured, option: str) -> None:
    claim, select = measured.claim["id"], measured.criteria.select
    if name in measured.axes:
        return
    if select and name == select.axis:
        raise AraError(
            f"{option}: {claim} is tuned over '{name}', so only its best value is judged", "leave it out"
        )
    if not measured.axes:
        raise AraError(f"{option}: {claim} has no matrix, so no axis '{name}'", "leave it out")
    hint = did_you_mean(name, measured.axes) or f"its axes are  {'  '.join(measured.axes)}"
    raise AraError(f"{option}: {claim} has no axis '{name}'", hint)


def _value_names(axis: str, words: str, measured: Measured, option: str) -> list[str]:
    known = measured.axes[axis]
    names = [words] if words in known else words.split(",")
    for name in names:
        if name not in known:
            raise AraError(
                f"{option}: '{axis}' has no value '{name}'", f"choose from  {'  '.join(known[:20])}"
            )
    return names


def selection(given: Iterable[str], measured: Measured, option: str = "--where") -> Selection:
    found: Selection = {}
    for setting in given:
        axis, equals, words = setting.partition("=")
        if not equals:
            raise AraError(f"{option} {setting}: it takes AXIS=VALUE")
        _require_axis(axis, measured, option)
        found.setdefault(axis, []).extend(_value_names(axis, unquoted(words), measured, option))
    return found


def _averaged(series: Sequence[Series], across: Sequence[str]) -> list[Series]:
    groups: dict[tuple[tuple[str, str], ...], list[Series]] = {}
    for each in series:
        rest = tuple((axis, name) for axis, name in each.label.items() if axis not in across)
        groups.setdefault(rest, []).append(each)
    most = max(map(len, groups.values()))
    found = []
    for rest, parts in groups.items():
        if len(parts) < most:  # `exclude` took some away, and a mean of fewer would not compare
            found.append(Series(dict(rest), gap="incomplete"))
        else:
            found.append(_combined(dict(rest), parts, stats.exact_mean))
    return found


def chosen(
    measured: Measured, metric: str, wanted: Numbers, instead: Selection | None = None
) -> list[Series]:
    """The arms that the words ask for. `instead` overrides their --where."""
    where = selection(wanted.where, measured) | (instead or {})
    found = [series for series in measured.series(metric) if is_selected(series.label, where)]
    if not found:
        asked = label_text({axis: ",".join(names) for axis, names in where.items()})
        raise AraError(
            f"{measured.claim['id']} has no arm with {asked}",
            "`exclude` leaves it out, or its checks do not read it",
        )
    if across := axis_names(wanted.across, measured, "--across"):
        found = _averaged(found, across)
    return found


def plain_numbers(measured: Measured, metric: str, wanted: Numbers) -> list[Series]:
    """For a table or a figure: one number for each seed, in percent if that is asked for."""
    found = []
    for series in chosen(measured, metric, wanted):
        require_numbers(series)
        if wanted.percent:
            series = replace(series, values={seed: value * 100 for seed, value in series.values.items()})
        found.append(series)
    return found


def varying_axes(labels: Sequence[Label]) -> list[str]:
    return [axis for axis in labels[0] if len({label.get(axis) for label in labels}) > 1]


def scope(measured: Measured, wanted: Numbers, series: Sequence[Series], placed: Sequence[str]) -> list[str]:
    """What a reader must know of the axes that a table or a figure does not show."""
    parts = [f"{axis}={name}" for axis, name in series[0].label.items() if axis not in placed]
    where = selection(wanted.where, measured)
    for axis in axis_names(wanted.across, measured, "--across"):
        only = f" ({', '.join(where[axis])})" if axis in where else ""
        parts.append(f"averaged over {axis}{only}")
    if select := measured.criteria.select:
        parts.append(f"each at its best {select.axis}")
    return parts
