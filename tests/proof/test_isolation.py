"""A run that kills its worker gets a process of its own."""

import signal
import subprocess
import threading

import pytest

from onceward.models.tables.engine import RUNS
from onceward.workers import isolation
from tests.proof.shop import Shop, agent_calling
from tests.support.cluster import Cluster, key
from tests.support.rig import Rig
from tests.support.waiting import until

APP = "tests.proof.poison_app"

pytestmark = pytest.mark.timeout(400)


@pytest.fixture
def cluster(postgres_url, redis_url, tmp_path):
    with Cluster(postgres_url, redis_url, tmp_path, lease=2) as cluster:
        yield cluster


def suspect(rig, run_id):
    """As if the run had lost its worker twice."""
    rig.write(RUNS.update().where(RUNS.c.id == run_id).values(takeovers=2, epoch=2))
    return run_id


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def test_a_turn_that_always_kills_its_worker_fails_and_everything_else_goes_on(cluster):
    world = cluster.world
    poison = cluster.submit("mixed", "explode", session="s")
    following = cluster.submit("mixed", "hello", session="s")
    for _ in range(2):
        assert cluster.worker(APP, wait=False).wait(120) == -signal.SIGKILL
    survivor = cluster.worker(APP)
    neighbour = cluster.submit("mixed", "neighbour")

    failed = until(lambda: (run := cluster.client.get(poison)).ended and run, timeout=240)
    assert (failed.status, failed.error.code) == ("failed", "worker_lost")
    assert len(cluster.data(poison, "tool/result")) == 1
    assert len(set(world.entries("explosions"))) == 5
    assert set(world.entries("explosions")) <= set(world.entries("starts"))

    world.open("neighbour")
    assert (cluster.ended(following).text, cluster.ended(neighbour).text) == ("hello", "done")
    assert world.entries("neighbour") == [survivor.pid]


def test_a_child_hears_a_stop_drains_with_its_worker_and_dies_with_it(cluster):
    world = cluster.world
    with Rig(cluster.database_url, cluster.broker_url) as rig:
        stopped, drained, orphaned = (
            suspect(rig, cluster.submit("mixed", text))
            for text in ("await stop", "drained", "orphaned")
        )
    worker = cluster.worker(APP)
    for topic in ("awaiting", "drained", "orphaned"):
        until(lambda topic=topic: world.count(topic), timeout=240)
        assert world.entries(topic) != [worker.pid]

    cluster.client.stop(stopped, key=key())
    assert cluster.ended(stopped).status == "cancelled"
    assert [result.content for result in cluster.data(stopped, "tool/result")] == ["heard"]

    worker.send_signal(signal.SIGTERM)
    until(lambda: f"The process of run {drained} is draining" in worker.output())
    world.open("drained")
    until(lambda: cluster.client.get(drained).status == "queued")
    assert [result.content for result in cluster.data(drained, "tool/result")] == ["lingered"]

    (child,) = world.entries("orphaned")
    assert alive(child) and cluster.client.get(orphaned).status == "running"
    worker.send_signal(signal.SIGKILL)
    until(lambda: not alive(child))


def test_a_run_that_waits_for_a_process_is_handed_back_by_a_drain(sqlite_rig, monkeypatch):
    monkeypatch.setattr(isolation, "MOST_CHILDREN", 0)
    rig, agent = sqlite_rig, agent_calling(Shop().tool("reconciled"))
    node, waiting = rig.node(agent), threading.Event()
    isolate = isolation.Isolation(APP, node.runtime)
    node.runtime.isolate = lambda *claim: (waiting.set(), isolate(*claim))
    run_id = suspect(rig, rig.submit(agent))
    execution = rig.in_background(node.execute, run_id)
    assert waiting.wait(60)
    node.drain()
    execution.result(60)
    assert rig.client.get(run_id).status == "queued"
    assert rig.resume(agent, run_id).status == "completed"
    assert "run/takeover" not in rig.types(run_id)
