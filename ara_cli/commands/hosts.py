"""`ara hosts`."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ara_cli.project.entry import find_root
from ara_cli.runner.hosts import LOCAL, load_config, try_host
from ara_cli.runner.work import Observer


def test_hosts(start: str, name: str | None, observer: Observer) -> list[dict[str, Any]]:
    root = find_root(start) or start
    config = load_config(root)
    names = [name] if name else dict.fromkeys([LOCAL, *config.hosts])
    with ThreadPoolExecutor(4) as pool:  # sshd drops connections when many open at once
        return list(pool.map(lambda each: try_host(root, config, each, observer), names))
