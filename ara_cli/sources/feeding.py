"""Finds trials that read what another trial of the same probe wrote."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from ara_cli.model.trial import Trial
from ara_cli.model.version import Leftover, Traffic, Version
from ara_cli.portable import globs
from ara_cli.portable.places import Places, is_outside
from ara_cli.sources import journal
from ara_cli.sources.scanner import Scanner
from ara_cli.sources.search import output_patterns
from ara_cli.spec.claim import Probe

_SHOWN = 5

# What the trials of every claim wrote, from their evidence. It is slow, so it is asked for only in need.
WritesOnFile = Callable[[], Sequence[journal.Entry]]


def span(trial: Trial) -> tuple[float, float]:
    traffic = trial.record.traffic
    if traffic.end:
        return traffic.start, traffic.end
    try:
        start = datetime.fromisoformat(trial.record.started).timestamp()
    except ValueError:
        return 0, 0
    return start, start + 1 + (trial.record.seconds or 0)  # `started` is cut to whole seconds


def _in_order(trials: Iterable[Trial]) -> list[Trial]:
    return sorted((trial for trial in trials if not trial.is_adopted and not trial.carried), key=span)


def _touches_files(trial: Trial) -> bool:
    traffic = trial.record.traffic
    return bool(traffic.written or traffic.leftovers or traffic.read_back)


def written_by(trials: Iterable[Trial]) -> list[str]:
    """Names and patterns of the project files that these trials write, which are therefore no sources.

    A file is a source again once a trial has read it with content that no trial gave it.
    """
    digests: dict[str, set[str]] = {}
    for trial in _in_order(filter(_touches_files, trials)):
        traffic = trial.record.traffic
        for path, leftover in traffic.leftovers.items():
            if leftover.digest and digests.get(path, {""}).isdisjoint(("", leftover.digest)):
                del digests[path]
        for path, digest in traffic.written.items():
            digests.setdefault(path, set()).add(digest)
    return sorted(digests)


class _History:
    """Who wrote what, among the trials of one probe."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self.trials = _in_order(trials)
        self._by_name: dict[str, list[Trial]] = {}
        for trial in self.trials:
            for name in trial.record.traffic.written:
                self._by_name.setdefault(name, []).append(trial)
        self._patterns = list(filter(globs.is_pattern, self._by_name))

    def patterns_of(self, path: str) -> list[str]:
        return [pattern for pattern in self._patterns if pattern != path and globs.matcher([pattern])(path)]

    def writers(self, path: str) -> list[Trial]:
        names = [path, *self.patterns_of(path)]
        return sorted({trial for name in names for trial in self._by_name.get(name, ())}, key=span)

    def clash(self, trial: Trial) -> tuple[str, Trial] | None:
        """A file that it read, and another trial that changed it while both ran."""
        traffic = trial.record.traffic
        for path in (*traffic.read_back, *traffic.leftovers):
            for other in self.writers(path):
                if other is not trial and _overlap(traffic, other.record.traffic):
                    return path, other
        return None

    def authors(self, path: str, leftover: Leftover, reader: Trial) -> list[Trial]:
        """The trials that may have left this file as it was read."""
        earlier = [
            trial for trial in self.writers(path) if trial is not reader and span(trial) < span(reader)
        ]
        if not leftover.digest:  # without a digest, only a trial in the same folder can be the one
            earlier = [trial for trial in earlier if _shared_a_folder(trial, reader)]
        fitting = [
            trial
            for trial in earlier
            if not leftover.digest or trial.record.traffic.written.get(path, "") in ("", leftover.digest)
        ]
        if fitting or not leftover.modified:
            return fitting[-1:]
        # What C code writes is not seen, but the file's time shows who was running.
        beside = (trial for trial in self.trials if _shared_a_folder(trial, reader))
        return [trial for trial in beside if span(trial)[0] <= leftover.modified <= span(trial)[1]]

    def other_readers(self, path: str, reader: Trial) -> bool:
        readers = (trial for trial in self.trials if path in trial.record.traffic.leftovers)
        return any((trial.seed, trial.arm) != (reader.seed, reader.arm) for trial in readers)


def _shared_a_folder(one: Trial, other: Trial) -> bool:
    if one.record.traffic.place:
        return one.record.traffic.place == other.record.traffic.place
    return one.run.backend == other.run.backend == "local"  # format 1 did not record it


def _overlap(one: Traffic, other: Traffic | journal.Entry) -> bool:
    return one.place == other.place and one.start < other.end and other.start < one.end


def _is_own(author: Trial, reader: Trial) -> bool:
    if author.seed != reader.seed or not author.version or not reader.version:
        return False
    return author.arm.params_key == reader.arm.params_key and author.version.is_same(reader.version)


def _who(other: Trial, reader: Trial) -> str:
    if other.seed != reader.seed:
        return f"seed {other.seed}"
    if other.arm.params_key != reader.arm.params_key:
        return f"the arm {other.arm}" if other.arm.label else "a run with other params"
    return "an earlier version"


