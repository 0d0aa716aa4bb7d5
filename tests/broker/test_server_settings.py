"""Workers on a Redis whose valid settings are not the defaults."""

import socket
from contextlib import closing

import pytest

from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.fetched_commands import FETCHED
from onceward.adapters.broker.queues import COMMANDS
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from onceward.core.errors import Unavailable
from onceward.workers.servers import ChildProcess, find_redis, free_port
from tests.broker.flower_process import Flower
from tests.broker.harness import Worker, as_user, documented_acl, publish, send_command
from tests.support.waiting import until


def serves_everything(worker, url, mark):
    publish(url, TurnWakeUp(mark, "a"), ChoreWakeUp("stop", mark), ChoreWakeUp("spill", mark))
    send_command(url, {"mark": mark})
    for call in (("turn", mark), ("stop", mark, ""), ("spill", mark, "")):
        worker.expect(*call)
    worker.expect("command", "turn", {"mark": mark})


def test_a_worker_starts_on_a_full_redis_and_works_its_way_out(own_redis, server, tmp_path):
    url = own_redis.url
    publish(url, *(TurnWakeUp(f"t-{n}", "a") for n in range(200)))
    send_command(url, {"n": 1})
    server.config_set("maxmemory", 1)
    with Worker(tmp_path, url) as worker, closing(Broker(url)) as broker:
        worker.expect("turn", "t-199")
        worker.expect("command", "turn", {"n": 1})
        worker.expect("consuming", True)
        until(lambda: not server.exists(COMMANDS, FETCHED))
        assert not broker.publish([TurnWakeUp("refused", "a")])
        assert broker.depth("a") == 0, "reading goes on"
        [line] = until(worker.warnings)
        assert "Redis is full" in line
        server.config_set("maxmemory", 0)
        serves_everything(worker, url, "afterwards")
        assert worker.warnings() == [line]


def test_a_dead_workers_command_is_given_back_on_a_full_redis(own_redis, server, tmp_path):
    send_command(own_redis.url, {"n": 1})
    server.lmove(COMMANDS, FETCHED)
    server.config_set("maxmemory", 1)
    with Worker(tmp_path, own_redis.url, redeliver=1) as worker:
        worker.expect("command", "turn", {"n": 1})


@pytest.mark.long
def test_the_documented_acl_is_enough_for_workers_clients_and_flower(own_redis, server, tmp_path):
    server.execute_command(*documented_acl())
    url, heard = as_user(own_redis.url), []
    with Worker(tmp_path, url) as worker, Flower(tmp_path, url) as flower:
        flower.wait_for_events()
        with closing(Broker(url)) as broker, broker.watch("run", lambda: heard.append(1), "text"):
            until(lambda: heard and broker.subscribe_worker("w"))
            assert broker.count_subscribers(["w"]).counts == {"w": 1}
            broker.append_text("run", "1@1", 0, "Hello")
            until(lambda: heard[1:])
            assert (broker.read_text("run", "1@1", 0), broker.depth("b")) == ("Hello", 0)
            assert broker.publish([TurnWakeUp(f"t-{n}", "b") for n in range(20)])
        serves_everything(worker, own_redis.url, "mark")
        flower.task("t-19", "SUCCESS")
        flower.wait_for_inspection()
        assert flower.json("/api/queues/length")["active_queues"]
        assert worker.warnings() == []
    refused = {it["object"] for it in server.acl_log()}
    assert not {it for it in refused if not it.startswith(("client", "hello"))}


def test_a_user_without_celerys_channels_serves_and_names_them(own_redis, server, tmp_path):
    rules = ["on", ">PASSWORD", "~onceward*", "&onceward*", "+@all"]
    server.execute_command("ACL", "SETUSER", "onceward", *rules)
    with Worker(tmp_path, as_user(own_redis.url)) as worker:
        worker.expect("consuming", True)
        serves_everything(worker, own_redis.url, "mark")
        [line] = until(worker.warnings)
        assert "&/0.onceward.pidbox &/0.onceward.events/*" in line
        assert ("consuming", False) not in worker.calls()


def test_a_worker_that_may_not_pop_never_claims_to_consume(own_redis, server, tmp_path):
    server.execute_command("ACL", "SETUSER", "default", "-brpop")
    with Worker(tmp_path, own_redis.url) as worker:
        until(lambda: sum(it["count"] for it in server.acl_log()) > 8)
        [line] = worker.warnings()
        assert ("brpop" in line, worker.calls()) == (True, [])
        server.execute_command("ACL", "SETUSER", "default", "+brpop")
        worker.expect("ready")


@pytest.mark.long
def test_a_worker_waits_out_too_many_clients_and_a_spell_as_a_replica(own_redis, server, tmp_path):
    server.config_set("maxclients", 4)
    with Worker(tmp_path, own_redis.url) as worker:
        until(lambda: server.info()["rejected_connections"] > 1)
        server.config_set("maxclients", 100)
        worker.expect("consuming", True)
        server.replicaof("127.0.0.1", free_port())
        worker.expect("consuming", False)
        server.replicaof("NO", "ONE")
        worker.expect("consuming", True, times=2)
        serves_everything(worker, own_redis.url, "mark")
        assert len(worker.warnings()) == 2


@pytest.mark.long
def test_a_locked_down_server_that_closes_idle_connections_serves(tmp_path):
    port = free_port()
    settings = [f"port {port}", "bind 127.0.0.1", 'save ""', "databases 1", "timeout 1", "hz 2"]
    settings += ["client-output-buffer-limit pubsub 16kb 8kb 1", "maxmemory-policy volatile-lru"]
    settings += [f'rename-command {it} ""' for it in ("CONFIG", "INFO", "CLIENT", "KEYS", "HELLO")]
    (config := tmp_path / "redis.conf").write_text("\n".join(settings))
    url = f"redis://127.0.0.1:{port}"
    with ChildProcess([find_redis(), config], tmp_path / "redis.log", cwd=tmp_path) as process:
        process.wait_until(lambda: "ready to accept" in process.output().lower())
        with pytest.raises(Unavailable, match="DB index is out of range"):
            Broker(f"{url}/1").ping()
        with Worker(tmp_path, url) as worker, closing(Broker(url)) as broker:
            assert broker.publish([TurnWakeUp("block", "a")] * 2)
            worker.expect("turn", "block", times=2)
            for _ in range(2):  # By then the full lane's connection has been closed too.
                with socket.create_connection(("127.0.0.1", port), timeout=60) as idle:
                    assert idle.recv(1) == b""
            worker.unblock("block")
            assert broker.publish([TurnWakeUp("after", "a")])
            worker.expect("turn", "after")
            assert worker.warnings() == []


@pytest.mark.long
def test_a_worker_serves_thousands_of_agents_in_turn(redis_url, tmp_path):
    agents = [f"agent-{n}" for n in range(3000)]
    publish(redis_url, *(TurnWakeUp(f"busy-{n}", agents[0]) for n in range(100)))
    publish(redis_url, TurnWakeUp("last", agents[-1]))
    with Worker(tmp_path, redis_url, agents=agents) as worker:
        worker.expect("turn", "busy-99")
        assert "last" in worker.turns("")[:5]
        worker.expect("consuming", True)
        assert worker.warnings() == []
