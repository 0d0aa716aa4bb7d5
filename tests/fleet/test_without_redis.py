"""Real workers while Redis is down, frozen or full."""

import re
import signal

import pytest
import redis

from onceward.models.engine import workers
from tests.support.cluster import Cluster, key
from tests.support.waiting import until

APP = "tests.fleet.app:fleet"
GATED = {"gated": True}


def break_redis(server, how):
    if how == "full":
        with redis.Redis.from_url(server.url) as client:
            client.config_set("maxmemory", 1)
    else:
        {"down": server.kill, "frozen": server.process.freeze}[how]()


@pytest.mark.parametrize(
    ("how", "dialect"),
    [
        ("down", "sqlite"),
        pytest.param("frozen", "postgresql", marks=pytest.mark.long),
        pytest.param("full", "postgresql", marks=pytest.mark.long),
    ],
)
def test_a_worker_that_starts_without_redis_does_everything_from_the_database(
    how, dialect, databases, own_redis, tmp_path
):
    break_redis(own_redis, how)
    with databases.borrow(dialect) as url, Cluster(url, own_redis.url, tmp_path) as cluster:
        client, world = cluster.client, cluster.world
        asking = cluster.submit("asks", "refund")
        session = [cluster.submit("once", "chat", session="s") for _ in range(3)]
        worker = cluster.worker(APP, "--concurrency", 3, wait=False)
        [wait] = client.wait(asking, timeout=60).waits
        client.approve(asking, wait.id, key=key())
        assert {cluster.ended(it).status for it in (asking, *session)} == {"completed"}
        assert (world.entries("refund"), world.entries("chat")) == ([asking], session)
        until(lambda: world.count(f"events of {asking}"))

        load = [cluster.submit("once", "load", metadata=GATED) for _ in range(6)]
        world.wait_for("load", 3)
        stopped, *_ = waiting = set(load) - set(world.entries("load"))
        client.stop(stopped, key=key())
        assert client.wait(stopped, timeout=60).status == "cancelled"
        assert world.count("load") == 3, "no more than its slots"

        worker.send_signal(signal.SIGTERM)
        until(lambda: "draining" in str(client._scope.backend.read(workers.list_workers)))
        world.open("load")
        assert worker.wait(60) == 0
        assert waiting.isdisjoint(world.entries("load"))
        assert worker.output().count("is failing") <= 2


@pytest.mark.long
def test_a_worker_goes_on_when_redis_freezes_and_goes_back_to_it(postgres_url, own_redis, tmp_path):
    with Cluster(postgres_url, own_redis.url, tmp_path) as cluster:
        worker = cluster.worker(APP, "--concurrency", 4)
        own_redis.process.freeze()
        run_ids = [cluster.submit(agent, "load") for agent in ("once", "twice") * 20]
        assert {cluster.ended(run_id).status for run_id in run_ids} == {"completed"}
        own_redis.process.thaw()
        until(lambda: re.search("Fetching from .* works again", worker.output()))
        run_ids.append(cluster.run("once", "load").id)
        assert sorted(cluster.world.entries("load")) == sorted(run_ids)
