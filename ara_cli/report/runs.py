"""What a run prints: progress on stderr while it lasts, and its outcome on stdout."""

import importlib
import shlex
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from ara_cli.model.records import SeedRecord
from ara_cli.report import console, table
from ara_cli.results.metrics import for_yaml
from ara_cli.views.run_view import lacks_results
from ara_cli.views.view import Detail, RunReport, RunView, Step
from ara_cli.views.wording import plural, seed_list

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5  # quicker work shows no bar


class Watcher:
    """A bar on a terminal; a line for each seed anywhere else."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.bar: Progress | None = None
        self.waiting = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.bar:
            self.bar.stop()

    def note(self, text: str) -> None:
        console.note(text)

    def filed(self, record: SeedRecord) -> None:
        if record.cause or not sys.stderr.isatty():
            outcome = record.cause or f"finished in {record.seconds:.3g} s"
            self.note(f"  {record.claim} seed {record.seed}: {outcome}")

    def update(self, done: int, total: int, running: int, waiting: str) -> None:
        importlib.import_module("ara_cli.report.claim")  # while the seeds run, rather than after them
        if waiting and waiting != self.waiting and not running:
            self.waiting = waiting
            self.note(f"  waiting for {waiting}")
        if sys.stderr.isatty() and time.monotonic() - self.began > _QUIET_SECONDS:
            self.bar = self.bar or _new_bar()
            self.bar.update(
                self.bar.task_ids[0], completed=done, total=total, description=f"{running} running"
            )


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(30), MofNCompleteColumn(), "seeds, {task.description}", TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    bar.add_task("")
    bar.start()
    return bar


def metric_lines(metrics: dict[str, Any]) -> Iterator[str]:
    paths = {console.plain(for_yaml(path)): value for path, value in metrics.items()}
    room = min(60, max(map(console.cells, paths), default=0))
    return (
        f"  {path}{' ' * (room - console.cells(path))}  {console.plain(value)}"
        for path, value in paths.items()
    )


def _seed_lines(run: RunView, wanted: tuple[str, ...] | None = None) -> Iterator[str]:
    groups: dict[str, list[int]] = {}
    for seed in run["seeds"]:
        if wanted is None or seed["verdict"] in wanted:
            parts = seed["verdict"].replace("_", " "), seed["why"]
            groups.setdefault(": ".join(filter(None, dict.fromkeys(parts))), []).append(seed["seed"])
    for words, seeds in list(groups.items())[:10]:
        yield console.one_line(f"{run['claim']} {seed_list(seeds)}: {words}")


def _exploration(run: RunView, claim: Detail) -> Iterator[str]:
    from ara_cli.report.boxes import rendered
    from ara_cli.report.claim import checks_table

    yield console.plain(f"{run['claim']}  exploratory run {run['run']}: recorded, not counted")
    if any(check["values"] for check in run["checks"]):
        yield from (
            *rendered("", checks_table(run["checks"]), ""),
            f"These seeds alone would be {run['verdict']}.",
        )
    if run["metrics"]:
        yield from ("", "Its metrics:", *metric_lines(run["metrics"]), "")
        yield console.plain(f"Next: add checks to {claim['file']}, then  ara run {shlex.quote(claim['id'])}")
    if lacks_results(run):
        yield from _seed_lines(run, ("invalid", "not_started"))
        yield console.plain(f"See what went wrong with  ara logs {shlex.quote(claim['id'])}")


def report_lines(report: RunReport) -> Iterator[str]:
    claims = {claim["id"]: claim for claim in report["claims"]}
    ended = [run for run in report["runs"] if run["ended"]]
    counted = [
        claims[name] for name in dict.fromkeys(run["claim"] for run in ended if not run["exploratory"])
    ]
    if len(counted) == 1:
        from ara_cli.report.claim import claim_in_full

        yield from claim_in_full(counted[0], full=False)
    elif counted:
        yield from (*table.claim_lines(counted), "", table.totals(counted))
    for run in ended:
        if run["exploratory"]:
            yield from _exploration(run, claims[run["claim"]])
            continue
        # What the claim's own lines leave out: these seeds change nothing, or another result stands for them.
        shown = {seed["run"] for seed in claims[run["claim"]]["results"]} if len(counted) == 1 else set()
        unseen = ("not_started", "cancelled", "interrupted", *(() if run["run"] in shown else ("invalid",)))
        yield from _seed_lines(run, unseen)
    for run in report["runs"]:
        if not run["ended"]:
            left = plural(sum(seed["verdict"] == "unfinished" for seed in run["seeds"]), "seed")
            yield console.plain(f"{run['claim']}  run {run['run']}: {left} under way")
    if under_way := {run["claim"] for run in report["runs"] if not run["ended"]}:
        name = console.plain(shlex.quote(under_way.pop())) if len(under_way) == 1 else "ID"
        steps = [
            Step(command=f"ara logs {name} -f", why="to follow"),
            Step(command="ara collect --wait", why="to fetch the results"),
            Step(command=f"ara cancel {name}", why="to stop"),
        ]
        yield from table.step_lines(steps, console.in_colour(sys.stdout))


def cancelled_lines(report: RunReport) -> Iterator[str]:
    for run in report["runs"]:
        yield from _seed_lines(run)
    yield from ("", *table.claim_lines(report["claims"]))
