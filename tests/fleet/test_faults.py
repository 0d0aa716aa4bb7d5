"""Real workers that are killed or frozen, and servers that go away."""

import time
from uuid import uuid4

from onceward.models.migrate import migrate
from tests.fleet.sender import send
from tests.support.cluster import Cluster
from tests.support.waiting import until

APP = "tests.fleet.app:fleet"
GATED = {"gated": True}


def test_killing_a_worker_with_twenty_turns_in_mid_tool_repeats_nothing(cluster):
    doomed = cluster.worker(APP)
    run_ids = [cluster.submit("once", "refund", metadata=GATED) for _ in range(20)]
    cluster.world.wait_for("refund", 20)
    doomed.kill()
    cluster.world.open("refund")
    cluster.worker(APP)
    assert {cluster.ended(run_id).status for run_id in run_ids} == {"completed"}
    assert sorted(cluster.world.entries("refund")) == sorted(run_ids)
    assert {cluster.data(run_id, "tool/result")[0].source for run_id in run_ids} == {"reconciler"}


def test_a_worker_frozen_past_its_lease_admits_nothing_and_cannot_disturb_its_successor(
    postgres_url, redis_url, tmp_path
):
    with Cluster(postgres_url, redis_url, tmp_path, lease=1) as cluster:
        world, sleeper = cluster.world, cluster.worker(APP)
        run_id = cluster.submit("twice", "act", metadata=GATED)
        world.wait_for("act")
        sleeper.freeze()
        cluster.worker(APP)
        world.wait_for("act again")
        before = cluster.types(run_id)
        world.open("act")
        sleeper.thaw()
        world.wait_for("act returned")
        sleeper.stop(timeout=60)  # A drain waits until it has done all that it is going to.
        assert cluster.types(run_id) == before
        world.open("act again")
        assert cluster.ended(run_id).status == "completed"
        assert (world.count("act"), world.count("act again")) == (1, 1)


def test_turns_are_accepted_while_redis_is_down_or_frozen_and_the_same_worker_runs_them_all(
    sqlite_url, own_redis, tmp_path
):
    with Cluster(sqlite_url, own_redis.url, tmp_path) as cluster:
        worker = cluster.worker(APP, "--concurrency", 3)
        run_ids = [cluster.submit("once", "load", metadata=GATED) for _ in range(10)]
        cluster.world.wait_for("load", 3)
        own_redis.kill()
        run_ids.append(cluster.submit("once", "load"))
        own_redis.start()
        cluster.world.open("load")
        assert {cluster.ended(run_id).status for run_id in run_ids} == {"completed"}
        own_redis.process.freeze()
        run_ids.append(cluster.submit("once", "load"))
        own_redis.process.thaw()
        assert cluster.ended(run_ids[-1]).status == "completed"
        assert (sorted(cluster.world.entries("load")), worker.running) == (sorted(run_ids), True)


def test_a_database_outage_longer_than_the_lease_loses_no_result_and_no_command(
    own_postgres, redis_url, tmp_path
):
    url, lease, sent = own_postgres.create_database(), 2, str(uuid4())
    migrate(url)
    with Cluster(url, redis_url, tmp_path, lease=lease) as cluster:
        cluster.worker(APP, wait=False)
        cluster.worker(APP)
        metadata = GATED | {"untraceable": True}  # Only the result in hand can end these.
        run_ids = [cluster.submit("once", "paid", metadata=metadata) for _ in range(6)]
        cluster.world.wait_for("paid", 6)
        own_postgres.stop()
        cluster.world.open("paid")
        cluster.world.wait_for("paid returned", 6)
        send(redis_url, "turn", run_id=sent, agent="once", text="sent")
        until(lambda: any("stays queued" in worker.output() for worker in cluster.processes))
        time.sleep(lease)  # The length of the outage.
        own_postgres.start()
        cluster.world.wait_for("sent")
        assert {cluster.ended(run_id).status for run_id in [*run_ids, sent]} == {"completed"}
        assert (cluster.world.count("paid"), cluster.world.count("sent")) == (6, 1)
