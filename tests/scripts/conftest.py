import pytest

from onceward.models import simulation
from tests.scripts.phone import Phone
from tests.support.databases import SQLITE_FIRST
from tests.support.shared_rigs import shared_rigs


@pytest.fixture(scope="package")
def rig_of(databases, redis_databases):
    with shared_rigs(databases, redis_databases) as rig_of:
        yield rig_of


@pytest.fixture(params=SQLITE_FIRST)
def phone(request, rig_of):
    """On an emptied database. `on_each_database` brings PostgreSQL into `make test`."""
    rig = rig_of(request.param)
    rig.backend.database.probe = lambda point: None
    rig.backend.commit("wipe", simulation.wipe)
    return Phone(rig)
