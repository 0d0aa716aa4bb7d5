from contextlib import closing

import pytest

from onceward.adapters.broker import redis_link
from onceward.adapters.broker.client import Broker
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import Unavailable
from tests.broker.flower_process import Flower
from tests.broker.harness import Worker, send_command
from tests.support.cluster import Cluster
from tests.support.sentinel import SentinelSet
from tests.support.waiting import until


def arrives(worker, broker, run_id):
    """A wake-up may be lost during a failover, and the sweeper would publish it again."""
    until(lambda: broker.publish([TurnWakeUp(run_id, "a")]) and worker.turns(run_id))


def test_a_master_that_is_replaced_but_still_answers_is_left(tmp_path):
    heard = []
    with (
        SentinelSet(tmp_path, sentinels=1, down_after=30) as servers,
        Worker(tmp_path, servers.url) as worker,
        closing(Broker(servers.url)) as broker,
        broker.watch("run", lambda: heard.append(1), "text"),
    ):
        arrives(worker, broker, "before")
        old = servers.master
        servers.fail_over("demote")
        # So the old master is never told, as if it were cut off from the Sentinel.
        old.client.execute_command("ACL", "SETUSER", "default", "-slaveof", "-replicaof")
        send_command(servers.direct_url(), {"n": 1})
        worker.expect("command", "turn", {"n": 1})
        until(lambda: servers.master.client.pubsub_channels("onceward.3.text.run"))
        until(lambda: not [it for it in old.client.client_list() if it["cmd"] == "brpop"])
        arrives(worker, broker, "after")
        heard.clear()
        broker.append_text("run", "1@1", 0, "Hello")
        until(lambda: heard and broker.read_text("run", "1@1", 0) == "Hello")
        assert old.client.info("replication")["role"] == "master"
        assert "swordfish" not in worker.output()


def test_frozen_sentinels_delay_nobody_and_their_last_word_stands(tmp_path):
    with SentinelSet(tmp_path, down_after=30) as servers, closing(Broker(servers.url)) as broker:
        for sentinel in servers.sentinels[:2]:
            sentinel.process.freeze()
        broker.ping()  # Its timeout is 30 s in these tests, and one answer is enough.
        servers.sentinels[2].stop()
        assert broker.publish([TurnWakeUp("1", "a")])
        assert broker.depth("a") == 1


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("master_name=main", "master_name=other", "No such master"),
        ("=sentinel-swordfish", "=swordfish", "invalid username-password"),
        (":data-swordfish", ":swordfish", "invalid username-password"),
    ],
)
def test_a_wrong_name_or_password_is_named(tmp_path, right, wrong, said):
    with SentinelSet(tmp_path, sentinels=1) as servers:
        broker = Broker(servers.url.replace(right, wrong))
        with closing(broker), pytest.raises(Unavailable, match=said) as caught:
            broker.ping()
        assert "swordfish" not in str(caught.value)


def test_a_sentinel_user_needs_only_the_two_documented_commands(tmp_path):
    rules = ["on", ">asking", "+sentinel|master", "+sentinel|get-master-addr-by-name"]
    with SentinelSet(tmp_path, sentinels=1) as servers:
        servers.sentinels[0].client.execute_command("ACL", "SETUSER", "finder", *rules)
        url = servers.url.replace("=sentinel-swordfish", "=asking&sentinel_username=finder")
        with closing(Broker(url)) as broker:
            assert broker.publish([TurnWakeUp("1", "a")])


def test_a_call_gives_up_when_no_sentinel_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 0.2)
    with SentinelSet(tmp_path, sentinels=1) as servers, closing(Broker(servers.url)) as broker:
        servers.sentinels[0].process.freeze()
        with pytest.raises(Unavailable, match="No Sentinel names a master"):
            broker.ping()


@pytest.mark.long
def test_a_worker_and_flower_follow_one_failover_after_another(tmp_path):
    with (
        SentinelSet(tmp_path) as servers,
        Worker(tmp_path, servers.url) as worker,
        Flower(tmp_path, servers.url) as flower,
        closing(Broker(servers.url)) as broker,
    ):
        flower.wait_for_events()
        for how in ("kill", "freeze", "demote"):
            servers.fail_over(how)
            send_command(servers.direct_url(), {"after": how})
            worker.expect("command", "turn", {"after": how})

            def flower_sees_a_turn(how=how):
                broker.publish([TurnWakeUp(how, "a")])
                return flower.json(f"/api/tasks?search={how}")

            until(flower_sees_a_turn)
            flower.wait_for_inspection()
            assert flower.json("/api/queues/length")["active_queues"]
        assert "swordfish" not in flower.request("/broker")[1] + flower.output() + worker.output()


@pytest.mark.long
def test_turns_streams_and_doctor_work_across_a_failover(sqlite_url, tmp_path):
    with SentinelSet(tmp_path) as servers, Cluster(sqlite_url, servers.url, tmp_path) as cluster:
        cluster.worker("tests.fleet.app:fleet")
        run_ids = [cluster.submit("once", "paid", metadata={"gated": True}) for _ in range(5)]
        cluster.world.wait_for("paid", 5)
        stream = cluster.client.stream(run_ids[0])
        next(stream)
        servers.fail_over("kill")
        run_ids.append(cluster.submit("once", "paid"))
        cluster.world.open("paid")
        assert "Did paid" in "".join(item.text for item in stream)
        assert {cluster.ended(run_id).status for run_id in run_ids} == {"completed"}
        assert sorted(cluster.world.entries("paid")) == sorted(run_ids)
        assert not any("run/takeover" in cluster.types(run_id) for run_id in run_ids)
        until(lambda: cluster.command("doctor").wait() == 0)
