"""How a worker process is started."""

from __future__ import annotations

import os
import sys

from .batch import Batch, Refusal


def worker_argv(batch: Batch) -> list[str]:
    """On a host this package has another name, so as not to clash with a probe's own `ara_cli`."""
    above_package = os.path.abspath(__file__).rsplit(os.sep, 4)[0]
    code = f"import sys; sys.path[0] = sys.argv.pop(1); from {__name__} import main; main()"
    return [sys.executable, "-c", code, above_package, batch.folder]


def main() -> None:
    from .supervisor import run_batch, run_task

    del sys.path[0]
    batch = Batch(sys.argv[1])
    if not os.path.exists(batch.plan_file):  # cancelled and cleared while it waited for its launcher
        return
    try:
        if sys.argv[2:]:
            run_task(batch, int(sys.argv[2]) + int(os.environ["SLURM_ARRAY_TASK_ID"]))
        else:
            run_batch(batch)
    except Refusal as refusal:
        sys.exit(refusal.args[0])
