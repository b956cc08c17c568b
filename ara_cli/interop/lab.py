"""Walks a lab's folders, and matches each result in them to the claims that it is for."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ara_cli.errors import AraError
from ara_cli.interop import cited, folders, mlflow_store
from ara_cli.interop.folders import Located
from ara_cli.interop.found import Options, label
from ara_cli.interop.gates import gates_in
from ara_cli.interop.placing import claims_named
from ara_cli.ledger import layout
from ara_cli.portable import names
from ara_cli.portable.formats.events import is_events
from ara_cli.readers.files import is_result_name, parsed, read_content
from ara_cli.readers.rows import settings
from ara_cli.views.moving import LeftOver

_SMOKE = re.compile(r"(?<![a-z])smoke(s|test)?(?![a-z])", re.IGNORECASE)
_NOT_THE_LABS = ("node_modules", "site-packages", "wandb")


class Known(NamedTuple):
    """What is needed of one of the project's claims."""

    id: str
    names: Sequence[str]
    notes: Sequence[str]


@dataclass
class Matches:
    """All that was found for one claim."""

    results: list[Located] = field(default_factory=list)
    gates: dict[str, None] = field(default_factory=dict)  # of all, so that a dropped gate still counts
    obstacle: str = ""  # adopting the rest would earn it more than it should


def _is_ours_or_installed(path: Path) -> bool:
    return bool(layout.id_in(path.name)) or path.name in _NOT_THE_LABS or (path / "pyvenv.cfg").exists()


def _why_unmatched(data: Any) -> str:
    for name in claims_named(settings(data)):
        return f"it is for '{name[:80]}', which is no claim of this project"
    return "it names no claim, and no registry gives its path"


