import pytest

from tests.plans.office import Office
from tests.support.rig import Rig


@pytest.fixture(scope="module")
def shared_rig(module_database_url, module_redis_url):
    with Rig(module_database_url, module_redis_url) as rig:
        yield rig


@pytest.fixture
def office(shared_rig):
    """A session of its own on a shared database, which is much quicker than a new database."""
    office = Office(shared_rig)
    yield office
    office.close()
