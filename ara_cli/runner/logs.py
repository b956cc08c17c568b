"""What the trials of a run have printed, whether they are filed or still running."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ara_cli.ledger.read import read_file
from ara_cli.model.evidence import Run
from ara_cli.model.trial import Trial
from ara_cli.portable.names import LOG, STDOUT
from ara_cli.runner.pending import Pending
from ara_cli.runner.worker.batch import tasks_of
from ara_cli.runner.worker.files import pauses
from ara_cli.runner.worker.pack import LOG_HEAD, LOG_TAIL

_STREAMS = {"stdout": STDOUT, "log": LOG}

Key = tuple[int, int]  # an arm's index in its run, and a seed


class Line(NamedTuple):
    seed: int | None  # None for a word of ours
    text: str
    arm: str = ""


def trial_words(arm: str, seed: int) -> str:
    return f"{arm} seed {seed}".strip()


def _split(text: str) -> list[str]:
    return [line for line in text.replace("\r", "\n").split("\n") if line]


@dataclass
class _Place:
    """How much of a running trial's stream has been shown."""

    offset: int = 0
    lines: int = 0


class LogReader:
    """Gives each line of the chosen trials once."""

    def __init__(self, root: str, run: Run, chosen: set[Key], read_again: Callable[[], Run]) -> None:
        self.root, self.run, self.read_again = root, run, read_again
        self.left = set(chosen)
        self.places: defaultdict[tuple[Key, str], _Place] = defaultdict(_Place)

    def _rest(self, trial: Trial, name: str, place: _Place) -> list[str]:
        content = read_file(self.root, trial.folder, name)
        whole = trial.record.kept.get(name)
        if place.offset and whole and whole.size > LOG_HEAD + LOG_TAIL:  # an excerpt: only its end lines up
            return _split(
                content[max(0, len(content) - whole.size + place.offset) :].decode(errors="replace")
            )
        return _split(content.decode(errors="replace"))[place.lines :]

    def filed(self) -> Iterator[Line]:
        for trial in self.run.trials:
            key, arm = (trial.record.arm, trial.seed), str(trial.arm)
            if key not in self.left:
                continue
            self.left.remove(key)
            for stream, name in _STREAMS.items():
                for text in self._rest(trial, name, self.places[key, stream]):
                    yield Line(trial.seed, text, arm)
                if whole := trial.record.kept.get(name):
                    yield Line(None, f"{trial_words(arm, trial.seed)}: the whole log is at {whole.place}")
            if trial.record.cause:
                yield Line(None, f"{trial_words(arm, trial.seed)}: {trial.record.cause}")

    def newly_filed(self) -> Iterator[Line]:
        self.run = self.read_again()
        return self.filed()

    def _running(self, batch: Pending, job: str, seed: int) -> Iterator[Line]:
        for stream in _STREAMS:
            place = self.places[(batch.jobs[job]["arm"], seed), stream]
            while True:
                text, place.offset = batch.backend.read_log(job, seed, stream, place.offset)
                if not text:
                    break
                for line in _split(text):
                    place.lines += 1
                    yield Line(seed, line, batch.jobs[job]["label"])

    def live(self, batch: Pending, follow: bool) -> Iterator[Line]:
        arms = {job: batch.jobs[job]["arm"] for job in batch.jobs_of(self.run.start.id)}
        waiting = ""
        for pause in pauses(0.2, batch.backend.pauses[1]):
            step = batch.step()
            unfiled = {(arms[job], seed) for job, seed in tasks_of(batch.wanted()) if job in arms}
            if self.left - unfiled:
                yield from self.newly_filed()
            for job, seed in step.running:
                if job in arms and (arms[job], seed) in self.left:
                    yield from self._running(batch, job, seed)
            if step.waiting and step.waiting != waiting:
                waiting = step.waiting
                yield Line(None, f"waiting for {waiting}")
            if step.is_away:
                yield Line(None, f"the run's folder is not on {batch.host_name} just now")
            if not follow or batch.is_over or step.is_away or not self.left & unfiled:
                break
            time.sleep(pause)
        batch.let_go()
