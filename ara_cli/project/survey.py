"""All that the cache may spare: it reads evidence, measures code, and asks the judge."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ara_cli.hashing import Hasher
from ara_cli.judge import steps
from ara_cli.judge.carrying import checked_metrics
from ara_cli.judge.counting import Today, runs_on_file
from ara_cli.judge.grid import Grid
from ara_cli.judge.judgement import Case, Judgement, judge
from ara_cli.ledger import secrets
from ara_cli.ledger.layout import EVIDENCE
from ara_cli.ledger.read import read_evidence
from ara_cli.model.arm import Arm
from ara_cli.model.criteria import Criteria
from ara_cli.model.evidence import Evidence
from ara_cli.model.trial import Trial
from ara_cli.model.version import Version
from ara_cli.project.entry import Entry, names_of
from ara_cli.project.names import Names
from ara_cli.project.specs import Specs
from ara_cli.project.today import recorded_versions, today, with_what_cannot_be_seen
from ara_cli.readers import stored
from ara_cli.sources import feeding, journal
from ara_cli.sources.measure import Scanner, version_today
from ara_cli.sources.remarks import remarks
from ara_cli.spec.load import Spec
from ara_cli.spec.probe import Probe
from ara_cli.views import describe
from ara_cli.views.view import Detail, Summary


class Survey:
    def __init__(self, names: Names, specs: Specs, hashes: dict[str, list[str]]) -> None:
        self.root, self.names, self.specs = names.root, names, specs
        self.scanner = Scanner(self.root, specs.watch, Hasher(hashes))
        self._evidence: dict[str, Evidence] = {}
        self._grids: dict[str, Grid] = {}
        self._mask = functools.partial(secrets.masked, self.root)

    def forget(self) -> None:
        """The cache must see every read that goes into an answer; and a large project must fit in memory."""
        self._evidence.clear()
        self._grids.clear()

    def spec(self, entry: Entry) -> Spec:
        return self.specs.load(entry["file"])

    def probe(self, entry: Entry) -> Probe | None:
        return self.specs.probe(entry, self.names)

    def criteria(self, entry: Entry) -> Criteria:
        return self.specs.criteria(entry, self.names)

    def _read_evidence(self, entry: Entry) -> Evidence:
        return read_evidence(self.root, names_of(entry), self.names.folders(entry), self.specs.watch)

    def evidence(self, entry: Entry) -> Evidence:
        if entry["id"] not in self._evidence:
            self._evidence[entry["id"]] = self._read_evidence(entry)
        return self._evidence[entry["id"]]

    def trials(self, entry: Entry) -> list[Trial]:
        """Every trial of the probe that it uses."""
        return [trial for run in self.evidence(self.names.owner(entry)).runs for trial in run.trials]

    def _voided(self, entry: Entry) -> dict[Trial, str]:
        probe = self.probe(entry)
        if probe is None:
            return {}
        on_file = functools.partial(self.specs.watch.shared, "writes on file", self._writes_on_file)
        return feeding.voided(self.trials(entry), probe, self.scanner, on_file)

    def _writes_on_file(self) -> list[journal.Entry]:
        self.specs.watch.will_read(f"{self.root}/{EVIDENCE}")  # a claim may arrive
        found = []
        for entry in self.names.entries:
            trials = (trial for run in self._read_evidence(entry).runs for trial in run.trials)
            for trial in (trial for trial in trials if trial.record.traffic.written):
                found.append(journal.entry_of(trial.run.claim, trial.folder, trial.record.traffic))
        return found

    def step_entry(self, probe: Probe, name: str) -> Entry:
        return self.names.owner(self.names.find(probe.needs[name].claim))

    def usable_grid(self, owner: Entry) -> Grid:
        """The trials that today's code has made, whether or not anything judges them."""
        if owner["id"] not in self._grids:
            evidence = self.evidence(owner)
            now = self._today(owner, [evidence])
            self._grids[owner["id"]] = steps.usable_grid(
                self.criteria(owner), evidence, self._voided(owner), now
            )
        return self._grids[owner["id"]]

    def _arm_of_step(self, step: Entry, reader: Arm) -> Arm | None:
        criteria = self.criteria(step)
        cell = steps.cell_of_step(reader.label, criteria)
        if cell is None:
            return None
        winner = self.usable_grid(step).choices[cell].winner if criteria.select else None
        return winner or criteria.cells[cell][0]

    def step_versions(self, probe: Probe, arm: Arm, recorded: Sequence[Version]) -> dict[str, Version]:
        """A stale step makes its readers stale, so its version is part of theirs."""
        versions = {}
        for name in probe.needs:
            step = self.step_entry(probe, name)
            step_arm, step_probe = self._arm_of_step(step, arm), self.probe(step)
            if step_arm and step_probe:
                own = recorded_versions(runs_on_file([self.evidence(step)]))
                its = [version for _, version in own] + [
                    each.steps[name] for each in recorded if name in each.steps
                ]
                written = feeding.written_by(self.trials(step))
                versions[name] = self._measure(step_probe, written, its, step_arm, its)
        return versions

    def _measure(
        self, probe: Probe, written: Any, of_any_arm: Sequence[Version], arm: Arm, recorded: Sequence[Version]
    ) -> Version:
        now = version_today(probe.for_arm(arm), recorded, self.scanner, written)
        now = with_what_cannot_be_seen(now, of_any_arm, probe)
        return replace(now, steps=self.step_versions(probe, arm, recorded)) if probe.needs else now

    def _today(self, entry: Entry, evidences: Sequence[Evidence]) -> Today:
        probe = self.probe(entry)
        if probe is None or not probe.can_run:
            return {}
        runs = runs_on_file(evidences)
        aside = [
            run for evidence in evidences for run in evidence.runs if run.start.id in evidence.set_aside()
        ]
        versions = [version for _, version in recorded_versions(runs)]
        elsewhere = [each for each in versions if any(s.place or s.kind == "data" for s in each.sources)]
        measure = functools.partial(self._measure, probe, feeding.written_by(self.trials(entry)), elsewhere)
        return today(self.criteria(entry), [*aside, *runs], measure)

    def judge(self, entry: Entry) -> Judgement:
        owner, own = self.names.owner(entry), self.evidence(entry)
        shared = None if owner is entry else self.evidence(owner)
        case = Case(
            criteria=self.criteria(entry),
            statement=self.spec(entry).claim.statement,
            evidence=own,
            shared=shared,
            today=self._today(entry, [own, shared] if shared else [own]),
            voided=self._voided(entry),
        )
        return judge(case)

    def summary(self, entry: Entry) -> Summary:
        self.forget()
        return describe.summarise(self.judge(entry), self.spec(entry), self._mask)

    def _shown_probe(self, entry: Entry) -> dict[str, Any] | None:
        claim = self.spec(self.names.owner(entry)).claim
        probe = claim.probe
        if probe is None:
            return None
        # Through the claim, whose serialiser is built already.
        dumped = claim.model_dump(by_alias=True, exclude_unset=True, exclude={"probe": {"env"}})
        fields: dict[str, Any] = dumped["probe"]
        if entry["shares"] is not None:
            fields["from"] = self.names.owner(entry)["id"]
        for name in fields.keys() & {"params", "matrix"}:
            fields[name] = secrets.masked_params(self.root, fields[name])
        if probe.command:
            fields["command"] = self._mask(probe.command)
        return fields

    def detail(self, entry: Entry, judgement: Judgement | None) -> Detail:
        if judgement is None:
            self.forget()
            judgement = self.judge(entry)
        trials, criteria = judgement.basis.trials, judgement.criteria
        now = list(
            {judgement.case.today[trial.arm]: None for trial in trials if trial.arm in judgement.case.today}
        )
        found = remarks(trials, now, self.scanner)
        if trials:
            found += stored.remarks(trials[-1], criteria.result, checked_metrics(criteria))
        return describe.detail(judgement, self.spec(entry), self._mask, self._shown_probe(entry), found)
