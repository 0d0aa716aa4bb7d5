import pytest

from tests.plans.office import Office
from tests.support.shared_rigs import shared_rigs


@pytest.fixture(scope="package")
def rig_of(databases, redis_databases):
    with shared_rigs(databases, redis_databases) as rig_of:
        yield rig_of


@pytest.fixture
def office(request, rig_of):
    """A session of its own on a shared database: SQLite, unless marked `on_each_database`."""
    office = Office(rig_of(getattr(request, "param", "sqlite")))
    yield office
    office.close()
