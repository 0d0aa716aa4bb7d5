import pytest

from tests.support.cluster import Cluster


@pytest.fixture
def patient(postgres_url, redis_url, tmp_path):
    """Its leases outlast any test, so a run moves between workers only by being handed back."""
    with Cluster(postgres_url, redis_url, tmp_path, lease=600) as cluster:
        yield cluster
