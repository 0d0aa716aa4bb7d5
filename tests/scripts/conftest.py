import pytest

from tests.scripts.phone import Phone
from tests.support.rig import Rig


@pytest.fixture
def phone(rig):
    return Phone(rig)


@pytest.fixture(scope="module")
def shared_rig(databases, module_redis_url):
    with databases.borrow("sqlite") as url, Rig(url, module_redis_url) as rig:
        yield rig


@pytest.fixture
def any_phone(shared_rig):
    """For behaviour that depends neither on the database nor on its being empty."""
    return Phone(shared_rig)