class _Rules:
    def __init__(
        self, trials: Iterable[Trial], probe: Probe, scanner: Scanner, on_file: WritesOnFile
    ) -> None:
        self.history = _History(trials)
        self.scanner, self.on_file = scanner, on_file
        self.is_output = globs.matcher(output_patterns(probe))
        self.is_data = globs.matcher(map(globs.escape, probe.data))
        self.void: dict[Trial, str] = {}

    def cause(self, trial: Trial) -> str:
        if clash := self._clash(trial):
            return (
                f"crash: {clash[0]} changed while {clash[1]} ran beside it, and this trial read it; "
                "run it again, and the trials will take turns"
            )
        leftovers = trial.record.traffic.leftovers
        fed = {path: cause for path in leftovers if (cause := self._fed(trial, path, leftovers[path]))}
        if not fed:
            return ""
        return f"{next(iter(fed.values()))}; {self._ways_out(trial, list(fed))}"

    def _ways_out(self, trial: Trial, paths: list[str]) -> str:
        rerun = "remove it, have each trial write under {out}, and run again"
        if any(map(is_outside, paths)):
            return rerun
        rewritten = [path for path in paths if trial in self.history.writers(path)]
        if paths[0] in rewritten:
            line = f"outputs: [{', '.join(rewritten[:_SHOWN])}]"
            return f"if each trial only adds to it, put `{line}` in the probe (no rerun); or {rerun}"
        only_read = [path for path in paths if path not in rewritten]
        line = f"data: [{', '.join(self._as_data(only_read)[:_SHOWN])}]"
        return f"if it is a download or a cache, put `{line}` in the probe (no rerun); or {rerun}"

    def _as_data(self, paths: list[str]) -> list[str]:
        """A folder stands for a great many, of which the record names only some."""
        folders = [
            pattern.partition("/**")[0] for path in paths for pattern in self.history.patterns_of(path)
        ]
        folders = [folder for folder in folders if not globs.is_pattern(folder)]
        is_covered = globs.matcher(folders)
        names = list(dict.fromkeys([*folders, *(path for path in paths if not is_covered(path))]))
        if len(names) > _SHOWN and posixpath.commonpath(names):
            return [posixpath.commonpath(names)]
        return names

    def _clash(self, trial: Trial) -> tuple[str, str] | None:
        if own := self.history.clash(trial):
            return own[0], _who(own[1], trial)
        if other := clash_with_other_claims(trial, self.scanner, self.on_file):
            return other[0], f"a trial of {other[1]}"
        return None

    def _fed(self, trial: Trial, path: str, leftover: Leftover) -> str:
        rewrote = trial in self.history.writers(path)
        if rewrote and self.is_output(path):  # it read the file only to add to it
            return ""
        authors = self.history.authors(path, leftover, trial)
        own = [author for author in authors if _is_own(author, trial) and author not in self.void]
        if own and (len(authors) == 1 or not self.history.other_readers(path, trial)):
            return ""
        if not authors:
            if rewrote and not is_outside(path):
                return f"it read {path}, which was there before, and changed it"
            return ""
        if self.is_data(path) and not rewrote and self._was_written_once(path, leftover, authors[-1], trial):
            return ""
        author = next((each for each in authors if each not in own), authors[0])
        who = "an invalid trial" if _is_own(author, trial) else _who(author, trial)
        return f"it read {path}, which {who} wrote"

    def _was_written_once(self, path: str, leftover: Leftover, author: Trial, reader: Trial) -> bool:
        """Trials that began together may each have made the same download."""
        for writer in self.history.writers(path):
            digest = writer.record.traffic.written.get(path, "")
            is_of_its_time = writer.run.id == author.run.id or span(writer) > span(reader)
            if is_of_its_time and digest and leftover.digest and digest != leftover.digest:
                return False
        now = self.scanner.digest(Places(self.scanner.root).locate(path)) if leftover.digest else ""
        return now in ("", leftover.digest)


def clash_with_other_claims(
    trial: Trial, scanner: Scanner, on_file: WritesOnFile = list
) -> tuple[str, str] | None:
    """A file that it read, and a claim of which a trial changed that file meanwhile in the same folder."""
    traffic = trial.record.traffic
    read = [*traffic.read_back, *(path for path in traffic.leftovers if path in traffic.written)]
    if not read:
        return None
    entries: Sequence[journal.Entry] = journal.entries(scanner.checkout)
    if not any((entry.place, entry.start) == (traffic.place, traffic.start) for entry in entries):
        entries = on_file()  # another checkout filed it
    for entry in entries:
        if entry.claim != trial.run.claim and _overlap(traffic, entry):
            for path in filter(globs.matcher(entry.written), read):
                return path, entry.claim
    return None


def voided(
    trials: Sequence[Trial], probe: Probe, scanner: Scanner, on_file: WritesOnFile
) -> dict[Trial, str]:
    """Each trial that was fed by another, with the cause. It needs the exploratory trials too."""
    if not any(map(_touches_files, trials)):
        return {}
    rules = _Rules(trials, probe, scanner, on_file)
    for trial in rules.history.trials:
        if cause := rules.cause(trial):
            rules.void[trial] = cause
    return rules.void


def takes_turns(trials: Sequence[Trial], scanner: Scanner) -> bool:
    """Whether trials of this probe have ever got in each other's way, or in another's."""
    history = _History(filter(_touches_files, trials))
    return any(history.clash(trial) or clash_with_other_claims(trial, scanner) for trial in history.trials)


def read_from(reader: Sequence[Version], writer_trials: Sequence[Trial]) -> list[str]:
    """The sources of one probe that another's trials write. If there are any, that other must run first."""
    written = written_by(writer_trials)
    if not written:
        return []
    is_written = globs.matcher(written)
    found = set()
    for source in {source for version in reader for source in version.sources}:
        holds_some = source.kind != "file" and any(globs.is_within(path, source.path) for path in written)
        if holds_some or is_written(source.path):
            found.add(source.path)
    return sorted(found)
