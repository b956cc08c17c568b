"""Keeps the hook on the path of a Python that a wrapper starts after it has set PYTHONPATH anew.

Programs that start Python are found through small scripts that put the hook back. Bash also puts it back
before each command, which covers a Python named by its path, and a wrapper that activates an environment.
"""

from __future__ import annotations

import os
import shlex
import shutil
import sys

from .hook.sitecustomize import FOLDER

_PROGRAMS = (
    *("python", "python3", *(f"python3.{minor}" for minor in range(8, 20))),
    *("torchrun", "accelerate", "deepspeed", "jupyter", "papermill", "pytest", "ipython"),
    *("uv", "poetry", "pixi", "srun", "mpirun", "mpiexec"),
)
_PUT_BACK = """\
case ":${{PYTHONPATH-}}:" in
  *:{hook}:*) ;;
  *) export PYTHONPATH={hook}"${{PYTHONPATH:+:$PYTHONPATH}}" ;;
esac
"""
_NEXT_ON_PATH = """\
set -f; IFS=:
for folder in $PATH; do
  if [ "$folder" != {shims} ] && [ -f "$folder/{name}" ] && [ -x "$folder/{name}" ]; then
    # pyenv and the like look a program up again, and must not find this script.
    rest=; for each in $PATH; do [ "$each" = {shims} ] || rest="${{rest:+$rest:}}$each"; done
    PATH=$rest exec "$folder/{name}" "$@"
  fi
done
echo "{name}: not found" >&2; exit 127
"""
# Passing "$_" leaves that variable as it was.
_BEFORE_EACH_COMMAND = """\
_ara_keep_hook() {{
{put_back}case "$PATH" in {shims}:*) ;; *) PATH={shims}":$PATH" ;; esac
}}
trap '{{ _ara_keep_hook "$_"; }} 2>/dev/null' DEBUG
"""


def own_python(folder: str) -> str:
    return os.path.join(folder, "own", "python")


def _write_script(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o755), "wb") as file:
        file.write(os.fsencode(f"#!/bin/sh\n{text}"))


def install(folder: str) -> None:
    """Writes the scripts there, and changes this process's environment to use them."""
    put_back = _PUT_BACK.format(hook=shlex.quote(FOLDER))
    shims = shlex.quote(folder)
    _write_script(own_python(folder), f'{put_back}exec {shlex.quote(sys.executable)} "$@"\n')
    for name in filter(shutil.which, _PROGRAMS):
        _write_script(os.path.join(folder, name), put_back + _NEXT_ON_PATH.format(shims=shims, name=name))
    for_bash = _BEFORE_EACH_COMMAND.format(put_back=put_back, shims=shims)
    if os.environ.get("BASH_ENV"):
        for_bash = f". {shlex.quote(os.environ['BASH_ENV'])}\n{for_bash}"
    _write_script(os.path.join(folder, "own", "bashrc"), for_bash)
    os.environ["BASH_ENV"] = os.path.join(folder, "own", "bashrc")
    os.environ["PATH"] = os.pathsep.join([folder, os.environ.get("PATH", os.defpath)])
