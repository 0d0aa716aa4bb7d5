"""Connections that are swallowed by a proxy which still acknowledges them."""

from contextlib import ExitStack, closing

import pytest
import redis

from onceward.adapters.broker import redis_link
from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.urls import parse_broker_url
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from tests.broker.flower_process import Flower
from tests.broker.harness import Worker, publish, send_command
from tests.support.proxy import Proxy
from tests.support.waiting import until


@pytest.fixture
def proxy(own_redis):
    with Proxy(own_redis.port) as proxy:
        yield proxy


def swallow(proxy, server, chosen):
    """Silence the connections that Redis lists so."""
    ports = {int(it["addr"].rpartition(":")[2]) for it in server.client_list() if chosen(it)}
    found = [
        it
        for it in proxy.connections
        if it.transports[1:] and it.transports[1].get_extra_info("sockname")[1] in ports
    ]
    if found:
        proxy.swallow(*found)
    return found


def answers_flower(url):
    with CeleryApp(parse_broker_url(url)) as app:
        return app.control.ping(timeout=0.5, limit=1)


def test_a_worker_replaces_each_kind_of_connection_that_goes_silent(own_redis, proxy, tmp_path):
    url = own_redis.url
    with Worker(tmp_path, proxy.url_of(url)) as worker, redis.Redis.from_url(url) as server:
        worker.expect("consuming", True)
        until(proxy.swallow_next(b"onceward.turns.a").is_set)
        assert swallow(proxy, server, lambda it: it["psub"] == "1")
        worker.expect("consuming", False)
        worker.expect("consuming", True, times=2)
        publish(url, TurnWakeUp("after-pop", "a"))
        worker.expect("turn", "after-pop")
        until(lambda: answers_flower(url))
        [line] = worker.warnings()
        assert "A connection went silent" in line

        with server.pubsub(ignore_subscribe_messages=True) as events:
            until(proxy.swallow_next(b"PUBLISH").is_set)
            events.psubscribe("/0.onceward.events/*")
            until(events.get_message)


@pytest.mark.long
def test_a_worker_whose_every_connection_is_silent_says_so_once(own_redis, proxy, tmp_path):
    url = own_redis.url
    with Worker(tmp_path, proxy.url_of(url)) as worker:
        worker.expect("consuming", True)
        proxy.freeze()
        worker.expect("consuming", False)
        proxy.thaw()
        worker.expect("consuming", True, times=2)
        publish(url, TurnWakeUp("1", "a"), ChoreWakeUp("stop", "1"))
        send_command(url, {"n": 1})
        worker.expect("turn", "1")
        worker.expect("stop", "1", "")
        worker.expect("command", "turn", {"n": 1})
        assert len(worker.warnings()) == worker.output().count("works again") == 1


def test_one_timeout_replaces_all_of_a_clients_idle_connections(own_redis, proxy, monkeypatch):
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 1)
    with closing(redis_link.RedisLink(parse_broker_url(proxy.url_of(own_redis.url)))) as link:
        for connection in [link._pool.get_connection() for _ in range(5)]:
            link._pool.release(connection)
        proxy.swallow()
        with pytest.raises(redis.TimeoutError):
            link.call([("PING",)])
        assert not any(it.is_connected for it in link._pool._available_connections)
        until(lambda: link.attempt([("PING",)]))


def test_a_watcher_is_called_again_once_its_silent_subscription_is_replaced(
    own_redis, proxy, monkeypatch
):
    monkeypatch.setattr("onceward.adapters.broker.signals._PING_SECONDS", 0.3)
    calls = []
    with ExitStack() as stack:
        broker = stack.enter_context(closing(Broker(proxy.url_of(own_redis.url))))
        stack.enter_context(broker.watch("run", lambda: calls.append(1)))
        until(lambda: calls)
        proxy.swallow()
        calls.clear()
        until(lambda: calls)


@pytest.mark.long
def test_flower_replaces_its_silent_subscription(own_redis, proxy, tmp_path):
    url = own_redis.url
    with Worker(tmp_path, url), Flower(tmp_path, proxy.url_of(url)) as flower:
        flower.wait_for_events()
        proxy.swallow()

        def sees_a_new_task():
            publish(url, TurnWakeUp("later", "a"))
            return flower.json("/api/tasks?search=later")

        until(sees_a_new_task)
