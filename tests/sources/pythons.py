"""Finds a release of Python other than this one that can run ara. As a program, it prints its path."""

import glob
import os
import shutil
import subprocess
import sys
from pathlib import Path

_OURS = Path(__file__).parents[2] / ".venv/other-python/bin/python"


def _release(python):
    try:
        done = subprocess.run([python, "-c", "import sys; print(sys.version_info[1])"], capture_output=True)
    except OSError:
        return 0
    return int(done.stdout or 0) if done.returncode == 0 else 0


def other_python():
    named = [shutil.which(f"python3.{minor}") for minor in range(20, 10, -1)]
    from_pyenv = sorted(glob.glob(os.path.expanduser("~/.pyenv/versions/3.1[1-9]*/bin/python")), reverse=True)
    for python in filter(None, [str(_OURS), *from_pyenv, *named]):
        if 11 <= _release(python) != sys.version_info[1]:
            return python
    return None


if __name__ == "__main__":
    found = other_python()
    print(found)
    sys.exit(found is None)
