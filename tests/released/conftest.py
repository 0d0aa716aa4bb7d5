import pytest

from tests.support.cluster import Cluster
from tests.support.release import Release


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def cluster(database_url, redis_url, tmp_path):
    with Cluster(database_url, redis_url, tmp_path, lease=5) as cluster:
        yield cluster