class Lab:
    def __init__(
        self, folder: str, root: str, claims: Sequence[Known], options: Options, gate_keys: Sequence[str]
    ) -> None:
        self.folder, self.root = Path(os.path.realpath(folder)), root
        self.options, self.gate_keys = options, gate_keys
        self.ids = {name.casefold(): claim.id for claim in claims for name in claim.names}
        self.matches: defaultdict[str, Matches] = defaultdict(Matches)
        self.left_over: list[LeftOver] = []
        self.citing: defaultdict[Path, list[str]] = defaultdict(list)
        self._seen: set[Path] = set()  # folders with a result that was matched, or left out on purpose
        self._summaries: dict[Path, list[str]] = {}  # the claims of each folder's summary
        for claim in claims:
            self._read_citations(claim)
        for located in self._walk(self.folder):
            self._match(located)
        for matches in self.matches.values():
            matches.obstacle = matches.obstacle or self._crashed_seeds(matches.results)

    def _leave(self, path: Path, reason: str, claim: str = "") -> None:
        self.left_over.append(LeftOver(path=label(path, self.root), claim=claim, reason=reason))

    def _read_citations(self, claim: Known) -> None:
        for text, is_path in cited.cited_paths(claim.notes):
            found = cited.resolve(text, claim.notes, Path(self.root), self.folder)
            if is_path and not found:
                reason = "its registry names this evidence, which does not exist"
                self.left_over.append(LeftOver(path=text, claim=claim.id, reason=reason))
            for path in found:
                is_a_write_up = path.suffix == ".md" and (path.parent / names.RESULT).is_file()
                self.citing[path.parent if is_a_write_up else path].append(claim.id)

    def _cited_by(self, file: Path) -> list[str]:
        """The claims that name the closest path."""
        for path in (file, *file.parents):
            if path in self.citing:
                return list(dict.fromkeys(self.citing[path]))
        return []

    def _results_in(self, folder: Path) -> list[Located]:
        """A summary comes first. Logs beside a JSON result belong to it, unless a registry names them."""
        files = [path for path in folders.listed(folder) if path.is_file() and not layout.id_in(path.name)]
        files = [path for path in files if is_result_name(path.name) and not folders.is_settings_file(path)]
        chosen = [path for path in files if path.suffix == ".json" or path in self.citing]
        if not chosen:
            tables = [Located([path], None) for path in files if not is_events(path.name)]
            return (folders.loose_results(folder) or tables) if files else []
        chosen.sort(key=lambda path: path.name != names.RESULT)
        owns_folder = (len(chosen) == 1 or chosen[0].name == names.RESULT) and str(folder) != self.root
        first = Located([chosen[0]], folder if owns_folder else None)
        return [first, *(Located([path], None) for path in chosen[1:])]

    def _walk(self, folder: Path) -> Iterator[Located]:
        if mlflow_store.is_store(folder):
            self._leave(folder, "an MLflow store; take it in with  ara adopt ID PATH")
            return
        try:
            results, inner = self._results_in(folder), folders.inner_folders(folder)
        except AraError as error:
            self._refuse(folder, error.message)
            return
        yield from results
        for path in inner:
            if not _is_ours_or_installed(path):
                yield from self._walk(path)

    def _refuse(self, path: Path, reason: str) -> None:
        self._leave(path, reason)
        for claim in self._cited_by(path):
            self.matches[claim].obstacle = f"{label(path, self.root)} cannot be read"

    def _why_left_out(self, file: Path) -> str:
        if self.options.excludes(label(file, self.root)) or self.options.excludes(self._below(file)):
            return "left out by --exclude"
        if _SMOKE.search(self._below(file)):
            return "a smoke run, which is not evidence; if it is, take it in with  ara adopt ID PATH"
        return ""

    def _below(self, path: Path) -> str:
        return str(path.relative_to(self.folder)) if path.is_relative_to(self.folder) else path.name

    def _comes_along(self, file: Path) -> bool:
        """Below a summary that was matched, a file is a checkpoint or a trace, unless it shows otherwise."""
        claims = next((self._summaries[folder] for folder in file.parents if folder in self._summaries), None)
        if claims is None or file in self.citing or not set(self._cited_by(file)) <= set(claims):
            return False
        if file.suffix != ".json":
            return True
        try:
            data = parsed(read_content([file]), file).summary()
        except AraError:
            return file.name != names.RESULT
        return not gates_in(data, self.gate_keys) and set(self._named_in(data)) <= set(claims)

    def _named_in(self, data: Any) -> list[str]:
        named = [name.casefold() for name in claims_named(settings(data))]
        return [self.ids[name] for name in named if name in self.ids]

    def _claims_of(self, file: Path, data: Any) -> list[str]:
        named, citing = self._named_in(data), self._cited_by(file)
        if self.options.force:
            return list(dict.fromkeys(named + citing))
        for other in citing:
            if named and other not in named:
                self._leave(file, f"its registry gives this path, but the result is for '{named[0]}'", other)
        return list(dict.fromkeys(named or citing))

    def _match(self, located: Located) -> None:
        file = located.files[0]
        if reason := self._why_left_out(file):
            self._leave(file, reason)
            self._seen.update(file.parents)
            return
        if self._comes_along(file):
            return
        if file.suffix != ".json" and not self._cited_by(file):  # a log or a data set, which may be huge
            self._leave(file, "no registry gives its path")
            return
        try:
            data = parsed(read_content(located.files), file).summary()
        except AraError as error:
            self._refuse(file, error.message)
            return
        claims = self._claims_of(file, data)
        if not claims:
            self._leave(file, _why_unmatched(data))
            return
        self._seen.update(file.parents)
        if located.beside and file.name == names.RESULT:
            self._summaries[located.beside] = claims
        for claim in claims:
            self.matches[claim].results.append(located)
            self.matches[claim].gates.update(dict.fromkeys(gates_in(data, self.gate_keys)))

    def _crashed_seeds(self, results: Sequence[Located]) -> str:
        below = (
            folder for each in results for folder in each.files[0].parents if self.folder in folder.parents
        )
        lacking = []
        for parent in sorted({folder.parent for folder in below if folders.is_of_a_seed(folder)}):
            for sibling in filter(folders.is_of_a_seed, folders.inner_folders(parent)):
                if sibling not in self._seen and not self._why_left_out(sibling):
                    lacking.append(label(sibling, self.root))
        return f"no result in {', '.join(lacking)}; to leave a seed out, pass  --exclude" if lacking else ""
