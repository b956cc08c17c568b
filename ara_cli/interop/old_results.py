"""Finds results that were made without ara: in files, folders, rows and MLflow stores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ara_cli.errors import AraError
from ara_cli.interop import mlflow_store, run_tables
from ara_cli.interop.folders import Located, results_below
from ara_cli.interop.found import Found, Options, identity_of, label, named_seed
from ara_cli.model.criteria import Criteria
from ara_cli.portable.formats.base import Row, Unreadable
from ara_cli.portable.formats.log import Content, as_json, summed_up
from ara_cli.readers import rows
from ara_cli.readers.files import parsed, read_content
from ara_cli.readers.result import Stored, of_content
from ara_cli.views.wording import listing, plural

_TABLES = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class Finder:
    root: str
    criteria: Criteria
    options: Options
    note: Callable[[str], None]

    def in_paths(self, paths: Sequence[str]) -> Iterator[Found]:
        for given in map(Path, paths):
            if given.exists() and mlflow_store.is_store(given):
                yield from self._in_store(given)
            elif given.is_dir():
                for located in results_below(given, self.criteria.result, self.options):
                    yield from self.in_file(located)
            elif not self.options.excludes(str(given)):
                yield from self.in_file(Located([given], None))

    def in_file(self, located: Located) -> Iterator[Found]:
        file, source = located.files[0], self.criteria.result
        content = read_content(located.files, source)
        result = parsed(content, file)
        path = self.options.rows or (source and source.rows)
        if path:
            yield from self._rows(file, result, path)
        elif content.is_log and (runs := self._runs_of_a_table(file, result)):
            yield from runs
        else:
            yield self._whole(located, content, result)

    def _whole(self, located: Located, content: Content, result: Stored) -> Found:
        file, data = located.files[0], result.summary()
        source = label(file, self.root)
        inside = named_seed(data, self.options, source)
        is_large = len(content.summary) > 1_000_000
        kept = None if is_large else content
        return Found(
            source=source,
            content=lambda: kept or read_content(located.files, self.criteria.result),
            identity=identity_of(data, content.rows),
            settings=rows.settings(data),
            seed=rows.seed_in_text(self._path(file)) if inside is None else inside,
            path=self._path(file),
            files=located.files,
            beside=located.beside,
            seed_is_inside=inside is not None,
        )

    def _path(self, file: Path) -> str:
        """Folders above the project say nothing of a seed or an arm."""
        whole = file.absolute()
        return str(whole.relative_to(self.root) if whole.is_relative_to(self.root) else file)

    def _row(self, file: Path, row: rows.SplitRow, number: int) -> Found:
        source = f"{label(file, self.root)} row {number}"
        whole = run_tables.with_short_names(row.whole)
        name = row.key or run_tables.run_name(row.own)
        seed = named_seed(row.own, self.options, source) if self.options.seed_from else rows.seed_of(row)
        return Found(
            source=source,
            content=lambda: Content(as_json(whole)),
            identity=identity_of(row.own),
            settings=rows.settings(row.shared) | rows.settings(row.own),
            seed=rows.seed_in_text(name) if seed is None else seed,
            path=f"{self._path(file)}/{name}",
            is_row=True,
            seed_is_inside=not row.key,
        )

    def _rows(self, file: Path, result: Stored, path: str) -> Iterator[Found]:
        try:
            split = rows.split(result, path)
        except Unreadable as problem:
            hint = "for a file that is only rows, write  --rows @"
            raise AraError(f"--rows: {problem}", hint, file=str(file)) from None
        copies: Counter[str] = Counter()
        for number, row in enumerate(split, 1):
            found = self._row(file, row, number)
            if not self.options.excludes(found.path):
                yield replace(found, identity=found.identity + "+" * copies[found.identity])
                copies[found.identity] += 1  # equal rows are separate seeds

    def _log(self, source: str, path: str, fields: Row, history: list[Row]) -> Found:
        content = Content(as_json(fields), summed_up(history or [fields], "").rows, is_log=True)
        seed = named_seed(fields, self.options, source)
        return Found(
            source=source,
            content=lambda: content,
            identity=identity_of(fields, content.rows),
            settings=rows.settings(fields),
            seed=rows.seed_in_text(path.rpartition("/")[2]) if seed is None else seed,
            path=path,
            is_row=True,
        )

    def _in_store(self, store: Path) -> Iterator[Found]:
        for run in mlflow_store.read_store(store):
            if not self.options.excludes(f"{run.name}/{run.fields['run_id']}"):
                yield self._log(
                    f"{label(store, self.root)} run {run.name}", run.name, run.fields, run.history
                )

    def _runs_of_a_table(self, file: Path, result: Stored) -> list[Found]:
        """Empty for the log of one run."""
        names, is_table = list(result.summary()), file.suffix.lower() in _TABLES
        columns = run_tables.placing_columns(names, self.criteria.matrix, self.options)
        step = run_tables.step_column(names)
        places = (
            run_tables.runs_in(result.rows({*columns, step or ""}), columns, str(file)) if columns else []
        )
        # The log of one run may have an export's columns too.
        if is_table and run_tables.is_export(names) and not run_tables.is_of_one_run(result.rows(), step):
            return list(self._rows(file, result, "@"))
        if is_table and columns and step and all(run_tables.is_a_curve(run, step) for run in places):
            return self._curves(file, result, columns) if len(places) > 1 else []
        if is_table and columns and sum(map(len, places)) > 1:
            return list(self._rows(file, result, "@"))
        if len(places) > 1:
            raise AraError(
                f"its lines differ in {listing(columns)}, and only the last line would be judged",
                "if each line is a run, pass  --rows @",
                file=str(file),
            )
        if (is_table or columns) and not step and (count := sum(1 for _ in result.rows(set()))) > 1:
            self.note(
                f"{file}: judged by the last of its {plural(count, 'row')}; if each is a run, pass  --rows @"
            )
        return []

    def _curves(self, file: Path, result: Stored, columns: list[str]) -> list[Found]:
        """A table with the log of each run, one below the other."""
        found = []
        for number, history in enumerate(run_tables.runs_in(result.rows(), columns, str(file)), 1):
            last = of_content(summed_up(history, "")).summary()
            found.append(self._log(f"{label(file, self.root)} run {number}", self._path(file), last, history))
        return found
