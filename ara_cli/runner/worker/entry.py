"""What a worker process does, by its arguments."""

from __future__ import annotations

import os
import sys

from . import facts, function, standby, supervisor
from .batch import Batch, Refusal
from .files import read_json, write_json


def _work(verb: str, path: str, *arguments: str) -> None:
    if verb == "call":
        function.call_and_exit(read_json(path), quickly=False)
    if verb == "survey":
        write_json(path, facts.survey(arguments[0]))
        return
    batch = Batch(path)
    if not os.path.exists(batch.plan_file):  # cancelled and cleared while it waited for its launcher
        return
    if verb == "task":
        supervisor.run_task(batch, int(arguments[0]))
    else:
        supervisor.run_batch(batch)


def main() -> None:
    del sys.path[0]
    if sys.argv[1] == "standby":
        sys.argv[1:] = ["batch", standby.await_batch()]
    try:
        _work(*sys.argv[1:])
    except Refusal as refusal:
        sys.exit(refusal.args[0])
