"""Answers a client over stdin and stdout: a line of JSON each way, and after it any files' bytes."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
from typing import IO, Any

from ...hashing import CHUNK, chunks, hash_file
from . import control, copies, steps
from .batch import Batch, Job, Plan, Refusal, Wanted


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

    def _large(self, name: str) -> str:
        return os.path.join(self.workdir, "large", name)

    def survey(self, plan: Plan, device: str) -> dict[str, Any]:
        batch = self._batch(f".test-{os.urandom(4).hex()}")
        os.makedirs(batch.folder)
        try:
            return control.rehearse(batch, plan, device)
        finally:
            batch.remove()

    def has_large(self, files: list[tuple[str, str]]) -> list[bool]:
        """Each file is a name below large/, and its hash."""
        os.makedirs(os.path.join(self.workdir, "batches"), exist_ok=True)
        with control.lasting_hasher(os.path.join(self.workdir, "batches")) as hasher:
            return [steps.is_intact(self._large(name), digest, hasher) for name, digest in files]

    def _is_stored(self, digest: str) -> bool:
        return os.path.exists(self._stored(digest)) and hash_file(self._stored(digest)) == digest

    def missing(self, digests: list[str]) -> list[str]:
        return [digest for digest in digests if not self._is_stored(digest)]

    def store(self, files: list[tuple[str, int]]) -> None:
        for digest, size in files:
            receive_file(sys.stdin.buffer, size, self._stored(digest), digest)

    def _settle_in(self, job: Job) -> None:
        job["root"] = os.path.join(self.workdir, "runs", job["run"])
        job["large"] = self._large(job["run"])
        for inputs in job["steps"].values():
            for step in inputs.values():
                if step["large"]:
                    step["large"] = self._large(step["large"])

    def prepare(
        self,
        batch: str,
        plan: Plan,
        jobs: list[Job],
        files: dict[str, list[tuple[str, str, int]]],
        step_files: list[str],
        data_root: str,
    ) -> str:
        """`files` has the name, hash and mode of each file of each run."""
        folder = self._batch(batch)
        for job in jobs:
            self._settle_in(job)
        for run, listed in files.items():
            stored = [(name, self._stored(digest), digest) for name, digest, _ in listed]
            modes = {name: mode for name, _, mode in listed}
            copies.make(folder, [job for job in jobs if job["run"] == run], stored, modes, data_root)
        copies.add_step_files(folder, {digest: self._stored(digest) for digest in step_files})
        try:
            return control.prepare(folder, plan, jobs)
        except Refusal:
            self.clear(batch)
            raise

    def start(self, batch: str) -> None:
        control.start(self._batch(batch))

    def poll(self, batch: str, wanted: Wanted) -> object:
        return control.poll(self._batch(batch), wanted)

    def fetch(self, batch: str, files: list[tuple[str, int, str]]) -> list[int]:
        folder = self._batch(batch)
        self.attachments = [
            os.path.join(folder.trial_files(job, seed).files, name) for job, seed, name in files
        ]
        return [os.path.getsize(path) for path in self.attachments]

    def cancel(self, batch: str, jobs: list[str]) -> None:
        control.cancel(self._batch(batch), jobs)

    def read_log(self, batch: str, job: str, seed: int, stream: str, offset: int) -> tuple[str, int]:
        return control.read_log(self._batch(batch), job, seed, stream, offset)

    def clear(self, batch: str) -> None:
        folder = self._batch(batch)
        copies.remove(folder)
        folder.remove()
        with contextlib.suppress(FileNotFoundError):
            os.remove(folder.deletion_notice)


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
