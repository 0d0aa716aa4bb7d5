import atexit
import gc
from collections import Counter

import pytest

from tests.support.cluster import Cluster
from tests.support.rig import Rig

pytest_plugins = [
    "tests.support.server_fixtures",
    "tests.support.compiled_sql",
    "tests.support.cli_fixtures",
    "tests.support.browser",
]

# With every library loaded the heap is large, and the default thresholds walk it far too often.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Slow files go first, so that no core is idle at the end. Their timeouts give them away."""
    slowness = Counter()
    for item in items:
        marker = item.get_closest_marker("timeout")
        timeout = marker.args[0] if marker else float(config.getini("timeout"))
        slowness[item.path] = max(slowness[item.path], timeout)
    items.sort(key=lambda item: -slowness[item.path])


@pytest.fixture
def rig(database_url, redis_url):
    with Rig(database_url, redis_url) as rig:
        yield rig


@pytest.fixture
def any_rig(any_database_url, redis_url):
    """For what should not depend on the database: SQLite, and PostgreSQL in the long suite."""
    with Rig(any_database_url, redis_url) as rig:
        yield rig


@pytest.fixture
def sqlite_rig(sqlite_url, redis_url):
    with Rig(sqlite_url, redis_url) as rig:
        yield rig


@pytest.fixture
def cluster(database_url, redis_url, tmp_path):
    with Cluster(database_url, redis_url, tmp_path, lease=2) as cluster:
        yield cluster
