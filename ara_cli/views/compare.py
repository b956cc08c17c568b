"""What differs between two runs."""

import difflib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any, NotRequired, TypedDict

from ara_cli.judge.stats import centre, difference
from ara_cli.model.arm import Arm, canonical
from ara_cli.model.criteria import Check, Criteria, is_number
from ara_cli.model.evidence import Run
from ara_cli.model.trial import NoMatch, Result, Unusable
from ara_cli.model.version import Source, Version
from ara_cli.portable.literals import code_cells
from ara_cli.readers.metrics import paths, shown
from ara_cli.readers.stored import brief

METRICS_COMPARED = 2000
MAX_LINES = 20_000  # of a file; difflib takes minutes on far more

CodeOf = Callable[[Source, Run], bytes | None]


class Difference(TypedDict):
    name: str
    arm: NotRequired[str]  # its label; absent without a matrix, and for what all arms share
    old: Any
    new: Any


class SourceDifference(Difference):
    same_meaning: bool  # only comments or layout differ
    lines: list[str] | None  # a unified diff; None if either side was not kept


class SeedsCompared(TypedDict):
    """Those that an arm's metrics are the means of."""

    arm: str
    old: list[int]
    new: list[int]


class Comparison(TypedDict):
    claim: str
    runs: list[str]
    seeds: list[SeedsCompared]
    metrics: list[Difference]
    params: list[Difference]
    sources: list[SourceDifference]
    environment: list[Difference]


def _checked_value(result: Result, check: Check) -> Any:
    try:
        value = result.value(check.metric)
        if not check.minus:
            return value
        other = result.value(check.minus)
    except (NoMatch, Unusable):
        return "invalid"
    return difference(value, other) if is_number(value) and is_number(other) else "invalid"


def _is_finite(value: Any) -> bool:
    return is_number(value) and abs(value) < math.inf


def _summed_up(values: list[Any]) -> Any:
    if all(map(_is_finite, values)):
        return centre(values)[0]
    if len(set(map(canonical, values))) == 1 and isinstance(values[0], bool):
        return values[0]
    return ", ".join(sorted({value if isinstance(value, str) else shown(value) for value in values}))


def _results(run: Run, arm: Arm | None, criteria: Criteria) -> dict[int, Result]:
    outcomes = (each for trial in run.trials if trial.arm == arm for each in trial.outcomes(criteria.result))
    return {outcome.seed: outcome.result for outcome in outcomes if outcome.result is not None}


def _metrics(results: Iterable[Result], criteria: Criteria) -> dict[str, Any]:
    values: defaultdict[str, list[Any]] = defaultdict(list)
    checked = {check.measure: check for check in criteria.checks}
    for result in results:
        for measure, check in checked.items():
            values[measure].append(_checked_value(result, check))
        for path, value in islice(paths(brief(result)), METRICS_COMPARED):
            if path not in checked:
                values[path].append(value)
    return {path: _summed_up(found) for path, found in values.items()}


def _paired_arms(old: Run, new: Run) -> list[tuple[Arm | None, Arm | None]]:
    """By their params, or else by their labels. None stands for an arm that one run lacks."""
    unpaired = [each.arm for each in old.start.arms]
    pairs: list[tuple[Arm | None, Arm | None]] = []
    for each in new.start.arms:
        same = [arm for arm in unpaired if arm.params_key == each.arm.params_key]
        same += [arm for arm in unpaired if arm.label == each.arm.label]
        pairs.append((same[0] if same else None, each.arm))
        if same:
            unpaired.remove(same[0])
    return pairs + [(arm, None) for arm in unpaired]


def _differences(
    old: dict[str, Any], new: dict[str, Any], arm: str = "", always: Sequence[str] = ()
) -> list[Difference]:
    names = [name for name in old | new if name in always or old.get(name) != new.get(name)]
    found = [Difference(name=name, old=old.get(name), new=new.get(name)) for name in names]
    for each in found if arm else ():
        each["arm"] = arm
    return found


def _versions(run: Run) -> list[Version]:
    versions = [each.version for each in run.start.arms] + [trial.version for trial in run.trials]
    return [version for version in dict.fromkeys(versions) if version]


def _call(run: Run) -> dict[str, Any]:
    described: dict[str, Any] = {}
    for version in _versions(run)[:1]:
        call = version.call
        described |= {"(command)": call.command, "(function)": call.function}
        described |= {f"env {name}": value for name, value in call.env.items()}
        result = run.start.criteria.result
        if version.fingerprint:
            described["(result)"] = version.fingerprint.probe.get("result")
        elif result:
            described["(result)"] = result.pattern or result.path
    return described | {"(seeds)": run.start.seeds}


