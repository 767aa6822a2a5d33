import pytest

from tests.support.evidence import Worker


@pytest.fixture
def worker(tmp_path):
    return Worker(tmp_path)
