"""Answers a client over stdin and stdout: a line of JSON each way, and after it any files' bytes."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import sys
from typing import IO, Any

from ...hashing import CHUNK, chunks, hash_file
from . import control, facts, slurm
from .batch import Batch, Job, Plan, Refusal, read_json, write_json


def receive_file(stream: IO[bytes], size: int, path: str, expected: str) -> None:
    """The file appears only if all of it came, with the right hash."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.getpid()}.part"
    try:
        with open(draft, "wb") as file:
            while size:
                chunk = stream.read(min(size, CHUNK))
                if not chunk:
                    raise EOFError
                size -= file.write(chunk)
        if hash_file(draft) != expected:
            raise Refusal("a file changed while it was being sent", "try again")
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


class Server:
    def __init__(self, workdir: str) -> None:
        self.workdir = workdir
        self.attachments: list[str] = []

    def _batch(self, name: str) -> Batch:
        return Batch(os.path.join(self.workdir, "batches", name))

    def _stored(self, digest: str) -> str:
        return os.path.join(self.workdir, "store", digest)

    def survey(self, options: dict[str, str | None] | None, device: str | None) -> dict[str, Any]:
        found = facts.survey(device)
        if options is not None:
            found["partitions"] = slurm.partitions(options)
            found["devices"] = ["those that Slurm gives each job"]
        return found

    def missing(self, digests: list[str]) -> list[str]:
        return [d for d in digests if not os.path.exists(self._stored(d)) or hash_file(self._stored(d)) != d]

    def store(self, files: list[tuple[str, int]]) -> None:
        for digest, size in files:
            receive_file(sys.stdin.buffer, size, self._stored(digest), digest)

    def _copy_sources(self, job: Job, files: list[tuple[str, str, int]], data_root: str) -> None:
        def place(name: str) -> str:
            path = os.path.join(job["root"], name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            return path

        place(job["result"][0])  # scripts expect the folder of a fixed result to be there
        for name, digest, mode in files:
            shutil.copyfile(self._stored(digest), place(name))
            os.chmod(place(name), mode | 0o600)
        for name in sorted(job["data"]):
            path = os.path.join(job["root"], name)
            if os.path.isdir(path) and not os.path.islink(path):
                with contextlib.suppress(OSError):
                    os.rmdir(path)
            if not os.path.lexists(path):
                os.symlink(os.path.abspath(os.path.join(os.path.expanduser(data_root), name)), place(name))

    def prepare(self, batch: str, plan: Plan, jobs: list[Job], files: dict[str, Any], data_root: str) -> str:
        for job in jobs:
            job["root"] = os.path.join(self.workdir, "runs", job["run"])
            job["large"] = os.path.join(self.workdir, "large", job["run"])
            self._copy_sources(job, files[job["run"]], data_root)
        os.makedirs(self._batch(batch).folder, exist_ok=True)
        write_json(self._batch(batch).path("shipped.json"), files)
        try:
            return control.prepare(self._batch(batch), plan, jobs)
        except Refusal:
            self.clear(batch)
            raise

    def start(self, batch: str) -> None:
        control.start(self._batch(batch))

    def poll(self, batch: str, wanted: dict[str, list[int]]) -> object:
        return control.poll(self._batch(batch), wanted)

    def fetch(self, batch: str, files: list[tuple[str, int, str]]) -> list[int]:
        self.attachments = [
            os.path.join(self._batch(batch).seed(run, n).files, name) for run, n, name in files
        ]
        return [os.path.getsize(path) for path in self.attachments]

    def cancel(self, batch: str, run: str) -> None:
        control.cancel(self._batch(batch), run)

    def read_log(self, batch: str, run: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        return control.read_log(self._batch(batch), run, seed, stream, offset)

    def clear(self, batch: str) -> None:
        """Removes the copies of the sources. What a probe wrote beside them stays."""
        shipped = self._batch(batch).path("shipped.json")
        for run, files in read_json(shipped).items() if os.path.exists(shipped) else ():
            root = os.path.join(self.workdir, "runs", run)
            for name, digest, _ in files:
                with contextlib.suppress(OSError):
                    if hash_file(os.path.join(root, name)) == digest:
                        os.remove(os.path.join(root, name))
            for folder, folders, names in os.walk(root, topdown=False):
                for path in (os.path.join(folder, name) for name in folders + names):
                    if os.path.islink(path):  # to data
                        os.remove(path)
                with contextlib.suppress(OSError):
                    os.rmdir(folder)
        self._batch(batch).remove()


def serve(workdir: str) -> None:
    signal.signal(signal.SIGHUP, lambda *_: None)  # finish the request in hand if the link drops
    server, out = Server(os.path.realpath(workdir)), sys.stdout.buffer
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            reply = {"value": getattr(server, request.pop("verb"))(**request)}
        except Refusal as refusal:
            reply = {"refusal": refusal.args}
        except OSError as error:
            reply = {"refusal": [str(error), "check the space and permissions of the host's `workdir`"]}
        out.write(json.dumps(reply).encode() + b"\n")
        out.flush()
        if "refusal" in reply:  # what follows may be the rest of a file, and no request
            return
        for path in server.attachments:
            out.writelines(chunks(path))
        server.attachments = []
        out.flush()
