"""A dead worker's runs are taken over at once. A live one's are not, whatever Redis does.

The lease is so long that any takeover here comes from seeing a death.
"""

import time

import pytest

from onceward.models.engine import admissions, workers
from tests.support.cluster import Cluster
from tests.support.proxy import Proxy

APP = "tests.fleet.app:fleet"
LEASE = 600
SEVERAL_SURVEYS = 2.5


def busy(cluster, topic, turns=20):
    run_ids = [cluster.submit("once", topic, metadata={"gated": True}) for _ in range(turns)]
    cluster.world.wait_for(topic, turns)
    return run_ids


def finish_once(cluster, topic, run_ids):
    """Says how many takeovers there were."""
    cluster.world.open(topic)
    assert {cluster.ended(run_id).status for run_id in run_ids} == {"completed"}
    assert sorted(cluster.world.entries(topic)) == sorted(run_ids)
    return sum(len(cluster.data(run_id, "run/takeover")) for run_id in run_ids)


def test_a_restarted_lone_worker_and_then_a_second_one_take_over_behind_pgbouncer(
    databases, postgres_url, redis_url, tmp_path
):
    url = databases.pooler().url_of(postgres_url)
    with Cluster(url, redis_url, tmp_path, lease=LEASE) as cluster:
        first = cluster.worker(APP)
        run_ids = busy(cluster, "lone")
        first.kill()
        second = cluster.worker(APP)
        assert finish_once(cluster, "lone", run_ids) == 20

        run_ids, read = busy(cluster, "pair"), cluster.client._scope.backend.read
        cluster.worker(APP)
        admitted = read(lambda tx: admissions.of_run(tx, run_ids[0]))
        second.kill()
        assert finish_once(cluster, "pair", run_ids) == 20
        assert read(lambda tx: admissions.of_run(tx, run_ids[0]))[: len(admitted)] == admitted
        assert sum(worker.alive for worker in read(workers.list_workers)) == 1


@pytest.mark.long
def test_a_live_worker_keeps_its_runs_when_frozen_cut_off_or_redis_restarts(
    postgres_url, own_redis, tmp_path
):
    with (
        Proxy(own_redis.port) as proxy,
        Cluster(postgres_url, proxy.url_of(own_redis.url), tmp_path, lease=LEASE) as cluster,
    ):
        holder = cluster.worker(APP)
        run_ids, its_connections = busy(cluster, "act"), list(proxy.connections)
        cluster.worker(APP)

        def frozen_through_a_restart():
            holder.freeze()
            time.sleep(SEVERAL_SURVEYS)
            own_redis.restart()
            time.sleep(SEVERAL_SURVEYS)
            holder.thaw()

        for fault in (
            lambda: proxy.swallow(*its_connections),
            proxy.disconnect,
            own_redis.restart,
            frozen_through_a_restart,
        ):
            fault()
            time.sleep(SEVERAL_SURVEYS)
        assert finish_once(cluster, "act", run_ids) == 0
        assert not any(cluster.data(run_id, "run/held") for run_id in run_ids)
        # The watch still works after all that.
        run_ids = busy(cluster, "again", 60)
        time.sleep(SEVERAL_SURVEYS)
        holder.kill()
        assert finish_once(cluster, "again", run_ids) > 0
