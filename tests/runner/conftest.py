import signal

import pytest

from tests import servers
from tests.runner.lab import Lab


@pytest.fixture(scope="session", autouse=True)
def _signals_reach_children():
    """Under `pytest &` or nohup they are ignored. Children inherit that, but not a handler."""
    for number in (signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def slurm():
    yield from servers.serve_or_skip(servers.slurm())


@pytest.fixture(scope="session")
def sshd():
    yield from servers.serve_or_skip(servers.sshd())


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    lab.release()


@pytest.fixture(scope="session")
def workers(tmp_path_factory):
    """Most tests need not install and compile a worker of their own."""
    return tmp_path_factory.mktemp("workers")


@pytest.fixture
def with_worker(lab, workers):
    lab.workdir.mkdir()
    (lab.workdir / "worker").symlink_to(workers)


@pytest.fixture
def over_ssh(lab, sshd, with_worker):
    lab.use(sshd.host())
    return lab


@pytest.fixture
def on_slurm(lab, slurm, with_worker):
    lab.env |= slurm.env
    lab.use({"slurm": {}})
    return lab


@pytest.fixture(params=["lab", "over_ssh", "on_slurm"], ids=["local", "ssh", "slurm"])
def anywhere(request):
    return request.getfixturevalue(request.param)
