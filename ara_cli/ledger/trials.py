"""Makes trials of a run's records."""

import os
from dataclasses import replace

from ara_cli.hashing import hash_file
from ara_cli.ledger import layout
from ara_cli.model.criteria import ResultSource
from ara_cli.model.records import KeptFile, RunStart, TrialRecord
from ara_cli.model.trial import Outcome, Trial
from ara_cli.model.version import Version
from ara_cli.readers import stored
from ara_cli.watch import Watch


def _version_of(run: RunStart, record: TrialRecord) -> Version | None:
    """What the run knew beforehand, and what the trial saw."""
    known = run.arms[record.arm].version
    if known is None:
        return None
    steps = known.steps | {name: use.version for name, use in record.steps.items()}
    version = known.as_run(record.sources, steps)
    # A result of format 1 says nothing of data that was not hashed for it.
    if record.format == 1 and known.fingerprint and record.state == "finished":
        data = sorted(source.path for source in record.sources if source.kind == "data")
        return replace(version, data=data, fingerprint=replace(known.fingerprint, data=data))
    return version


class _Outcomes:
    """Read when first asked for, and then remembered."""

    def __init__(self, maker: "TrialMaker", record: TrialRecord, folder: str, damage: str) -> None:
        self.maker, self.record, self.folder, self.damage = maker, record, folder, damage
        self._read: dict[ResultSource | None, list[Outcome]] = {}

    def __call__(self, wanted: ResultSource | None) -> list[Outcome]:
        if self.damage:
            return [Outcome(self.record.seed, None, self.damage)]
        if wanted not in self._read:
            maker = self.maker
            folder = f"{maker.root}/{self.folder}"
            self._read[wanted] = stored.outcomes(folder, maker.run, self.record, wanted, maker.find_kept)
        return self._read[wanted]


class TrialMaker:
    def __init__(self, root: str, run: RunStart, watch: Watch) -> None:
        self.root, self.run, self.watch = root, run, watch
        self._versions: dict[object, Version | None] = {}

    def find_kept(self, kept: KeptFile) -> str | None:
        path = layout.kept_path(self.root, kept.place)
        self.watch.will_read(path)
        if os.path.isfile(path) and os.path.getsize(path) == kept.size and hash_file(path) == kept.sha256:
            return path
        return None

    def _shared_version(self, record: TrialRecord) -> Version | None:
        """Trials that saw the same share one object, so that the judge compares it once."""
        steps = tuple((name, use.claim, use.trial) for name, use in record.steps.items())
        seen = (record.arm, record.state == "finished", tuple(record.sources), steps)
        if seen not in self._versions:
            self._versions[seen] = _version_of(self.run, record)
        return self._versions[seen]

    def trial(self, record: TrialRecord, folder: str, damage: str) -> Trial:
        if record.format == 1:
            from ara_cli.ledger.formats.upgrade import with_data_placed

            record = with_data_placed(record, self.run)
        arm = self.run.arms[record.arm].arm
        outcomes = _Outcomes(self, record, folder, damage)
        return Trial(self.run, record, arm, record.seed, self._shared_version(record), folder, outcomes)
