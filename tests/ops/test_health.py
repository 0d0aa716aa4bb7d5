import json
import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg
import pytest
from prometheus_client import CollectorRegistry

from onceward import ConfigurationError, cli
from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.urls import parse_broker_url
from onceward.workers.monitoring.health import StatusServer
from onceward.workers.servers import RedisServer, free_port
from tests.ops.support import Samples, get, start_workers
from tests.support.cluster import Cluster
from tests.support.waiting import until


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="module")
def node(module_postgres_url, redis, tmp_path_factory):
    with Cluster(module_postgres_url, redis.url, tmp_path_factory.mktemp("node"), lease=2) as node:
        node.port = free_port()
        start_workers(node, f"fleet --http-port {node.port}")
        yield node


@pytest.fixture
def problems(node, capsys):
    def ask():
        status = cli.run(["health", "--http-port", str(node.port), "--json"])
        said = json.loads(capsys.readouterr().out)
        assert status == (0 if said["healthy"] else 1)
        return " ".join(said["problems"])

    until(lambda: not ask())
    return ask


def test_health_fails_while_leases_are_not_renewed(node, problems):
    with psycopg.connect(node.database_url) as blocker:
        blocker.execute("LOCK TABLE onceward_workers")
        until(lambda: "not renewing" in problems())
        assert get(node.port, "/health")[0] == 503
        assert Samples.at(node.port)("worker_renewing") == 0
    until(lambda: not problems())


def test_health_fails_while_the_worker_is_not_consuming(node, redis, problems):
    redis.kill()
    try:
        until(lambda: "not consuming" in problems())
        assert Samples.at(node.port)("worker_consuming") == 0
    finally:
        redis.start()
    until(lambda: not problems())
    assert node.run("quick").status == "completed"


def test_a_revoke_does_nothing_to_a_run(node, problems):
    run_id = node.submit("slow")
    node.world.wait_for(run_id)
    assert Samples.at(node.port)("worker_slots_busy") == 1
    with closing(CeleryApp(parse_broker_url(node.broker_url))) as app:
        inspect = app.control.inspect(timeout=30, limit=1)
        [[task]] = inspect.active().values()
        app.control.revoke(task["id"], terminate=True)
        assert list(inspect.revoked().values()) == [[task["id"]]]
    node.world.open(run_id)
    assert node.ended(run_id).status == "completed"
    assert node.world.count(run_id) == 2


def test_the_server_listens_on_loopback_and_has_two_paths(node):
    assert f"http://127.0.0.1:{node.port}" in node.processes[0].output()
    assert get(node.port, "/")[0] == 404
    accept = {"Accept": "application/openmetrics-text; version=1.0.0"}
    assert get(node.port, "/metrics?x=1", accept)[1].endswith("# EOF\n")


def test_a_port_that_is_taken_is_named(node):
    with pytest.raises(ConfigurationError, match=f"Cannot listen on 127.0.0.1 port {node.port}"):
        StatusServer("127.0.0.1", node.port, list, CollectorRegistry())


def test_health_fails_when_something_else_listens(capsys):
    with ThreadingHTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.handle_request).start()
        assert cli.run(["health", "--http-port", str(other.server_port)]) == 1
    assert "is not Onceward" in capsys.readouterr().out


def test_health_fails_when_nothing_listens(capsys):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert cli.run(["health", "--http-port", str(unheard.getsockname()[1])]) == 1
    assert "Nothing answers" in capsys.readouterr().out
