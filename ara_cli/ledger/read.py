"""Reads a claim's evidence: its folders in evidence/, and the copies of what git has not seen."""

import functools
import os
from collections.abc import Iterable
from dataclasses import replace

from ara_cli.ledger import files, layout
from ara_cli.ledger.copies import Copies
from ara_cli.ledger.trials import TrialMaker
from ara_cli.ledger.verify import Verifier
from ara_cli.model.evidence import Evidence, Run
from ara_cli.model.records import AnyDecision, Decision, RunEnd, RunStart, TrialRecord
from ara_cli.model.trial import Trial
from ara_cli.watch import Watch

_VANISHED = "is missing, and no commit has it (git clean? git stash -u?)"


@functools.lru_cache(maxsize=1)
def _copies(root: str, watch: Watch) -> Copies:
    """Git is asked once in a look at the project, and not once a claim."""
    return Copies(root, watch)


def _is_in_its_folder(record: TrialRecord, run: RunStart, entry: str) -> bool:
    name = run.trial_name(record.arm, record.seed)
    return 0 <= record.arm < len(run.arms) and entry.removesuffix(layout.LATE) == name


def _with_late_results(start: RunStart, trials: dict[str, Trial], end: RunEnd | None) -> Run:
    """A result that turned up late takes the place of the record that wrote its trial off."""
    for late in [name for name in trials if name.endswith(layout.LATE)]:
        name = late.removesuffix(layout.LATE)
        if name in trials and trials[name].record.state != "finished":
            del trials[name]
        if end:
            end = replace(
                end, unfinished={key: state for key, state in end.unfinished.items() if key != name}
            )
    return Run(start, sorted(trials.values(), key=lambda trial: (trial.record.arm, trial.seed)), end)


class _Reader:
    def __init__(self, root: str, names: list[str], watch: Watch) -> None:
        self.root, self.watch = root, watch
        self.copies = _copies(root, watch)
        self.verifier = Verifier(root, names, watch, self.copies)
        self.evidence = Evidence()

    def listing(self, path: str) -> list[str]:
        self.watch.will_read(path)
        return layout.visible(path)

    def has_vanished(self, folder: str, name: str) -> bool:
        """Of something that is not in evidence/. Once git has it, `gate --base` answers for it instead."""
        copy = self.verifier.copy_of(name)
        if copy is None or self.copies.is_committed(copy):
            return False
        if "/" not in name and self.copies.went_with_its_branch(copy):
            return False
        if not os.path.exists(f"{self.root}/{folder}/{name}"):  # it may have been filed this moment
            self.verifier.note(folder, name, _VANISHED, restorable=True)
        return True

    def entries_of_run(self, folder: str, run: str) -> list[str]:
        """Those in evidence/, and those that have vanished from it."""
        present = self.listing(f"{self.root}/{folder}/{run}")
        copy = self.verifier.copy_of(run)
        if copy is None:
            return present
        copied = self.listing(copy)
        if layout.RUN_START not in present:
            if self.copies.is_of_another_branch(copy):
                return []
            if not present:
                return copied if self.has_vanished(folder, run) else []
        absent = sorted(set(copied) - set(present))
        return present + [entry for entry in absent if self.has_vanished(folder, f"{run}/{entry}")]

    def run(self, folder: str, run: str) -> None:
        entries = self.entries_of_run(folder, run)
        if not entries:  # git and file managers leave empty folders behind
            return
        start = self.verifier.record(folder, f"{run}/{layout.RUN_START}", RunStart)
        end = None
        if layout.RUN_END in entries:
            end = self.verifier.record(folder, f"{run}/{layout.RUN_END}", RunEnd)
        maker = TrialMaker(self.root, start, self.watch) if start else None
        trials = {}
        for entry in filter(layout.is_trial, entries):
            name = f"{run}/{entry}"
            record = self.verifier.record(folder, f"{name}/{layout.TRIAL_RECORD}", TrialRecord)
            if record is None or maker is None:
                continue
            if _is_in_its_folder(record, maker.run, entry):
                trials[entry] = maker.trial(record, *self.verifier.trial_files(folder, name, record))
            else:
                self.verifier.note(folder, f"{name}/{layout.TRIAL_RECORD}", "belongs somewhere else")
        if start:
            self.evidence.runs.append(_with_late_results(start, trials, end))

    def decision(self, folder: str, name: str) -> None:
        decision = self.verifier.record(folder, name, Decision)
        if isinstance(decision, AnyDecision):
            self.evidence.decisions.append(decision)

    def claim(self, folders: list[str], home: str) -> None:
        """`home` is where whatever has vanished belongs."""
        found = [(folder, entry) for folder in folders for entry in self.listing(f"{self.root}/{folder}")]
        present = {entry for _, entry in found}
        found += [(home, entry) for entry in self.verifier.copies if entry not in present]
        # Decisions first, and the latest first: a redaction says what earlier files now hash to.
        for folder, entry in sorted(found, key=lambda pair: pair[1], reverse=True):
            if layout.is_record(entry) and (entry in present or self.has_vanished(folder, entry)):
                self.decision(folder, entry)
        for folder, entry in found:
            if layout.ID.fullmatch(entry):
                self.run(folder, entry)

    def finish(self) -> Evidence:
        self.verifier.check_links()
        evidence, records = self.evidence, self.verifier.records
        evidence.damage = sorted(self.verifier.damage.values(), key=lambda damage: damage.id)
        evidence.runs.sort(key=lambda run: (run.start.at, run.start.id))
        evidence.decisions.sort(key=lambda decision: (decision.at, decision.id))
        evidence.latest = max((filed.record.at for filed in records.values()), default="")

        # Nothing follows an exploratory run or one that was set aside, so those may be deleted.
        chained = {run.start.id for run in evidence.runs if run.start.purpose != "explore"}
        chained = (chained - evidence.set_aside()) | {decision.id for decision in evidence.decisions}
        chain = {name: filed for name, filed in records.items() if filed.record.id in chained}
        followed = {name for filed in chain.values() for name in filed.record.follows}
        evidence.heads = {name: filed.seal for name, filed in chain.items() if name not in followed}
        return evidence


def read_evidence(root: str, names: Iterable[str], folders: Iterable[str], watch: Watch) -> Evidence:
    """`names` are the claim's id and aliases, and `folders` those below evidence/ that bear one of them."""
    names = list(names)
    paths = [f"{layout.EVIDENCE}/{folder}" for folder in folders]
    reader = _Reader(root, names, watch)
    reader.claim(paths, paths[0] if paths else f"{layout.EVIDENCE}/{names[0]}")
    return reader.finish()


def read_file(root: str, folder: str, name: str) -> bytes:
    """One of a trial's files; empty if it has no such file."""
    path = f"{root}/{folder}/{name}"
    return files.read_bytes(path) if os.path.isfile(path) and not os.path.islink(path) else b""
