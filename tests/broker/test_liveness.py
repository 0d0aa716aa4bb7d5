import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
import redis

from onceward.adapters.broker import redis_link
from onceward.adapters.broker.client import Broker
from onceward.workers.servers import RedisServer
from tests.support.proxy import Proxy
from tests.support.sentinel import SentinelSet
from tests.support.waiting import until


@pytest.fixture
def join():
    with ExitStack() as stack:

        def join(url, name):
            broker = stack.enter_context(closing(Broker(url)))
            until(lambda: broker.subscribe_worker(name))
            return broker

        yield join


def trusted(broker, *names):
    """The counts, if they came with an unbroken subscription."""
    found = broker.count_subscribers(names)
    return found.counts if found and found.subscribed_for is not None else None


FORKING = """
import os, sys, time
from onceward.adapters.broker.client import Broker
broker = Broker(sys.argv[1])
while not broker.subscribe_worker("parent"):
    time.sleep(0.05)
if os.fork() == 0:
    print("forked", flush=True)
sys.stdin.read()
"""


def test_a_killed_worker_is_missed_though_its_forked_child_lives(join, redis_url):
    watcher = join(redis_url, "watcher")
    command = [sys.executable, "-c", FORKING, redis_url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"forked\n"
        assert trusted(watcher, "parent", "nobody") == {"parent": 1, "nobody": 0}
        parent.kill()
        until(lambda: trusted(watcher, "parent") == {"parent": 0})


def test_a_worker_is_counted_in_its_own_database_until_it_closes(join, redis_url, module_redis_url):
    watcher, other = join(redis_url, "watcher"), join(redis_url, "other")
    join(module_redis_url, "stranger")
    assert trusted(watcher, "other", "stranger") == {"other": 1, "stranger": 0}
    other.close()
    until(lambda: trusted(watcher, "other") == {"other": 0})


def test_one_who_is_not_subscribed_cannot_trust_a_count(redis_url, tmp_path):
    with closing(Broker(redis_url)) as broker:
        assert broker.count_subscribers(["a"]).subscribed_for is None
        assert broker.count_subscribers([]).counts == {}
    folder = Broker(f"filesystem://{tmp_path}")
    assert (folder.subscribe_worker("a"), folder.count_subscribers(["a"])) == (False, None)


@pytest.mark.parametrize("fault", ["restart", "disconnect"])
def test_the_unbroken_time_starts_anew_when_everyone_is_cut_off(join, own_redis, fault):
    watcher = join(own_redis.url, "watcher")
    join(own_redis.url, "other")
    began = time.monotonic()
    if fault == "restart":
        own_redis.restart()
    else:
        with redis.Redis.from_url(own_redis.url) as server:
            server.client_kill_filter(_type="pubsub")

    def both_are_back():
        found = watcher.count_subscribers(["other"])
        if found and found.subscribed_for is not None:
            assert found.subscribed_for < time.monotonic() - began
            return found.counts["other"]
        return None

    until(both_are_back)


def test_a_worker_stays_subscribed_while_it_replaces_a_silent_connection(
    join, own_redis, monkeypatch
):
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 0.5)
    with Proxy(own_redis.port) as proxy:
        watcher, other = join(own_redis.url, "watcher"), join(proxy.url_of(own_redis.url), "other")
        proxy.freeze()
        until(lambda: other.subscribed_for() is None)
        assert until(lambda: trusted(watcher, "other"))["other"] >= 1
        proxy.thaw()
        until(other.subscribed_for)


def test_a_subscription_on_another_server_does_not_count_and_moves(join, own_redis, tmp_path):
    with RedisServer(tmp_path) as new, Proxy(own_redis.port) as proxy:
        watcher = join(proxy.url_of(own_redis.url), "watcher")
        join(new.url, "watcher")  # As a connection of its own that the server still believes in.
        proxy.target = new.port
        assert watcher.count_subscribers(["other"]).subscribed_for is None
        until(lambda: trusted(watcher, "watcher") == {"watcher": 2})


def test_a_master_that_became_a_replica_gives_no_count(join, own_redis, tmp_path):
    watcher = join(own_redis.url, "watcher")
    with RedisServer(tmp_path) as new, redis.Redis.from_url(own_redis.url) as old:
        old.replicaof("127.0.0.1", new.port)
        assert watcher.count_subscribers(["other"]) is None


def test_those_who_heard_of_a_failover_first_are_not_missed(join, tmp_path, monkeypatch):
    with SentinelSet(tmp_path, sentinels=1, down_after=30) as servers:
        other = join(servers.url, "other")
        watcher = join(servers.url, "watcher")
        finder = watcher._redis.link.finder
        with monkeypatch.context() as slow:
            old = finder.master()
            slow.setattr(finder, "master", lambda: old)
            servers.fail_over("demote")
            until(lambda: trusted(other, "watcher") == {"watcher": 0})
            until(lambda: (it := watcher.count_subscribers(["other"])) and not it.counts["other"])
            assert trusted(watcher, "other") is None
        until(lambda: trusted(watcher, "other") == {"other": 1})
