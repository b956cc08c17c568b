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


@pytest.fixture
def over_ssh(lab, sshd):
    lab.use(sshd.host())
    return lab


@pytest.fixture
def on_slurm(lab, slurm):
    lab.env |= slurm.env
    lab.use({"slurm": {}})
    return lab


@pytest.fixture(params=["lab", "over_ssh", "on_slurm"], ids=["local", "ssh", "slurm"])
def anywhere(request):
    return request.getfixturevalue(request.param)
