import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest
import redis
from kombu import Connection

from onceward.adapters.broker import redis_link
from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.urls import parse_broker_url
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from onceward.core.errors import ConfigurationError, Unavailable
from tests.support.waiting import until


@pytest.fixture
def broker(redis_url):
    with closing(Broker(redis_url)) as broker:
        yield broker


@pytest.mark.parametrize(
    "url",
    [
        "",
        "amqp://:SECRET@host",
        "redis://:SECRET@host:port",
        "redis://:SECRET/x@host",
        "redis://:SECRET@",
        "redis://:SECRET@host/zero",
        "redis://host?password=SECRET",
        "rediss://host?ssl_cert_reqs=SECRET",
        "filesystem://relative/SECRET",
        "redis://:x@SECRET#x@host",
        "redis://:x@SECRET?x@host",
        "redis://:x@SECRET/0@host",
        "redis://SECRET:1#x@host",
        "redis://:[SECRET]@host,other",
        "redis://:SECRET@a..b",
        "sentinel://:SECRET@a,b/0",
        "sentinel://:SECRET@a,/0?master_name=m",
        "sentinel://:SECRET@a;sentinel://:SECRET@b?master_name=m",
        "sentinel://a?master_name=m&sentinel_password=x&SECRET=1",
        "sentinel://a?master_name=m&sentinel_password=x#SECRET",
    ],
)
def test_a_wrong_url_is_refused_without_being_repeated(url):
    with pytest.raises(ConfigurationError, match="ONCEWARD_BROKER_URL") as caught:
        Broker(url)
    assert "SECRET" not in str(caught.value)


def test_tls_verifies_the_server_unless_told_otherwise():
    address = parse_broker_url(" rediss://me:p%40ss@host/2\n")
    assert (address.password, address.db) == ("p@ss", 2)
    assert address.tls == {"ssl_cert_reqs": "required"}
    relaxed = parse_broker_url("rediss://host?ssl_cert_reqs=CERT_NONE")
    assert relaxed.tls == {"ssl_cert_reqs": "none"}


def test_a_password_may_hold_a_raw_at_sign_or_colon():
    address = parse_broker_url("redis://me:p@s:s@host:1/2")
    assert (address.username, address.password, str(address)) == ("me", "p@s:s", "host:1/2")


def test_a_sentinel_url_has_many_hosts_and_two_passwords():
    address = parse_broker_url(
        "sentinels://me:data@a,[::1]:2,b:3/4"
        "?master_name=m&sentinel_password=x%26y+z&ssl_check_hostname=false"
    )
    assert str(address) == "m@a:26379,[::1]:2,b:3/4"
    assert (address.password, address.server.password) == ("data", "x&y+z")
    assert address.tls == {"ssl_cert_reqs": "required", "ssl_check_hostname": False}
    assert "data" not in repr(address)
    assert "x&y" not in repr(address)


@pytest.mark.parametrize("kind", ["redis", "folder"])
def test_depth_counts_each_list(kind, redis_url, tmp_path):
    with closing(Broker(redis_url if kind == "redis" else f"filesystem://{tmp_path}/b")) as broker:
        broker.ping()
        agent = "../a"
        assert broker.publish([TurnWakeUp("1", agent)] * 3 + [TurnWakeUp("2", agent, urgent=True)])
        assert broker.publish([ChoreWakeUp("stop", "1"), ChoreWakeUp("spill", "1", "x")])
        assert (broker.depth(agent), broker.depth(agent, urgent=True)) == (3, 1)
        assert (broker.depth("other"), broker.depth(None)) == (0, 2)
    assert {path.name for path in tmp_path.iterdir()} <= {"b"}


def test_stock_kombu_reads_a_wake_up_as_a_celery_task(broker, redis_url):
    broker.publish([TurnWakeUp("run", "a")])
    with Connection(redis_url) as connection:
        message = connection.default_channel.basic_get("onceward.turns.a", no_ack=True)
        assert message.decode() == [[], {"run_id": "run"}, {}]
        assert message.headers["task"] == "onceward.turn"


def test_after_a_fault_calls_leave_a_frozen_redis_alone(own_redis, monkeypatch):
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(redis_link, "REST_SECONDS", 600)
    with closing(Broker(own_redis.url)) as broker:
        own_redis.process.freeze()
        assert not broker.publish([TurnWakeUp("1", "a")])
        with pytest.raises(Unavailable, match="Start Redis") as caught:
            broker.ping()
        assert caught.value.code == "broker_unavailable"
        own_redis.process.thaw()
        # Redis would answer these now.
        assert not broker.publish([TurnWakeUp("1", "a")])
        assert (broker.depth("a"), broker.read_text("1", "1@1", 0)) == (None, "")


