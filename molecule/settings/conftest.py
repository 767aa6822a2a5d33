from pathlib import Path

import pytest

from tests.lab.fleet import Fleet


@pytest.fixture(scope="session")
def fleet(lab):
    return Fleet(lab, Path(__file__).parent / "inventory")
