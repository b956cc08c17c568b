"""Runs trials on a host, from a copy of their sources."""

import functools
import os
import shutil
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ara_cli.errors import HostError
from ara_cli.hashing import chunks, hash_file
from ara_cli.runner.link import Link, LinkLost
from ara_cli.runner.transport import Shipment, kind_of
from ara_cli.runner.work import Observer
from ara_cli.runner.worker.batch import Batch, Job, Outcome, Plan, Progress, Refusal, Wanted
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
    def __init__(self, name: str, host: Host, folder: str, root: str, observer: Observer) -> None:
        self.name, self.host, self.root, self.observer = name, host, root, observer
        self.batch = Batch(folder)
        self.pauses = (0.02, 5.0) if kind_of(host) == "ssh" else (0.1, 10.0)
        self._link: Link | None = None
        self._reached = False

    def _with_link(self, use: Callable[[Link], Value]) -> Value:
        """Every request is safe to repeat, so a link that worked and then dropped is opened again."""
        delays = iter(RECONNECT_AFTER)
        while True:
            try:
                self._link = self._link or Link(self.name, self.host, self.root, self.observer)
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

    def survey(self, plan: Plan, device: str) -> dict[str, Any]:
        return dict(self._with_link(lambda link: link.call("survey", plan=plan, device=device)))

    def has_large(self, files: list[tuple[str, str]]) -> list[bool]:
        return list(self._with_link(lambda link: link.call("has_large", files=files)))

    def _send_missing(self, paths: dict[str, str], link: Link) -> None:
        if missing := link.call("missing", digests=list(paths)):
            sizes = [(digest, os.path.getsize(paths[digest])) for digest in missing]
            content = (chunk for digest, size in sizes for chunk in _exactly(size, paths[digest]))
            link.call("store", content, files=sizes)

    def prepare(self, plan: Plan, jobs: list[Job], shipment: Shipment) -> str:
        digest_of = functools.cache(hash_file)
        paths = dict(shipment.steps)
        files: dict[str, list[tuple[str, str, int]]] = {run: [] for run in shipment.copies}
        for run, needed in shipment.copies.items():
            for name, path in needed.items():
                paths[digest_of(path)] = path
                files[run].append((name, digest_of(path), os.stat(path).st_mode & 0o777))
        self._with_link(functools.partial(self._send_missing, paths))
        # Records hold no absolute path.
        workdir = "<workdir>" if os.path.isabs(self.host.workdir) else self.host.workdir
        for job in jobs:
            job["root"] = job["large"] = ""  # the host has its own
            job["large_label"] = f"{self.name}:{workdir}/large/{job['run']}"
        steps, data_root = list(shipment.steps), self.host.data_root
        return str(
            self._call("prepare", plan=plan, jobs=jobs, files=files, step_files=steps, data_root=data_root)
        )

    def start(self) -> None:
        self._call("start")

    def _fetch(self, outcomes: list[Outcome], link: Link) -> None:
        wanted, places = [], []
        for outcome in outcomes:
            folder = self.batch.trial_files(outcome["job"], outcome["seed"]).files
            shutil.rmtree(folder, ignore_errors=True)
            os.makedirs(folder)
            for name, digest in outcome["record"].get("files", {}).items():
                wanted.append((outcome["job"], outcome["seed"], name))
                places.append((os.path.join(folder, name), digest))
        sizes = link.call("fetch", batch=self.batch.name, files=wanted)
        for (_, seed, name), (path, digest), size in zip(wanted, places, sizes, strict=True):
            try:
                receive_file(link.replies, size, path, digest)
            except EOFError:
                raise link.lost() from None
            except Refusal:
                raise HostError(f"host {self.name}: {name} of seed {seed} does not match its hash") from None

    def _require_in_its_place(self, outcome: Outcome, wanted: Wanted) -> None:
        names = outcome["record"].get("files", {})
        strays = [name for name in names if {"", ".", "..", ".git"} & set(name.split("/"))]
        if strays or outcome["seed"] not in wanted.get(outcome["job"], ()):
            raise HostError(f"host {self.name}: refused a file that lies outside its seed: {strays}")

    def poll(self, wanted: Wanted) -> Progress:
        progress: Progress = self._call("poll", wanted=wanted)
        for outcome in progress["done"]:
            self._require_in_its_place(outcome, wanted)
        if progress["done"]:
            self._with_link(functools.partial(self._fetch, progress["done"]))
        return progress

    def cancel(self, jobs: list[str]) -> None:
        self._call("cancel", jobs=jobs)

    def read_log(self, job: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        text, offset = self._call("read_log", job=job, seed=seed, stream=stream, offset=offset)
        return text, offset

    def clear(self) -> None:
        self._call("clear")

    def let_go(self) -> None:
        if self._link:
            self._link.close()
        self._link = None
