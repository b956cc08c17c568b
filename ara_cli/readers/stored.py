"""What a recorded trial left for each seed, under the `result` of its day or of today."""

import functools
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ara_cli.model.criteria import Criteria, ResultSource
from ara_cli.model.records import RunStart, TrialRecord
from ara_cli.model.trial import Outcome, Result, Trial
from ara_cli.portable import names
from ara_cli.portable.formats.base import Unreadable
from ara_cli.portable.formats.choosing import is_log_by_name
from ara_cli.portable.formats.log import Content, last_rows_with
from ara_cli.readers import rows
from ara_cli.readers.reread import FindKept, Outputs, filled_path
from ara_cli.readers.result import Remembering, Stored, of_content

_SMALL_BYTES = 10_000


def in_memory(data: Any) -> Result:
    return Remembering(lambda: data)


def _checked(criteria: Criteria) -> Iterator[str]:
    for check in criteria.checks:
        yield from filter(None, (check.metric, check.minus))


def _as_stored(folder: str, run: RunStart, record: TrialRecord) -> Stored:
    def open_rows() -> BinaryIO:
        return open(f"{folder}/{names.ROWS}", "rb")

    has_rows = names.ROWS in record.files and record.format > 1
    source = run.criteria.result
    was_printed = not record.source and source and (source.pattern or source.path == "stdout")
    is_log = bool(has_rows or was_printed or is_log_by_name(record.result_file))
    return Stored(Path(folder, names.RESULT).read_bytes, open_rows if has_rows else None, is_log)


@functools.lru_cache(maxsize=1)
def _latest(read: Callable[[], Content]) -> Content:
    return read()


def _reread(read: Callable[[], Content]) -> Stored:
    """A large one is read again when it is needed, since each may be 100 MB."""
    content = _latest(read)
    if len(content.summary) + len(content.rows) < _SMALL_BYTES:
        return of_content(content)
    open_rows = (lambda: io.BytesIO(_latest(read).rows)) if content.rows else None
    summary = content.summary if len(content.summary) < _SMALL_BYTES else b""
    return Stored(lambda: summary or _latest(read).summary, open_rows, content.is_log)


def _result(outputs: Outputs, run: RunStart, wanted: ResultSource | None) -> Stored | None:
    """None if the record's own cause stands."""
    record, own = outputs.record, run.criteria.result
    is_mended = wanted and own and (wanted.path, wanted.pattern) != (own.path, own.pattern)
    if wanted and is_mended and (record.ran_through or record.state == "finished"):
        params = run.arms[record.arm].arm.params
        if wanted.pattern or not outputs.is_the_stored_result(filled_path(wanted.path, params, record)):
            return _reread(lambda: outputs.read(wanted, params))
    exit_now_allowed = wanted and record.ran_through
    if record.state != "finished" and not exit_now_allowed:
        return None
    if names.RESULT in record.files:
        return _as_stored(outputs.folder, run, record)
    if wanted and own and record.exit_code not in own.exit_codes:
        # The record gives its exit code as the cause. Reading again tells why there is still no result.
        return _reread(lambda: outputs.read(wanted, run.arms[record.arm].arm.params))
    return None


def _by_row(result: Stored, path: str, run: RunStart) -> list[Outcome]:
    found = rows.split(result, path)
    seeds = [seed for seed in map(rows.seed_of, found) if seed is not None]
    if not seeds:
        declared = run.criteria.seeds
        seeds = declared if len(declared) == len(found) else list(range(1, len(found) + 1))
    if len(seeds) < len(found):
        raise Unreadable(f"only {len(seeds)} of the {len(found)} rows name their seed")
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise Unreadable(f"{count} rows say seed {seed}; `rows` must give one for each seed")
    return [Outcome(seed, in_memory(row.whole)) for seed, row in zip(seeds, found, strict=True)]


def _exit_cause(record: TrialRecord, wanted: ResultSource | None) -> str:
    if wanted is None or record.exit_code is None or record.exit_code in wanted.exit_codes:
        return ""
    if record.state == "finished":
        return f"crash: exit code {record.exit_code}, which probe.exit_codes no longer allows"
    return record.cause


def outcomes(
    folder: str,
    run: RunStart,
    record: TrialRecord,
    wanted: ResultSource | None,
    find_kept: FindKept = lambda kept: None,
) -> list[Outcome]:
    """`folder` is absolute, and its files have been verified."""
    is_adopted = bool(record.source)
    if is_adopted:
        wanted = None
    if cause := _exit_cause(record, wanted):
        return [Outcome(record.seed, None, cause)]
    source = None if is_adopted else wanted or run.criteria.result
    try:
        result = _result(Outputs(folder, record, find_kept), run, wanted)
        if result is None:
            return [Outcome(record.seed, None, record.cause)]
        if source and source.rows:
            return _by_row(result, source.rows, run)
        result.prepare(_checked(run.criteria))
    except Unreadable as problem:
        return [Outcome(record.seed, None, f"no result: {problem}")]
    except ValueError as problem:
        return [Outcome(record.seed, None, str(problem))]
    return [Outcome(record.seed, result)]


def _on_several_seeds(log: Stored) -> list[str]:
    if "seed" not in log.summary():
        return []
    seeds = {repr(row["seed"]) for row in log.rows({"seed"}) if "seed" in row}
    if len(seeds) < 2:
        return []
    return [
        f"its log has rows of {len(seeds):,} seeds, and only the last counts; to judge each, set  rows: '@'"
    ]


def remarks(trial: Trial, source: ResultSource | None, metrics: Iterable[str]) -> list[str]:
    """Says which of these values are not from a log's last row."""
    result = trial.outcomes(source)[0].result
    if not isinstance(result, Stored) or not result.is_log:
        return []
    last, stored = result.summary(), result.stored_rows()
    wanted = {metric: metric if metric in last else metric.partition(".")[0] for metric in metrics}
    numbers = last_rows_with(stored, last.keys() & wanted.values())
    count = stored.count(b"\n")
    return _on_several_seeds(result) + [
        f"'{metric}' is from row {numbers[name]:,} of {count:,}, not from the last row"
        for metric, name in wanted.items()
        if numbers.get(name, count) < count
    ]


def brief(result: Result) -> Any:
    """All of it but the rows of a log, which may be millions."""
    return result.summary() if isinstance(result, Stored) else result.load()
