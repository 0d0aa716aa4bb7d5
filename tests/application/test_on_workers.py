"""Careless code on a real worker with four slots."""

import json
import signal

import pytest

from onceward.models.tables.engine import CHORES, RUNS
from onceward.workers.servers import free_port
from tests.ops.support import Samples, get
from tests.support.cluster import Cluster, key
from tests.support.waiting import until

APP = "tests.application.app:fleet"


@pytest.fixture(scope="module")
def shared(module_postgres_url, module_redis_url, tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("careless"), {"ONCEWARD_HOOK_SECONDS": "600"}
    with Cluster(module_postgres_url, module_redis_url, folder, env=env) as cluster:
        cluster.port = free_port()
        cluster.process = cluster.worker(APP, "--concurrency", 4, "--http-port", cluster.port)
        yield cluster


def printed(cluster, *arguments):
    process = cluster.command(*arguments)
    process.wait(60)
    return process.output()


@pytest.mark.parametrize("isolated", [False, True])
def test_a_tools_child_processes_behave_as_in_a_plain_script(shared, isolated):
    waiting = shared.run("a", "children")
    suspect = RUNS.update().where(RUNS.c.id == waiting.id).values(takeovers=2 * isolated)
    shared.client._scope.backend.commit("test", lambda tx: tx.execute(suspect))
    shared.client.approve(waiting.id, waiting.waits[0].id, key=key())
    run = shared.ended(waiting.id)
    assert ("a process of its own" in shared.process.output()) == isolated
    assert json.loads(shared.data(run.id, "tool/result")[0].content) == [0, -signal.SIGTERM]
    assert shared.world.count("terminated child") + shared.world.count("pooled child") == 0


def test_what_is_stuck_is_named_by_the_log_health_metrics_doctor_and_show(shared):
    blocking, held = shared.submit("a", "blocks"), shared.run("a", "hangs")
    stuck = {"tool blocks": 1, "tool hangs": 1}
    until(lambda: json.loads(get(shared.port, "/health")[1]).get("stuck") == stuck)
    assert get(shared.port, "/health")[0] == 200
    assert Samples.at(shared.port)("worker_stuck_calls", code="tool hangs") == 1
    assert "The tool blocks is blocking the event loop" in shared.process.output()
    assert "in pass_gate" in printed(shared, "show", held.id)
    until(lambda: "The tool hangs is stuck" in printed(shared, "doctor"))
    shared.world.open("loop")
    assert shared.ended(blocking).status == "completed"


def test_hung_notifications_delay_neither_others_nor_spills(shared):
    for run_id in [shared.submit("echo", "poison") for _ in range(8)]:
        shared.world.wait_for(f"heard {run_id}")
    run = shared.run("a", "exports")
    shared.world.wait_for(f"heard {run.id}")
    owed, backend = CHORES.select().where(CHORES.c.run_id == run.id), shared.client._scope.backend
    until(lambda: not backend.read(lambda tx: tx.execute(owed).all()))


def test_a_chat_is_answered_while_more_look_ups_hang_than_there_are_slots(shared):
    held = [shared.submit("a", "pays") for _ in range(12)]
    assert {shared.client.wait(run_id, timeout=60).status for run_id in held} == {"reconciling"}
    shared.world.record("the bank is slow")
    shared.world.wait_for("looking", 2)
    assert [shared.run("echo", "hello").text for _ in range(20)] == ["hello"] * 20
    assert shared.world.count("looking") == 2
    shared.world.open("bank")
    assert {shared.ended(run_id).status for run_id in held} == {"completed"}


def test_a_worker_that_has_lost_too_many_threads_says_so_and_drains(
    sqlite_url, redis_url, tmp_path
):
    env = {"ONCEWARD_LOST_THREADS": "3"}
    with Cluster(sqlite_url, redis_url, tmp_path, lease=1, env=env) as cluster:
        worker = cluster.worker(APP)
        for _ in range(3):
            cluster.submit("a", "hangs")
        assert worker.wait(60) not in (0, None)
        assert "3 of them in the tool hangs" in worker.output()
        assert "has drained" in worker.output()
