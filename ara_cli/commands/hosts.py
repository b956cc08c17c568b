"""The hosts of ara.yaml, and `ara hosts`."""

import os
from typing import Any

from ara_cli.errors import AraError, HostError, did_you_mean
from ara_cli.project.index import CONFIG, find_root
from ara_cli.runner.backend import kind_of, open_backend
from ara_cli.spec import yamlfile
from ara_cli.spec.config import Config, Host
from ara_cli.spec.load import validate

LOCAL = "local"


def load_config(root: str) -> Config:
    if not os.path.exists(f"{root}/{CONFIG}"):
        return Config()
    data, lines = yamlfile.read(f"{root}/{CONFIG}", CONFIG)
    config = validate(Config, {} if data is None else data, CONFIG, lines)
    for name, host in config.hosts.items():
        if kind_of(host) == "local" and host.model_fields_set - {"device"}:
            message = f"hosts.{name}: needs `ssh` or `slurm`"
            raise AraError(message, f"add  ssh: {name}", file=CONFIG, line=lines.get(("hosts", name), 1))
    return config


def find_host(config: Config, name: str) -> Host:
    if name in config.hosts:
        return config.hosts[name]
    return Host() if name == LOCAL else validate(Host, {"ssh": name})


def if_mistyped(config: Config, name: str) -> list[str]:
    """Hints for a host that failed: a name that ara.yaml lacks was tried as an ssh destination."""
    guess = "" if name in config.hosts else did_you_mean(name, config.hosts)
    return [f"{CONFIG} has no host '{name}'; {guess}"] if guess else []


def _test(root: str, name: str, host: Host, default_device: str) -> dict[str, Any]:
    found = {"name": name, "backend": kind_of(host), "ok": True, "problem": "", "hints": []}
    backend = open_backend(name, host, "", root)
    hands_on = host.slurm is not None or host.launcher  # then the seeds may see other devices than we do
    try:
        found |= backend.survey(None if hands_on else host.device or default_device)
    except HostError as error:
        return found | {
            "ok": False,
            "problem": error.message.removeprefix(f"host {name}: "),
            "hints": [hint for hint in error.hints if "ara hosts" not in hint],
        }
    finally:
        backend.let_go()
    if not found["torch"]:
        found["hints"] = [
            "if your probes need torch, install it there, or set the host's `python` in ara.yaml"
        ]
    return found


def test_hosts(start: str, name: str | None) -> list[dict[str, Any]]:
    from concurrent.futures import ThreadPoolExecutor

    root = find_root(start) or start
    config = load_config(root)
    hosts = {each: find_host(config, each) for each in ([name] if name else [LOCAL, *config.hosts])}
    with ThreadPoolExecutor(4) as pool:  # sshd drops connections when many open at once
        return list(pool.map(lambda each: _test(root, each, hosts[each], config.device), hosts))
