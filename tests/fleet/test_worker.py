"""One real worker process with two slots, on PostgreSQL."""

import json
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import pytest

from onceward import Client
from onceward.core.settings import load_settings
from onceward.service import reads
from onceward.service.backend import Backend
from onceward.workers.servers import free_port
from tests.fleet.sender import send
from tests.support.cluster import Cluster, key
from tests.support.waiting import until

LEASE = 1


@pytest.fixture(scope="module")
def cluster(module_postgres_url, module_redis_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worker")
    env = {"ONCEWARD_ARTIFACT_URL": (folder / "store").as_uri()}
    with Cluster(module_postgres_url, module_redis_url, folder, lease=LEASE, env=env) as cluster:
        cluster.worker("tests.fleet.app:fleet", "--concurrency", 2)
        yield cluster


def send_turn(cluster, text, **fields):
    run_id = fields.pop("run_id", str(uuid4()))
    send(cluster.broker_url, "turn", run_id=run_id, agent="once", text=text, **fields)
    until(lambda: run_id in [run.id for run in cluster.client.runs()])
    return run_id


def test_on_start_runs_once_and_on_event_hears_the_end(cluster):
    run = cluster.run("once", "hooks")
    cluster.world.wait_for(f"events of {run.id}")
    assert (run.text, cluster.world.count("started")) == ("Did hooks", 1)
    assert set(cluster.world.entries(f"events of {run.id}")) == {"turn/end"}


def test_a_tool_that_runs_five_times_longer_than_the_lease_is_dispatched_once(cluster):
    run = cluster.run("once", "slow", metadata={"seconds": 5 * LEASE})
    assert (run.status, cluster.world.count("slow")) == ("completed", 1)
    assert [result.source for result in cluster.data(run.id, "tool/result")] == ["tool"]


def test_more_runs_than_there_are_slots_can_await_approval(cluster):
    waiting = [cluster.run("asks", "approved") for _ in range(4)]
    assert cluster.run("once").status == "completed"
    for run in waiting:
        cluster.client.approve(run.id, run.waits[0].id, key=key())
    assert {cluster.ended(run.id).status for run in waiting} == {"completed"}
    assert sorted(cluster.world.entries("approved")) == sorted(run.id for run in waiting)


def test_a_turn_whose_wake_up_was_lost_is_swept_up(cluster, redis_url):
    with Client("alice", database_url=cluster.database_url, broker_url=redis_url) as astray:
        run_id = astray.submit("once", "lost", key=key()).run_id
    assert cluster.ended(run_id).status == "completed"


def test_a_plain_celery_app_sends_a_turn_three_times_a_spill_and_a_stop(cluster):
    url, run_id = cluster.broker_url, str(uuid4())
    for _ in range(3):
        send_turn(cluster, "wired", run_id=run_id, key=run_id, metadata={"gated": True})
        cluster.world.wait_for("wired")
    send(url, "spill", run_id=run_id, text="attached")
    send(url, "stop", run_id=run_id)
    until(lambda: (run := cluster.client.get(run_id)).stop_requested_at and run.artifacts)
    cluster.world.open("wired")
    run = cluster.ended(run_id)
    assert (run.status, cluster.world.count("wired")) == ("cancelled", 1)
    assert cluster.data(run_id, "tool/result")[0].status == "ok"
    assert cluster.client.read_artifact(run.artifacts[0].id) == b"attached"


def test_a_large_result_moves_to_the_store(cluster):
    (receipt,) = cluster.run("once", "big", metadata={"times": 700_000}).artifacts
    until(lambda: list((cluster.folder / "store").rglob(receipt.id)))
    assert cluster.client.read_artifact(receipt.id, offset=2_099_997, length=3) == b"big"


def test_flower_and_the_logs_show_ids_and_outcomes_and_never_content(cluster):
    port, opener = free_port(), build_opener(ProxyHandler({}))
    flower = cluster.command("flower", "--port", port)

    def page(path):
        try:
            with opener.open(f"http://127.0.0.1:{port}{path}", timeout=30) as response:
                return response.read().decode()
        except OSError:
            return ""

    def tasks():
        """What Flower's own page loads. Its API is closed to anyone without a password."""
        return page(
            "/tasks/datatable?draw=1&start=0&length=999&search[value]="
            "&order[0][column]=0&columns[0][data]=name&order[0][dir]=asc"
        )

    until(lambda: page("/healthcheck"))
    until(lambda: cluster.run("once").id in tasks())
    done = cluster.ended(send_turn(cluster, "confidential", metadata={"note": "confidential"}))
    held = cluster.run("once", "confidential", metadata={"raises": True, "untraceable": True})
    refused = send(cluster.broker_url, "turn", key="bad", agent="no agent", text="confidential")

    def outcomes():
        found = json.loads(tasks())["data"]
        mine = [t for t in found if t["uuid"] == refused or held.id in (t["kwargs"] or "")]
        return " ".join(f"{task['state']} {task['result']}" for task in mine)

    until(lambda: "FAILURE" in outcomes() and "reconciling" in outcomes())
    assert done.id in tasks() and "confidential" in done.text
    assert "confidential" not in tasks() + "".join(p.output() for p in cluster.processes)
    flower.kill()

    backend = Backend(load_settings(database_url=cluster.database_url))
    (kept,) = reads.refusals(backend, None, 10)
    backend.close()
    assert (kept.key, kept.code, kept.message[:6]) == ("bad", "invalid_command", "agent:")
