"""Whether a claim fits the probes that it names. These may be in other specs, so a schema cannot tell."""

from ara_cli.model.arm import Selection
from ara_cli.model.comparison import comparisons_of
from ara_cli.model.criteria import Check, Criteria
from ara_cli.spec.load import Spec
from ara_cli.spec.matrix import mistake_in
from ara_cli.spec.probe import Probe


def _require_known_arms(spec: Spec, index: int, check: Check, criteria: Criteria) -> None:
    named: dict[str, Selection] = {
        "where": check.where,
        "versus": check.versus,
        "along": {check.along: []} if check.along else {},
        "across": {axis: [] for axis in check.across},
    }
    for key, chosen in named.items():
        if mistake := mistake_in(chosen, criteria.matrix):
            raise spec.error(("checks", index, key), *mistake)
        if criteria.select and criteria.select.axis in chosen:
            message = f"`select` chooses '{criteria.select.axis}', and only the winners are judged"
            raise spec.error(("checks", index, key), message, "leave that axis out here")
    if not comparisons_of(check, criteria):
        hint = "mend its `where`, `versus` or `along`, or probe.exclude"
        raise spec.error(("checks", index), "reads no arm, or has none to compare it with", hint)


def require_checks_to_fit(spec: Spec, criteria: Criteria) -> None:
    for index, check in enumerate(criteria.checks):
        if criteria.matrix or check.where or check.compares or check.across:
            _require_known_arms(spec, index, check, criteria)
        chooser = criteria.select.metric if criteria.select else ""
        if check.role == "outcome" and chooser in (check.metric, check.minus):
            raise spec.error(
                ("checks", index, "metric"),
                f"'{chooser}' chose the winners, so it cannot be the outcome",
                "select on a validation metric, and judge on the test metric",
            )


def require_step_to_fit(spec: Spec, name: str, reader: Probe, step: Probe | None) -> None:
    """Each arm of the reader must lead to one arm of the step."""
    place, claim = ("probe", "needs", name), reader.needs[name].claim
    if step is None or not step.can_run:
        raise spec.error(place, f"'{claim}' has no probe to run", "give it a command or a function")
    for axis, values in step.axes.items():
        if len(values) == 1 or (step.select and step.select.axis == axis):
            continue
        if axis not in reader.axes:
            hint = f"add '{axis}' to this matrix, with the values to read"
            raise spec.error(place, f"'{claim}' has a trial for each '{axis}'", hint)
        for value in reader.axes[axis]:
            if value not in values:
                raise spec.error(place, f"'{claim}' has no {axis}={value}", "add it to that matrix")
