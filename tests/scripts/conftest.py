from contextlib import ExitStack
from functools import cache

import pytest

from onceward.models import simulation
from tests.scripts.phone import Phone
from tests.support.rig import Rig


@pytest.fixture(scope="module")
def rig_of(databases, module_redis_url):
    """One rig for each database, emptied for each test."""
    with ExitStack() as stack:

        @cache
        def shared(dialect):
            url = stack.enter_context(databases.borrow(dialect))
            return stack.enter_context(Rig(url, module_redis_url))

        def emptied(dialect):
            rig = shared(dialect)
            rig.backend.database.probe = lambda point: None
            rig.backend.commit("wipe", simulation.wipe)
            return rig

        yield emptied


@pytest.fixture(params=["sqlite", "postgresql"])
def phone(request, rig_of):
    return Phone(rig_of(request.param))


@pytest.fixture
def any_phone(rig_of):
    """For behaviour that does not depend on the database."""
    return Phone(rig_of("sqlite"))
