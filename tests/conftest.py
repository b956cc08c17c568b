import os

import pytest

from tests.harness import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "lab")


def pytest_xdist_auto_num_workers():
    """Two a core, since many tests wait for a server or a timeout."""
    return min(2 * os.cpu_count(), 8)
