"""A probe's sources as a run begins: what to record, to send and to watch."""

import os
import posixpath
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ara_cli.model.evidence import Evidence
from ara_cli.model.trial import Trial
from ara_cli.model.version import Source, Version
from ara_cli.portable import trees
from ara_cli.portable.literals import is_code, is_config, variables_in
from ara_cli.portable.places import is_outside
from ara_cli.portable.watching import Declared, SourcesJob
from ara_cli.sources import feeding
from ara_cli.sources.measure import call_of, declared_keys, declared_source
from ara_cli.sources.remarks import untracked
from ara_cli.sources.scanner import Scanner
from ara_cli.sources.search import Search, output_patterns
from ara_cli.spec.claim import Probe


@dataclass
class Code:
    version: Version
    takes_turns: bool  # its trials once overlapped on a file
    probe: Probe
    search: Search
    seen_before: list[Source]  # what earlier trials used
    written: list[str]
    since: float

    @property
    def missing(self) -> list[str]:
        """Inputs that match nothing, or the function's module. Each starts with the name of its field."""
        return self.search.missing

    def _is_own(self, key: str) -> bool:
        return not is_outside(key) and self.search.places.locate(key) == f"{self.search.places.root}/{key}"

    @property
    def own_files(self) -> list[str]:
        """Those that a commit of the project should hold."""
        sources = self.version.sources
        return [
            each.path
            for each in sources
            if each.kind == "file" and not each.place and self._is_own(each.path)
        ]

    @property
    def to_keep(self) -> dict[str, str]:
        """Paths by digest, for the code store."""
        kept = filter(self.search.scanner.is_kept, self.version.sources)
        return {source.digest: self.search.places.locate(source.path) for source in kept}

    @property
    def warnings(self) -> list[str]:
        return untracked([*self.version.sources, *self._still_there()], self.search.scanner)

    def _still_there(self) -> list[Source]:
        search = self.search
        return [
            source
            for source in self.seen_before
            if source.kind != "data"
            and not search.is_output(source.path)
            and not search.is_written(source.path)
            and search.may_count(source.path)
            and search.watch.kind(search.places.locate(source.path))
        ]

    def shipment(self) -> dict[str, str]:
        """For a copy of the project: each file's path here, by its name there. Large ignored folders stay."""
        places = self.search.places
        files = {}
        for source in (*self.version.sources, *self._still_there()):
            is_bulk = source.kind == "listing" and os.path.isdir(places.locate(source.path))
            if not is_bulk and not is_outside(source.path):
                files.update({places.key(path): path for path in trees.walk(places.locate(source.path))})
        if places.package and "/" in places.package[0]:  # or a package installed there would be imported
            parent, folder = map(posixpath.dirname, places.package)
            files[f"{parent}/__init__.py"] = f"{folder}/__init__.py"
        return files

    def _variables(self) -> list[str]:
        scanner = self.search.scanner
        names = variables_in("command.sh", os.fsencode(self.probe.command or ""), [])
        for key, found in self.search.files.items():
            if found != "in folder" and (
                is_code(key) or is_config(key) or "." not in posixpath.basename(key)
            ):
                path = self.search.places.locate(key)
                names |= variables_in(key, scanner.text(path), scanner.literals(path).texts)
        return sorted(names)

    def _folders_if_unwatched(self) -> list[str]:
        scripts = [
            key for key, found in self.search.files.items() if found == "entry" and key.endswith(".py")
        ]
        if not scripts:
            return []
        folders = [*self.search.import_folders(), *map(posixpath.dirname, scripts)]
        return sorted({folder for folder in folders if not is_outside(folder)})

    def job(self, in_place: bool, host: str = "") -> SourcesJob:
        """`host` is its name in ara.yaml, and empty for this machine."""
        search = self.search
        resets_path = any(each.resets_path for each, _ in search.names)
        package = search.places.package
        declared = {
            source.path: Declared(
                digest=source.digest, meaning=source.meaning, found=source.found, place=source.place
            )
            for source in self.version.sources
            if source.kind == "file" and (in_place or not is_outside(source.path))
        }
        return SourcesJob(
            declared=declared,
            package=package if in_place or not package else [package[0], ""],
            import_roots=list(search.import_roots),
            data=list(self.probe.data),
            outputs=output_patterns(self.probe),
            written=sorted({*self.written, *search.targets()}),
            names=search.files_to_watch(),
            folders=search.folders_to_watch(),
            ignored=search.scanner.checkout.ignored_folders() if in_place else [],
            variables=self._variables(),
            set_by_spec=list(self.probe.env),
            resets_path=resets_path,
            if_unwatched=self._folders_if_unwatched() if resets_path else [],
            since=self.since,
            origin="" if host else search.places.root,
            checkout=self.version.place,
            host=host,
        )


def _first_start(trials: Sequence[Trial], scanner: Scanner) -> float:
    now = scanner.watch.shared("now", time.time)  # the same for each arm
    return min([now, *(start for start, _ in map(feeding.span, trials) if start)])


def prepare(probe: Probe, recorded: Sequence[Version], evidence: Evidence, scanner: Scanner) -> Code:
    """`probe` is that of one arm."""
    trials = [trial for run in evidence.runs for trial in run.trials]
    written = feeding.written_by(trials)
    seen_before = {source.path: source for version in dict.fromkeys(recorded) for source in version.sources}
    for source in seen_before.values():
        scanner.learn(source)
    search = Search(probe, scanner, written)
    here = scanner.checkout.take_a_name()
    sources = [
        declared_source(key, found, search, here) for key, found in sorted(declared_keys(search).items())
    ]
    return Code(
        version=Version(call_of(probe), sources, data=list(probe.data), place=here),
        takes_turns=feeding.takes_turns(trials, scanner),
        probe=probe,
        search=search,
        seen_before=list(seen_before.values()),
        written=written,
        since=_first_start(trials, scanner),
    )
