"""Loads a project's specs, each once."""

from ara_cli.errors import AraError
from ara_cli.model.criteria import Criteria
from ara_cli.project.entry import Entry, as_problem
from ara_cli.project.names import Names
from ara_cli.spec.fit import require_checks_to_fit, require_step_to_fit
from ara_cli.spec.load import Spec, load_spec
from ara_cli.spec.probe import Probe
from ara_cli.views.view import Problem
from ara_cli.watch import Watch

_LINKS = ("id", "aliases", "depends_on", "probe.from", "probe.needs")


class Specs:
    def __init__(self, root: str, watch: Watch) -> None:
        self.root, self.watch = root, watch
        self.loaded: dict[str, Spec] = {}
        self._criteria: dict[str, Criteria] = {}

    def load(self, file: str) -> Spec:
        self.watch.will_read(f"{self.root}/{file}")
        if file not in self.loaded:
            self.loaded[file] = load_spec(f"{self.root}/{file}", file)
        return self.loaded[file]

    def probe(self, entry: Entry, names: Names) -> Probe | None:
        return self.load(names.owner(entry)["file"]).claim.probe

    def _criteria_of(self, spec: Spec, probe: Probe | None) -> Criteria:
        if spec.file not in self._criteria:
            self._criteria[spec.file] = spec.claim.criteria(probe)
        return self._criteria[spec.file]

    def criteria(self, entry: Entry, names: Names) -> Criteria:
        return self._criteria_of(self.load(entry["file"]), self.probe(entry, names))

    def entry_or_problem(self, file: str) -> Entry | Problem:
        try:
            spec = self.load(file)
            claim, probe = spec.claim, spec.claim.probe
            if probe is None or probe.shares is None:
                require_checks_to_fit(spec, self._criteria_of(spec, probe))
        except AraError as error:
            return as_problem(error)
        return Entry(
            id=claim.id,
            aliases=claim.aliases,
            tags=claim.tags,
            depends_on=claim.depends_on,
            shares=probe.shares if probe else None,
            needs=[need.claim for need in probe.needs.values()] if probe else [],
            file=file,
            lines={key: spec.line(*key.split(".")) for key in _LINKS},
        )

    def misfit(self, entry: Entry, names: Names) -> Problem | None:
        """Of a claim that uses the probes of others."""
        spec, probe = self.load(entry["file"]), self.probe(entry, names)
        try:
            if probe is None:
                raise spec.error(("probe", "from"), f"'{entry['shares']}' has no probe", "give it one")
            if entry["shares"] is not None:
                require_checks_to_fit(spec, self.criteria(entry, names))
            else:
                for name, need in probe.needs.items():
                    require_step_to_fit(spec, name, probe, self.probe(names.find(need.claim), names))
        except AraError as error:
            return as_problem(error)
        return None
