"""A private sshd and a one-node Slurm, on free ports of 127.0.0.1. Both are plain context managers."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Server = TypeVar("Server")

LOOPBACK = "127.0.0.1"


class Unavailable(Exception):
    """The server is not installed, or does not start here."""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


def _program(name: str) -> str:
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
    if path is None:
        raise Unavailable(f"{name} is not installed")
    return path


@contextlib.contextmanager
def _folder() -> Iterator[Path]:
    """Not pytest's: the path of a socket must be short."""
    with tempfile.TemporaryDirectory(prefix="ara-", dir="/tmp", ignore_cleanup_errors=True) as name:
        yield Path(name)


@contextlib.contextmanager
def _daemon(
    folder: Path, argv: list[str], ready: Callable[[], bool], env: dict[str, str] | None = None
) -> Iterator[None]:
    """Runs in the foreground, as our child, so that stopping it needs no pid file."""
    log = folder / f"{argv[0]}.log"
    with log.open("ab") as file:
        process = subprocess.Popen(
            [_program(argv[0]), *argv[1:]],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            env=os.environ | (env or {}),
        )
    try:
        deadline = time.monotonic() + 60
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise Unavailable(f"{argv[0]} did not start: {log.read_text(errors='replace')[-600:]}")
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


def make_key(path: Path) -> str:
    """Returns the public half."""
    subprocess.run([_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


@dataclass(frozen=True)
class Sshd:
    """Reach it with `ssh -F CONFIG box`. The config sends every name to this server."""

    config: Path
    port: int
    home: Path  # $HOME of its sessions

    def host(self, *ssh_options: str, **fields: object) -> dict[str, object]:
        """An entry for the hosts of ara.yaml."""
        return {"ssh": "box", "ssh_options": ["-F", str(self.config), *ssh_options], **fields}


@contextlib.contextmanager
def sshd(slurm: "Slurm | None" = None) -> Iterator[Sshd]:
    """Its sessions see `slurm`, if one is given."""
    with _folder() as folder:
        server = Sshd(folder / "ssh_config", free_port(), folder / "home")
        server.home.mkdir()
        with contextlib.suppress(OSError):  # only root needs it
            os.makedirs("/run/sshd", exist_ok=True)
        (folder / "known_hosts").write_text(f"box {make_key(folder / 'host')}")
        make_key(folder / "client")
        settings = {
            "ListenAddress": f"{LOOPBACK}:{server.port}",
            "HostKey": folder / "host",
            "AuthorizedKeysFile": folder / "client.pub",
            "AuthenticationMethods": "publickey",
            "PidFile": "none",
            "StrictModes": "no",  # the keys are below /tmp
            "PermitUserRC": "no",
            "DisableForwarding": "yes",
            "SetEnv": f"HOME={server.home} SLURM_CONF={slurm.conf if slurm else os.devnull}",
            "Subsystem": "sftp internal-sftp",
        }
        client = {
            "HostName": LOOPBACK,
            "Port": server.port,
            "User": getpass.getuser(),
            "HostKeyAlias": "box",  # so that the key holds through a relay's port too
            "UserKnownHostsFile": folder / "known_hosts",
            "GlobalKnownHostsFile": os.devnull,
            "IdentityFile": folder / "client",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "BatchMode": "yes",
            "KexAlgorithms": "curve25519-sha256",  # the default costs a tenth of a second a connection
        }
        for path, lines in ((folder / "sshd_config", settings), (server.config, client)):
            path.write_text("".join(f"{key} {value}\n" for key, value in lines.items()))
        with _daemon(folder, ["sshd", "-De", "-f", f"{folder}/sshd_config"], lambda: _listens(server.port)):
            login = [_program("ssh"), "-n", "-F", str(server.config), "box", "true"]
            tried = subprocess.run(login, capture_output=True, text=True)
            if tried.returncode:
                raise Unavailable(f"sshd refuses a login: {tried.stderr.strip()}")
            yield server


@dataclass(frozen=True)
class Slurm:
    """Partitions: `main`; `urgent`, whose jobs pre-empt those of `main`; and `short`, for 30 minutes."""

    conf: Path
    cpus: int = 8  # as configured, whatever the machine has

    @property
    def env(self) -> dict[str, str]:
        """Without it, Slurm's clients look for a controller in DNS."""
        return {"SLURM_CONF": str(self.conf)}

    def ask(self, *argv: str) -> str:
        return subprocess.run(argv, env=os.environ | self.env, capture_output=True, text=True).stdout.strip()


def _loopback_name() -> str:
    """Slurm's daemons listen on whatever the machine's name resolves to."""
    name = socket.gethostname()
    rows = (line.partition("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines())
    if not next((row[0] for row in rows if name in row[1:]), "").startswith("127."):
        raise Unavailable(f"/etc/hosts does not put '{name}' on loopback, so Slurm would listen beyond it")
    return name.partition(".")[0]


@contextlib.contextmanager
def slurm() -> Iterator[Slurm]:
    for program in ("munged", "slurmctld", "slurmd", "sbatch"):
        _program(program)
    node, user, port = _loopback_name(), getpass.getuser(), free_port()
    with _folder() as folder, contextlib.ExitStack() as stack:
        folder.chmod(0o755)
        cluster, munge = Slurm(folder / "slurm.conf"), folder / "munge"
        key = munge.with_suffix(".key")
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        settings = {
            "ClusterName": "test",
            "SlurmctldHost": f"{node}({LOOPBACK})",
            "SlurmctldPort": port,
            "SlurmdPort": free_port(),
            "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
            "SlurmUser": user,
            "SlurmdUser": user,
            "AuthInfo": f"socket={munge}",
            "StateSaveLocation": folder / "state",
            "SlurmdSpoolDir": folder / "spool",
            "SlurmctldPidFile": folder / "slurmctld.pid",
            "SlurmdPidFile": folder / "slurmd.pid",
            "ProctrackType": "proctrack/linuxproc",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
            "SlurmdParameters": "config_overrides",
            "PreemptType": "preempt/partition_prio",
            "PreemptMode": "CANCEL",
            "MailProg": shutil.which("true"),
            "KillWait": 5,
        }
        lines = [f"{name}={value}" for name, value in settings.items()] + [
            f"NodeName={node} NodeAddr={LOOPBACK} CPUs={cluster.cpus} RealMemory=4000",
            "PartitionName=main Nodes=ALL Default=YES",
            "PartitionName=urgent Nodes=ALL PriorityTier=2",
            "PartitionName=short Nodes=ALL MaxTime=30",
        ]
        cluster.conf.write_text("\n".join(lines) + "\n")
        (folder / "spool").mkdir()
        files = [f"--{kind}-file={munge}.{kind}" for kind in ("key", "pid", "seed")]
        for argv, ready in (
            (["munged", "--foreground", f"--socket={munge}", *files], munge.exists),
            (["slurmctld", "-D", "-c"], lambda: _listens(port)),
            (["slurmd", "-D", "-c"], lambda: cluster.ask("sinfo", "-h", "-o", "%T") == "idle"),
        ):
            stack.enter_context(_daemon(folder, argv, ready, cluster.env))
        try:
            yield cluster
        finally:  # jobs outlive their daemons
            cluster.ask("scancel", f"--user={user}")
            deadline = time.monotonic() + 20
            while cluster.ask("squeue", "-h") and time.monotonic() < deadline:
                time.sleep(0.1)


def serve_or_skip(server: contextlib.AbstractContextManager[Server]) -> Iterator[Server]:
    """The body of a fixture. Under CI, a server that is unavailable fails the test."""
    import pytest

    with contextlib.ExitStack() as stack:
        try:
            running = stack.enter_context(server)
        except Unavailable as why:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(why))
        yield running
