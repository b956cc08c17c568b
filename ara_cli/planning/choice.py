"""Turns the words of `ara run` into an order, or refuses them before anything runs."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from ara_cli.errors import AraError, did_you_mean
from ara_cli.judge.judgement import Judgement
from ara_cli.judge.rules import cells_read, rules_of
from ara_cli.model.arm import Params, Selection, label_text
from ara_cli.planning.order import Order
from ara_cli.planning.wants import changes_nothing, explored_criteria, is_judged, wants_of
from ara_cli.project.entry import Entry
from ara_cli.project.index import Project
from ara_cli.spec import yamlfile
from ara_cli.spec.fields import parse_seeds
from ara_cli.spec.matrix import parse_where, selection_of, typed_param
from ara_cli.spec.probe import Probe
from ara_cli.views.wording import listing


class Choice(NamedTuple):
    names: Sequence[str] = ()
    everything: bool = False
    stale: bool = False
    tags: Sequence[str] = ()
    seeds: str | None = None
    settings: Sequence[str] = ()
    where: Sequence[str] = ()


def require_probe(project: Project, entry: Entry) -> Probe:
    probe = project.probe(entry)
    if probe is None or not probe.can_run:
        adopt = f"ara adopt {shlex.quote(entry['id'])} RESULT.json"
        raise AraError(
            f"{entry['id']} has no probe", f"add one, or judge results with  {adopt}", file=entry["file"]
        )
    return probe


def _require_every_arm_read(project: Project, entry: Entry) -> None:
    """An arm that nothing judges would cost its trials, and could lose with nobody the wiser."""
    criteria = project.criteria(entry)
    if not criteria.matrix or not is_judged(project, entry) or project.is_step(entry):
        return
    read = {
        cell for member in project.family(entry) for cell in cells_read(rules_of(project.criteria(member)))
    }
    if unread := [f"({label_text(dict(cell))})" for cell in criteria.cells if cell not in read]:
        hint = "add a check on it, if only a `sanity` one, or leave it out with probe.exclude"
        raise project.spec(project.owner(entry)).error(
            ("probe", "matrix"), f"no check reads {listing(unread, 2)}", hint
        )


def _overrides(settings: Sequence[str], probe: Probe) -> Params:
    known = {name for arm in probe.arms for name in arm.params}
    overrides: Params = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise AraError(f"--set {setting}: write KEY=VALUE")
        if key in overrides:
            raise AraError(f"--set: '{key}' is set twice", "to try several values, run once for each")
        if key not in known:
            hint = did_you_mean(key, known) or "only what probe.params or probe.matrix lists can be set"
            raise AraError(f"--set: no param '{key}'", hint)
        is_yaml = text[:1] in ("[", "{", '"', "'") or text == "null"
        value = yamlfile.parse(text, f"--set {key}")[0] if is_yaml else yamlfile.Plain(text)
        overrides[key] = typed_param(value, probe.command is not None)
    return overrides


def _seeds(text: str | None) -> list[int] | None:
    try:
        return None if text is None else list(dict.fromkeys(parse_seeds(text)))
    except ValueError as error:
        raise AraError(f"--seeds: {error}", "write 1,2,3 or 1-5") from None


def _is_left_alone(judgement: Judgement, expect: str, is_judged: bool) -> bool:
    """By `--stale`, unless it is named."""
    if judgement.downgrades or "frozen" in judgement.flags:
        return True
    if judgement.current.trials:
        return False
    is_adopted_whole = judgement.basis.kind == "adopted" and all(
        seed.is_complete for seed in judgement.table.seeds.values()
    )
    return is_adopted_whole or expect == "open" or not is_judged


def _chosen(project: Project, choice: Choice) -> list[Entry]:
    entries = project.select(choice.names, choice.tags)
    if not choice.names:
        entries = [entry for entry in entries if (probe := project.probe(entry)) and probe.can_run]
    found: dict[str, Entry] = {}
    for entry in entries:
        require_probe(project, entry)
        # A probe with no checks of its own runs for the claims that share it.
        judges = [member for member in project.family(entry) if project.spec(member).claim.checks]
        stands_for = [entry] if entry in judges or not judges or choice.settings else judges
        found |= {each["id"]: each for each in stands_for}
    if choice.stale and not choice.names:
        for name, entry in list(found.items()):
            claim = project.spec(entry).claim
            if _is_left_alone(project.judge(entry), claim.expect, bool(claim.checks)):
                del found[name]
    return list(found.values())


def _with_options(project: Project, entry: Entry, choice: Choice, order: Order) -> None:
    probe, criteria = require_probe(project, entry), project.criteria(entry)
    selection_of(choice.where, criteria.matrix)  # refuses an axis or a value that it lacks
    if order.seeds is not None and probe.rows:
        raise AraError(f"--seeds: the script of {entry['id']} runs all its seeds itself", "leave it out")
    overrides = _overrides(choice.settings, probe)
    if overrides and not changes_nothing(criteria, overrides):
        order.overrides[entry["id"]] = overrides
        return
    for axis, values in explored_criteria(criteria, overrides).matrix.items():
        if axis in overrides:
            order.where[axis] = list(values)
    for seed in set(order.seeds or ()).intersection(criteria.select.seeds if criteria.select else ()):
        raise AraError(f"--seeds: seed {seed} tunes {entry['id']}, so it is never judged", "choose another")
    _require_every_arm_read(project, entry)


def _is_in_parts(project: Project, entry: Entry) -> bool:
    criteria = project.criteria(entry)
    is_linked = entry["needs"] or len(project.family(entry)) > 1 or project.is_step(entry)
    return bool(criteria.matrix or criteria.stop_early or is_linked)


def _claims_to_repeat(project: Project, entries: Sequence[Entry], order: Order) -> list[Entry]:
    """Claims with arms, steps or shared trials run only what they lack, unless none lacks anything."""
    in_parts = {entry["id"]: entry for entry in entries if _is_in_parts(project, entry)}
    if any(wants_of(project, entry, order, project.judge(entry)) for entry in in_parts.values()):
        return [entry for entry in entries if entry["id"] not in in_parts]
    return list(entries)


def _is_carried(project: Project, entry: Entry) -> bool:
    runs = project.evidence(project.owner(entry)).runs
    was_rechecked = any(run.start.purpose == "recheck" for run in runs)
    return was_rechecked and "carried" in project.judge(entry).flags  # the first test saves judging


def order_of(project: Project, choice: Choice) -> Order:
    entries = _chosen(project, choice)
    where: Selection = parse_where(choice.where)
    order = Order("run", [entry["id"] for entry in entries], seeds=_seeds(choice.seeds), where=where)
    for entry in entries:
        _with_options(project, entry, choice, order)
    if not choice.stale:
        for entry in _claims_to_repeat(project, entries, order):
            if order.seeds is None and _is_carried(project, entry):
                order.carried.append(entry["id"])
            elif entry["shares"] is None:
                order.again.append(entry["id"])
    return order
