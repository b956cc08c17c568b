"""Runs `ara` in a fork of a process that has imported it, since start-up is most of a short command's time.

The fork calls the real entry point, with its own folder, environment, streams and exit code.
"""

import functools
import gc
import importlib
import itertools
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile

_READ_AT_START_UP = ("PYTHON", "LANG", "LC_")
_SERVERS = 2  # each has its own hash seed, so that a dependence on the order of a set still shows
_turns = itertools.cycle(range(_SERVERS))


def start_up_part(env):
    return tuple(sorted(pair for pair in env.items() if pair[0].startswith(_READ_AT_START_UP)))


@functools.cache
def _server(start_up, number):
    """It ends with this process."""
    ours, its = socket.socketpair()
    quiet = subprocess.DEVNULL
    with its:
        process = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=its, stdout=quiet, env=dict(start_up)
        )
    return ours, process


def run(arguments, folder, env, timeout):
    """The exit code, and what it printed on each stream."""
    server, _ = _server(start_up_part(env), next(_turns))
    ours, its = socket.socketpair()
    with ours, tempfile.TemporaryFile("a+") as out, tempfile.TemporaryFile("a+") as err:
        with its:
            socket.send_fds(server, [b"."], [its.fileno(), out.fileno(), err.fileno()])
        ours.settimeout(timeout)
        ours.sendall(json.dumps([arguments, str(folder), env]).encode() + b"\n")
        code = int(ours.recv(16))
        out.seek(0)
        err.seek(0)
        return code, out.read(), err.read()


def _preload():
    from ara_cli.ledger.formats import _adapter
    from ara_cli.model.records import AnyDecision, AnyOfRun
    from ara_cli.spec.claim import Claim
    from ara_cli.spec.config import Config

    for package in ("cli", "commands"):
        for module in pkgutil.iter_modules(importlib.import_module(f"ara_cli.{package}").__path__):
            importlib.import_module(f"ara_cli.{package}.{module.name}")
    for name in ("project.survey", "report.runs", "report.claim", "report.progress", "runner.local"):
        importlib.import_module(f"ara_cli.{name}")
    for kinds in (AnyOfRun, AnyDecision):
        _adapter(kinds)
    for model in (Claim, Config):
        model.model_rebuild()
    gc.freeze()


def _become_ara(request, out, err):
    arguments, folder, env = json.loads(request)
    for stream, handle in enumerate((os.open(os.devnull, os.O_RDONLY), out, err)):
        os.dup2(handle, stream)
        os.close(handle)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["ara", *arguments]
    importlib.import_module("ara_cli.__main__").main()
    sys.exit()


def _answer(caller, out, err):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=caller) as line:
        with line.makefile() as text:
            request = text.readline()
        if command := os.fork():
            line.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(command, 0)[1]))
            os._exit(0)
    _become_ara(request, out, err)


def _serve():
    _preload()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while handles := socket.recv_fds(requests, 1, 3)[1]:
        if os.fork() == 0:
            requests.close()
            _answer(*handles)
        for handle in handles:
            os.close(handle)


if __name__ == "__main__":
    _serve()