def _params(old: Run, new: Run) -> list[Difference]:
    found = _differences(_call(old), _call(new))
    by_change: dict[str, list[Difference]] = {}
    pairs = _paired_arms(old, new)
    for before, after in pairs:
        if before and after:
            for each in _differences(before.params, after.params, str(after)):
                by_change.setdefault(canonical([each["name"], each["old"], each["new"]]), []).append(each)
        else:
            label = str(before or after)
            found.append(Difference(name="(arm)", arm=label, old=before and "run", new=after and "run"))
    shared = sum(1 for before, after in pairs if before and after)
    for alike in by_change.values():
        if len(alike) == shared:
            found.append(Difference(name=alike[0]["name"], old=alike[0]["old"], new=alike[0]["new"]))
        else:
            found += alike
    return found


def _sources(run: Run) -> dict[str, Source]:
    found = {}
    for version in _versions(run):
        for part in (*version.steps.values(), version):
            found.update({source.path: source for source in part.sources if source.digest})
    return found


def _lines(path: str, content: bytes) -> list[str]:
    cells = code_cells(content) if path.endswith(".ipynb") else None
    if cells is not None:
        return [line for cell in cells for line in ("# %%", *cell["source"].splitlines())]
    return content.decode("utf-8-sig", "replace").splitlines()


def changed_lines(path: str, old: bytes | None, new: bytes | None) -> list[str] | None:
    if old is None or new is None or b"\0" in old or b"\0" in new:
        return None
    before, after = _lines(path, old), _lines(path, new)
    if max(len(before), len(after)) > MAX_LINES:
        return None
    return list(difflib.unified_diff(before, after, lineterm="", n=2))[2:]


def _source_differences(old: Run, new: Run, code_of: CodeOf) -> list[SourceDifference]:
    def content(source: Source | None, run: Run) -> bytes | None:
        if source is None:
            return b""
        return code_of(source, run) if source.kind == "file" else None

    before, after = _sources(old), _sources(new)
    found = []
    for path in sorted(before | after):
        was, now = before.get(path), after.get(path)
        if was and now and was.digest == now.digest:
            continue
        found.append(
            SourceDifference(
                name=path,
                old=was.digest[:12] if was else None,
                new=now.digest[:12] if now else None,
                same_meaning=bool(was and now and was.is_same(now)),
                lines=changed_lines(path, content(was, old), content(now, new)),
            )
        )
    return found


def _environment(run: Run) -> dict[str, Any]:
    seen: defaultdict[str, set[str]] = defaultdict(set)
    for trial in run.trials:
        facts = asdict(trial.record.environment)
        variables = {f"${name}": digest for name, digest in facts.pop("variables").items()}
        libraries = facts.pop("libraries")
        for key, value in (facts | libraries | variables).items():
            if value and key not in ("slurm_job", "machine"):
                seen[key].add(str(value))
    start = run.start
    where = {"host": start.host, "commit": start.commit and start.commit[:12], "dirty": start.dirty}
    return where | {key: ", ".join(sorted(values)) for key, values in seen.items()}


def _seeds_to_compare(arm: str, old: Iterable[int], new: Iterable[int], are_real: bool) -> SeedsCompared:
    """Figures side by side are from the same seeds, wherever the runs share any."""
    shared = sorted(set(old) & set(new))
    if shared and are_real:
        return SeedsCompared(arm=arm, old=shared, new=shared)
    return SeedsCompared(arm=arm, old=sorted(old), new=sorted(new))


def compare(claim: str, criteria: Criteria, old: Run, new: Run, code_of: CodeOf) -> Comparison:
    checked = [check.measure for check in criteria.checks]
    has_real_seeds = all(trial.record.seed_is_known for trial in (*old.trials, *new.trials))
    metrics, seeds = [], []
    for before, after in _paired_arms(old, new):
        label = str(after or before)
        were, are = _results(old, before, criteria), _results(new, after, criteria)
        chosen = _seeds_to_compare(label, were, are, has_real_seeds)
        seeds.append(chosen)
        found = _differences(
            _metrics((were[seed] for seed in chosen["old"]), criteria),
            _metrics((are[seed] for seed in chosen["new"]), criteria),
            label,
            checked,
        )
        if not (before and after):  # all of its metrics would differ
            found = [each for each in found if each["name"] in checked]
        metrics += found
    return Comparison(
        claim=claim,
        runs=[old.start.id, new.start.id],
        seeds=seeds,
        metrics=metrics,
        params=_params(old, new),
        sources=_source_differences(old, new, code_of),
        environment=_differences(_environment(old), _environment(new)),
    )
