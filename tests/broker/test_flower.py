import json
import signal
import socket
import uuid
from contextlib import closing

import pytest
import redis

from onceward.adapters.broker.client import Broker
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from onceward.core.errors import ConfigurationError
from onceward.workers.monitoring.flower import run_flower
from tests.broker.flower_process import Flower
from tests.broker.harness import Worker, send_command
from tests.support.waiting import until


@pytest.fixture(scope="module")
def worker(module_redis_url, tmp_path_factory):
    with Worker(tmp_path_factory.mktemp("worker"), module_redis_url) as worker:
        yield worker


@pytest.fixture(scope="module")
def flower(worker, module_redis_url):
    with Flower(worker.folder, module_redis_url) as flower:
        flower.wait_for_events()
        yield flower


def test_tasks_are_found_by_run_id_with_their_outcomes(flower, module_redis_url):
    with closing(Broker(module_redis_url)) as broker:
        broker.publish([TurnWakeUp("run-one", "a"), ChoreWakeUp("spill", "run-two", "x")])
    turn, spill = flower.task("run-one", "SUCCESS"), flower.task("run-two", "SUCCESS")
    assert (turn["name"], turn["result"]) == ("onceward.turn", "completed")
    assert (spill["name"], spill["result"]) == ("onceward.spill", "done")
    assert "run-one" in flower.request(f"/task/{turn['uuid']}")[1]


@pytest.mark.parametrize(("order", "shown"), [("refuse", "conflict"), ("crash", "ValueError")])
def test_a_failed_command_shows_its_kind_and_no_content(flower, module_redis_url, order, shown):
    run_id = str(uuid.uuid4())
    task_id = send_command(module_redis_url, {"run_id": run_id, "do": order, "text": "SECRET"})
    task = flower.task(run_id, "FAILURE")
    assert (task["uuid"], task["exception"]) == (task_id, shown)
    assert "SECRET" not in flower.request("/api/tasks")[1]


def test_inspection_shows_active_tasks_without_content_under_our_own_keys(
    flower, worker, module_redis_url
):
    command = {"run_id": "inspected", "do": "block", "text": "SECRET"}
    send_command(module_redis_url, command)
    worker.expect("command", "turn", command)
    [name] = flower.json("/api/workers?status=1")

    def inspect():
        report = flower.json(f"/api/workers?refresh=1&workername={name}").get(name, {})
        return report if {"active", "active_queues", "conf", "stats"} <= report.keys() else None

    report = until(inspect)
    worker.unblock("block")
    assert "inspected" in report["active"][0]["kwargs"]
    assert "SECRET" not in json.dumps(report)
    queues = flower.json("/api/queues/length")["active_queues"]
    assert {"onceward.turns.a", "onceward.commands"} <= {queue["name"] for queue in queues}
    with redis.Redis.from_url(module_redis_url) as server:
        strangers = {key for key in server.scan_iter() if not key.startswith(b"onceward")}
    # These are written by the sender's own Celery.
    assert strangers <= {
        b"_kombu.binding.onceward.commands",
        b"_kombu.binding_permanent.onceward.commands",
    }


def test_flower_needs_its_password_and_changes_nothing(flower):
    [name] = flower.json("/api/workers?status=1")
    assert flower.request("/api/tasks", credentials=b"ops:pass")[0] == 401
    assert flower.request(f"/api/worker/shutdown/{name}", b"")[0] == 403
    assert flower.request("/api/task/send-task/onceward.turn", b"{}")[0] == 403


@pytest.mark.long
def test_flower_works_on_a_folder_and_both_processes_end_on_sigterm(tmp_path):
    url = f"filesystem://{tmp_path}/broker"
    with Worker(tmp_path, url) as worker, Flower(tmp_path, url) as flower:
        flower.wait_for_events()
        Broker(url).publish([TurnWakeUp("in-folder", "a")])
        assert flower.task("in-folder", "SUCCESS")["result"] == "completed"
        for process in (worker, flower):
            process.send_signal(signal.SIGTERM)
        assert (worker.wait(60), flower.wait(60)) == (0, 0)


@pytest.mark.parametrize("address", ["0.0.0.0", "", "::"])
def test_an_open_address_needs_credentials(address, tmp_path):
    with pytest.raises(ConfigurationError, match="open to other machines"):
        run_flower(f"filesystem://{tmp_path}", port=-1, address=address)


def test_credentials_need_a_password(tmp_path):
    with pytest.raises(ConfigurationError, match="user:password"):
        run_flower(f"filesystem://{tmp_path}", port=-1, basic_auth="ops:")


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ConfigurationError, match=f"port {port}"):
            run_flower(f"filesystem://{tmp_path}", port=port)


@pytest.mark.long
def test_flower_tells_of_an_outage_once_and_is_soon_back(own_redis, server, tmp_path):
    server.config_set("maxclients", 1)
    with Flower(tmp_path, own_redis.url) as flower:
        until(lambda: server.info()["rejected_connections"] > 5)
        server.config_set("maxclients", 100)
        until(server.pubsub_numpat)
        assert flower.output().count("is failing") == 1
        assert "trying again" not in flower.output().lower()
