"""Opens the way to a host."""

from ara_cli.runner.transport import Backend, kind_of
from ara_cli.runner.work import Observer
from ara_cli.spec.config import Host


def open_backend(name: str, host: Host, folder: str, root: str, observer: Observer) -> Backend:
    if kind_of(host) == "local":
        from ara_cli.runner.local import Local

        return Local(folder, root, observer)
    from ara_cli.runner.remote import Remote

    return Remote(name, host, folder, root, observer)
