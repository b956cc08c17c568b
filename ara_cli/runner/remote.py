"""Runs seeds on a host, from a copy of their sources: directly, or through Slurm."""

import functools
import os
import shutil
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ara_cli.errors import HostError
from ara_cli.hashing import chunks, hash_file
from ara_cli.runner.backend import Shipment
from ara_cli.runner.link import Link, LinkLost, prelude
from ara_cli.runner.worker.batch import Batch, Job, Plan, Progress, Refusal
from ara_cli.runner.worker.server import receive_file
from ara_cli.spec.config import Host

Value = TypeVar("Value")

RECONNECT_AFTER = (0, 1, 2, 4)


def _exactly(size: int, path: str) -> Iterator[bytes]:
    """The host waits for as many bytes as were announced, even of a file that is being rewritten."""
    for chunk in chunks(path):
        size -= len(chunk)
        if size < 0:
            break
        yield chunk
    if size:
        raise HostError(f"{os.path.basename(path)} changed while it was being sent", "try again")


class Remote:
    def __init__(self, name: str, host: Host, folder: str, root: str) -> None:
        self.name, self.host, self.root = name, host, root
        self.batch = Batch(folder)
        self.pauses = (0.02, 5.0) if host.slurm is None else (0.3, 30.0)
        self._link: Link | None = None
        self._reached = False

    def _with_link(self, use: Callable[[Link], Value]) -> Value:
        """Every request is safe to repeat, so a link that worked and then dropped is opened again."""
        delays = iter(RECONNECT_AFTER)
        while True:
            try:
                self._link = self._link or Link(self.name, self.host, self.root)
                self._reached = True
                return use(self._link)
            except LinkLost:
                self._link = None
                delay = next(delays, None)
                if delay is None or not self._reached:
                    raise
                time.sleep(delay)
            except BaseException:
                self.let_go()  # bytes of this exchange may still be on their way
                raise

    def _call(self, verb: str, **arguments: object) -> Any:
        return self._with_link(lambda link: link.call(verb, batch=self.batch.name, **arguments))

    def survey(self, device: str | None) -> dict[str, Any]:
        return dict(self._with_link(lambda link: link.call("survey", options=self.host.slurm, device=device)))

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str:
        digest_of = functools.cache(hash_file)
        files = {
            run: [(name, digest_of(path), os.stat(path).st_mode & 0o777) for name, path in needed.items()]
            for run, needed in shipment.items()
        }
        paths = {digest_of(path): path for needed in shipment.values() for path in needed.values()}

        def send_missing(link: Link) -> None:
            if missing := link.call("missing", digests=list(paths)):
                sizes = [(digest, os.path.getsize(paths[digest])) for digest in missing]
                content = (chunk for digest, size in sizes for chunk in _exactly(size, paths[digest]))
                link.call("store", content, files=sizes)

        self._with_link(send_missing)
        workdir = "<workdir>" if os.path.isabs(self.host.workdir) else self.host.workdir
        label = f"{self.name}:{workdir}/large"  # for records, which hold no absolute path
        there = [{**job, "root": "", "package": [], "large_label": f"{label}/{job['run']}"} for job in jobs]
        plan_there = {**plan, "remote": True, "attached": False, "hashes": {}, "prelude": prelude(self.host)}
        return str(
            self._call("prepare", plan=plan_there, jobs=there, files=files, data_root=self.host.data_root)
        )

    def start(self) -> None:
        self._call("start")

    def _fetch(self, outcomes: list[dict[str, Any]], link: Link) -> None:
        files = [(o["run"], o["seed"], name, digest) for o in outcomes for name, digest in o["files"].items()]
        for outcome in outcomes:
            folder = self.batch.seed(outcome["run"], outcome["seed"]).files
            shutil.rmtree(folder, ignore_errors=True)
            os.makedirs(folder)
        sizes = link.call("fetch", batch=self.batch.name, files=[file[:3] for file in files])
        for (run, seed, name, digest), size in zip(files, sizes, strict=True):
            try:
                receive_file(link.replies, size, os.path.join(self.batch.seed(run, seed).files, name), digest)
            except EOFError:
                raise link.lost() from None
            except Refusal:
                raise HostError(f"host {self.name}: {name} of seed {seed} does not match its hash") from None

    def poll(self, wanted: dict[str, list[int]]) -> Progress:
        progress: Progress = self._call("poll", wanted=wanted)
        for outcome in progress["done"]:
            strays = [name for name in outcome["files"] if {"", ".", "..", ".git"} & set(name.split("/"))]
            if strays or outcome["seed"] not in wanted.get(outcome["run"], ()):
                raise HostError(f"host {self.name}: refused a file that lies outside its seed: {strays}")
        if progress["done"]:
            self._with_link(functools.partial(self._fetch, progress["done"]))
        return progress

    def cancel(self, run: str) -> None:
        self._call("cancel", run=run)

    def read_log(self, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        text, offset = self._call("read_log", run=run, seed=seed, stream=stream, offset=offset)
        return text, offset

    def clear(self) -> None:
        self._call("clear")

    def let_go(self) -> None:
        if self._link:
            self._link.close()
        self._link = None
