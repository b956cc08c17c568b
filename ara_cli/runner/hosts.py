"""The hosts of ara.yaml, and what each can do."""

import os
from typing import Any

from ara_cli.errors import AraError, HostError, did_you_mean
from ara_cli.runner.backends import open_backend
from ara_cli.runner.transport import kind_of, new_plan
from ara_cli.runner.work import Observer
from ara_cli.spec import yamlfile
from ara_cli.spec.config import CONFIG, Config, Host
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


def try_host(root: str, config: Config, name: str, observer: Observer) -> dict[str, Any]:
    """Starts a worker there in the way that a run would, and reports what it finds."""
    host = find_host(config, name)
    found: dict[str, Any] = {"name": name, "backend": kind_of(host), "ok": True, "problem": "", "hints": []}
    backend = open_backend(name, host, "", root, observer)
    try:
        found |= backend.survey(new_plan(host, {}), host.device or config.device)
    except HostError as error:
        hints = [hint for hint in error.hints if "ara hosts" not in hint]
        return found | {"ok": False, "problem": error.message.removeprefix(f"host {name}: "), "hints": hints}
    finally:
        backend.let_go()
    if not found["torch"]:
        found["hints"].append(
            "if your probes need torch, install it there, or set the host's `python` in ara.yaml"
        )
    return found
