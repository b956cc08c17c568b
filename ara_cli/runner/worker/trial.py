"""The folder in which one trial runs."""

from __future__ import annotations

import os


class NoResult(Exception):
    """The trial leaves no result. The argument is the cause."""


class TrialFolder:
    """Whoever creates this folder runs the trial, so no trial starts twice."""

    def __init__(self, job_folder: str, seed: int, root: str = "", large: str = "", label: str = "") -> None:
        self.seed = seed
        self.root = root  # of the project, or of the copy that the trial runs in
        self.large = large  # where its outputs go that stay out of git
        self.large_label = label  # that place, as the record names it
        self.job_folder = job_folder  # shared by the seeds of one arm of one run
        self.folder = os.path.join(job_folder, f"seed-{seed}")
        self.out = self.path("out")
        self.log = self.path("log.txt")
        self.stdout = self.path("stdout.txt")
        self.notes = self.path("notes")  # what the hook saw; it opens with what a shared import did
        self.files = self.path("files")  # what becomes the trial's folder of evidence
        self.done = self.path("done.json")

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)
