"""A worker that lives and renews its leases is still unhealthy if it gets nowhere."""

import json

import psycopg
import pytest

from onceward.workers.servers import free_port
from tests.ops.support import get, start_workers
from tests.support.cluster import Cluster
from tests.support.waiting import until

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def node(module_postgres_url, module_redis_url, tmp_path_factory):
    folder, env = tmp_path_factory.mktemp("node"), {"ONCEWARD_STATEMENT_SECONDS": "1"}
    with Cluster(module_postgres_url, module_redis_url, folder, lease=60, env=env) as node:
        node.port = free_port()
        start_workers(node, f"fleet --http-port {node.port}")
        yield node


def problems(node):
    status, body = get(node.port, "/health")
    said = " ".join(json.loads(body)["problems"])
    assert status == (503 if said else 200)
    return said


@pytest.fixture
def blocker(node):
    until(lambda: not problems(node))
    with psycopg.connect(node.database_url) as connection:
        yield connection
    until(lambda: not problems(node))


def test_health_fails_while_due_work_cannot_be_found(node, blocker):
    blocker.execute("LOCK TABLE onceward_cooldowns")
    until(lambda: "finds no due work" in problems(node))


def test_health_fails_while_one_run_cannot_commit_but_not_while_its_tool_is_slow(node, blocker):
    run_id = node.submit("slow")
    node.world.wait_for(run_id)
    stuck = node.submit("slow")
    node.world.wait_for(stuck)
    blocker.execute("SELECT FROM onceward_runs WHERE id = %s FOR UPDATE", [stuck])
    node.world.open(stuck)
    until(lambda: "1 runs have been unable to go on" in problems(node))
    blocker.rollback()
    until(lambda: not problems(node))
    node.world.open(run_id)
    assert {node.ended(it).status for it in (run_id, stuck)} == {"completed"}


@pytest.mark.parametrize("mode", ["EXCLUSIVE", "ACCESS EXCLUSIVE"], ids=["written", "read"])
def test_health_fails_while_no_run_can_start_as_the_journal_cannot_be(node, blocker, mode):
    worker = node.processes[0]
    worker.freeze()
    run_id = node.submit("quick")
    blocker.execute(f"LOCK TABLE onceward_events IN {mode} MODE")
    worker.thaw()
    until(lambda: "recorded nothing" in problems(node), 30)
    blocker.rollback()
    assert (node.ended(run_id).status, node.world.count(run_id)) == ("completed", 1)
