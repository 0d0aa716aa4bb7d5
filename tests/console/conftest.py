import pytest

from tests.console.shop import Shop
from tests.console.visiting import visit


@pytest.fixture
def shop(any_rig):
    return Shop(any_rig)


@pytest.fixture
def site(any_rig):
    return visit(any_rig.backend)
