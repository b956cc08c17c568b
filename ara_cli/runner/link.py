"""One connection to the worker on a host: through ssh, or through a shell for Slurm on this machine."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, cast

from ara_cli.errors import HostError
from ara_cli.hashing import hash_bytes
from ara_cli.runner.transport import prelude
from ara_cli.runner.work import Observer
from ara_cli.spec.config import Host

_MARKER = b"@@ara "

# Any Python can run this far enough to say that it is too old.
_BOOT = """
import json, os, sys
def say(word):
    sys.stdout.write("\\n@@" + "ara " + word + "\\n")
    sys.stdout.flush()
if sys.version_info < (3, 8):
    sys.exit("Python %s is too old: the worker needs 3.8 or later" % sys.version.split()[0])
workdir, version = json.loads(sys.argv[1])
workdir = os.path.abspath(os.path.expanduser(workdir))
home = os.path.join(workdir, "worker", version)
if not os.path.exists(home):
    say("send")
    draft = home + "." + os.urandom(4).hex()
    try:
        for name, text in json.loads(sys.stdin.buffer.readline()).items():
            path = os.path.join(draft, "_ara_worker", name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "w", encoding="utf-8") as file:
                file.write(text)
    except (OSError, ValueError) as error:
        sys.exit("cannot install the worker: %s" % error)
    try:
        os.rename(draft, home)
    except OSError:
        pass
sys.path[0] = home
from _ara_worker.runner.worker.server import serve
say("ready")
serve(workdir)
"""

_SSH_FAILED = 255
_QUIET_SECONDS = 2
_terminal = threading.Lock()
_SET_PYTHON = "set the host's `python` in ara.yaml, or put one on the PATH with `setup`"
_MENDS = (
    (
        "Host key verification failed",
        "if you trust the key, mend known_hosts and connect once with plain ssh",
    ),
    ("Permission denied (", "load your key with ssh-add, or name it in your ssh config"),
    ("its setup failed", "mend the host's `setup` in ara.yaml"),
    ("worker: [Errno", "set the host's `workdir` in ara.yaml to a folder that you can write"),
    ("ssh: ", "check that plain ssh reaches it; ara uses your ssh config"),
    ("too old", _SET_PYTHON),
)


class LinkLost(HostError):
    """The state of the last request is unknown."""


def _worker_sources() -> bytes:
    package = Path(__file__).parent.parent
    files = [package / "hashing.py"]
    for folder in ("portable", "runner/worker"):
        files += sorted(package.glob(f"{folder}/**/*.py"))
    sources = {str(file.relative_to(package)): file.read_text(encoding="utf-8") for file in files}
    return json.dumps({"__init__.py": "", "runner/__init__.py": "", **sources}).encode() + b"\n"


def _command(host: Host, version: str) -> list[str]:
    python = host.python or ("python3" if host.ssh else sys.executable)
    python = "~/" + shlex.quote(python[2:]) if python.startswith("~/") else shlex.quote(python)
    arguments = shlex.join(["-c", f"exec({_BOOT!r})", json.dumps([host.workdir, version])])
    script = f"{prelude(host)}\nexec {python} {arguments}".strip()
    if not host.ssh:
        return ["bash", "-c", script]
    # ssh takes the first value of each option, so the user's come first.
    ours = ["-T", "-o", "ServerAliveInterval=15", "-o", "ConnectTimeout=30", "-o", "RemoteCommand=none"]
    return ["ssh", *host.ssh_options, *ours, "--", host.ssh, script]


class Link:
    def __init__(self, name: str, host: Host, root: str, observer: Observer) -> None:
        self.name, self.ready = name, False
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the link)
        may_prompt = bool(host.ssh) and sys.stderr.isatty()
        if may_prompt:
            observer.make_way()
        with _terminal if may_prompt else contextlib.nullcontext(), self._showing_what_it_says(observer):
            self._connect(host, root)

    @contextlib.contextmanager
    def _showing_what_it_says(self, observer: Observer) -> Iterator[None]:
        """A connection that takes its time may be waiting for a sign-in that its banner asks for."""
        is_over = threading.Event()

        def show() -> None:
            shown, pause = 0, float(_QUIET_SECONDS)
            while not is_over.wait(pause):
                words = os.pread(self.errors.fileno(), 1 << 16, shown)
                shown, pause = shown + len(words), 0.2
                for line in words.decode(errors="replace").splitlines():
                    observer.note(f"{self.name}: {line}")

        threading.Thread(target=show, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()

    def _connect(self, host: Host, root: str) -> None:
        sources = _worker_sources()
        argv = _command(host, hash_bytes(sources)[:16])
        try:
            self.process = subprocess.Popen(
                argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                cwd=root,
                start_new_session=not host.ssh,  # Ctrl-C must not cut sbatch short; ssh needs the terminal
            )
        except OSError as error:
            raise HostError(
                f"host {self.name}: cannot run {argv[0]}: {error.strerror}", f"install {argv[0]}"
            ) from None
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = cast(IO[bytes], self.process.stdout)
        for line in self.replies:  # past whatever a login script prints
            if line == _MARKER + b"ready\n":
                self.ready = True
                return
            if line == _MARKER + b"send\n":
                self._send([sources])
        raise self.lost()

    def _send(self, parts: Iterable[bytes]) -> None:
        with contextlib.suppress(BrokenPipeError):  # the reply, or the lack of one, will say why
            self.requests.writelines(parts)
            self.requests.flush()

    def call(self, verb: str, payload: Iterable[bytes] = (), /, **arguments: object) -> Any:
        self._send([json.dumps({"verb": verb, **arguments}).encode() + b"\n"])
        self._send(payload)
        line = self.replies.readline()
        if not line.endswith(b"\n"):
            raise self.lost()
        reply = json.loads(line)
        if "refusal" in reply:
            cause, *mends = reply["refusal"]
            raise HostError(f"host {self.name}: {cause}", *mends)
        return reply["value"]

    def lost(self) -> LinkLost:
        """In ssh's or the host's own words, the last of which are most to the point."""
        self.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        self.errors.seek(0)
        words = self.errors.read().decode(errors="replace")
        lines = [line.strip("@ \t") for line in words.splitlines() if line.strip("@ \t")][-16:]
        code = self.process.returncode
        mend = next((mend for sign, mend in _MENDS if sign in "\n".join(lines[-3:])), "")
        if not mend and not self.ready and code not in (_SSH_FAILED, None):
            return LinkLost(
                f"host {self.name}: its Python ended with exit code {code} before it answered",
                *lines,
                _SET_PYTHON,
            )
        last = lines.pop() if lines else "the connection ended"
        return LinkLost(f"host {self.name}: {last}", *lines, mend or f"test it with  ara hosts {self.name}")

    def close(self) -> None:
        """ssh then ends by itself. It is never killed: under ControlMaster it carries other sessions too."""
        with contextlib.suppress(OSError):
            self.requests.close()
        self.replies.close()
