import pytest

from tests.planning.study import Study


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "lab")