def test_watching_and_publishing_resume_after_a_restart(own_redis):
    calls = []
    with closing(Broker(own_redis.url)) as broker, broker.watch("run", lambda: calls.append(1)):
        until(lambda: len(calls) == 1)
        own_redis.kill()
        assert not broker.publish([TurnWakeUp("1", "a")])
        own_redis.start()
        until(lambda: len(calls) == 2)
        until(lambda: broker.publish([TurnWakeUp("1", "a")]))
        broker.announce("run")
        until(lambda: len(calls) == 3)


def test_many_watches_share_one_thread_and_one_connection(broker, redis_url):
    heard = []
    with redis.Redis.from_url(redis_url) as server, ExitStack() as watches:
        for n in [*range(300), 0]:
            heard.append(calls := [])
            watches.enter_context(
                broker.watch(str(n), lambda calls=calls: calls.append(threading.get_ident()))
            )
        until(lambda: all(heard))
        broker.announce("7")
        until(lambda: len(heard[7]) == 2)
        assert len(heard[8]) == 1
        assert len({thread for calls in heard for thread in calls}) == 1
        db = redis_url.rpartition("/")[2]
        assert [it["sub"] for it in server.client_list("pubsub") if it["db"] == db] == ["300"]
        watches.close()
        with broker.watch("last", lambda: None):
            until(lambda: len(server.pubsub_channels(f"onceward.{db}.*")) == 1)


def test_signals_stay_in_their_database_and_outlive_a_failing_callback(broker, module_redis_url):
    stops, active = [], threading.Event()
    broker.on_stop(lambda _: 1 / 0)
    broker.on_stop(stops.append)
    with broker.watch("run", active.set), closing(Broker(module_redis_url)) as other:
        until(active.is_set)
        other.announce_stop("theirs")
        other.flush(60)
        broker.announce_stop("ours")
        assert until(lambda: stops) == ["ours"]


def test_live_text_is_read_from_any_offset_up_to_a_gap(broker, redis_url):
    text = "a:\x00😀\ud800é" * 50
    for offset in range(0, len(text), 2):
        broker.append_text("run", "1@1", len(text) - offset - 2, text[-offset - 2 :][:2])
    broker.append_text("run", "1@1", len(text) + 1, "after a gap")
    broker.flush(60)
    for offset in (0, 1, 7, len(text) - 1, len(text)):
        assert broker.read_text("run", "1@1", offset) == text[offset:]
    assert broker.read_text("run", "1@2", 0) == ""
    with redis.Redis.from_url(redis_url) as server:
        [key] = server.keys()
        assert key.startswith(b"onceward.")
        assert server.ttl(key) > 0


def test_live_text_wakes_a_watcher_that_then_finds_it(broker):
    seen = []
    with broker.watch("run", lambda: seen.append(broker.read_text("run", "1@1", 0)), "text"):
        until(lambda: seen)
        broker.append_text("run", "1@1", 0, "Hel")
        broker.append_text("run", "1@1", 3, "lo")
        until(lambda: seen[-1] == "Hello")


def test_a_second_watcher_of_a_run_does_not_wake_the_first(broker):
    first, second = [], []
    with broker.watch("run", lambda: first.append(1)):
        until(lambda: first)
        for run_id in ("run", "other"):  # The second shows that the first was dealt with whole.
            with broker.watch(run_id, lambda: second.append(1)):
                until(lambda: second)
            second.clear()
        assert first == [1]


def test_a_rest_is_sent_without_lingering_and_only_to_its_own_watchers(broker, monkeypatch):
    monkeypatch.setattr("onceward.adapters.broker.signals._LINGER_SECONDS", 600)
    rests, growth = [], []
    with (
        broker.watch("run", lambda: rests.append(1), "rest"),
        broker.watch("run", lambda: growth.append(1)),
    ):
        until(lambda: rests and growth)
        broker.announce("other")
        broker.announce("run", "rest")
        until(lambda: len(rests) == 2)
        assert growth == [1]


FORKING = """
import os, sys
from onceward.adapters.broker import client, redis_link
redis_link.TIMEOUT_SECONDS = 30
assert "celery" not in sys.modules and "kombu" not in sys.modules
broker = client.Broker(sys.argv[1])
broker.append_text("run", "1@1", 0, "parent ")
broker.flush(60)
if os.fork() == 0:
    broker.append_text("run", "1@1", 7, "child")
    broker.flush(60)
    os._exit(0)
os.wait()
print(broker.read_text("run", "1@1", 0))
"""


def test_a_broker_works_after_a_fork_and_imports_no_celery(redis_url):
    output = subprocess.check_output([sys.executable, "-c", FORKING, redis_url], text=True)
    assert output == "parent child\n"
