import pytest

from tests.plans.office import Office
from tests.support.databases import SQLITE_FIRST
from tests.support.shared_rigs import shared_rigs


@pytest.fixture(scope="package")
def rig_of(databases, redis_databases):
    with shared_rigs(databases, redis_databases) as rig_of:
        yield rig_of


@pytest.fixture(params=SQLITE_FIRST)
def office(request, rig_of):
    """A session on a shared database. `on_each_database` brings PostgreSQL into `make test`."""
    office = Office(rig_of(request.param))
    yield office
    office.close()
