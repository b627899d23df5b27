import pytest

from tests.runs.forks import Fork


@pytest.fixture
def forked(project, tmp_path):
    return lambda *arguments: Fork(tmp_path / "child", *arguments).wait()
