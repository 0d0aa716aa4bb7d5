import pytest

from tests.console.shop import Shop
from tests.console.visiting import visit


@pytest.fixture
def shop(sqlite_rig):
    return Shop(sqlite_rig)


@pytest.fixture
def site(sqlite_rig):
    return visit(sqlite_rig.backend)
