"""The command line that starts a worker process."""

from __future__ import annotations

import os
import sys


def worker_argv(*arguments: str) -> list[str]:
    """On a host this package has another name, so as not to clash with a probe's own `ara_cli`."""
    above_package = os.path.abspath(__file__).rsplit(os.sep, 4)[0]
    code = f"import sys; sys.path[0] = sys.argv.pop(1); from {__package__}.entry import main; main()"
    return [sys.executable, "-u", "-c", code, above_package, *arguments]
