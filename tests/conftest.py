import pytest

from tests.harness import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "lab")
