import pytest

from onceward.models import simulation
from tests.scripts.phone import Phone
from tests.support.shared_rigs import shared_rigs


@pytest.fixture(scope="package")
def rig_of(databases, redis_databases):
    with shared_rigs(databases, redis_databases) as rig_of:
        yield rig_of


@pytest.fixture
def phone(request, rig_of):
    """On an emptied database: SQLite, unless the test is marked `on_each_database`."""
    rig = rig_of(getattr(request, "param", "sqlite"))
    rig.backend.database.probe = lambda point: None
    rig.backend.commit("wipe", simulation.wipe)
    return Phone(rig)
