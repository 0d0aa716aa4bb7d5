import os
import signal
import socket
import sys

import psycopg
import pytest
import redis

from onceward.core.errors import ConfigurationError, Unavailable
from onceward.workers.servers import LOOPBACK, ChildProcess, RedisServer, free_port
from tests.support.waiting import until


def python(source, log):
    child = ChildProcess([sys.executable, "-u", "-c", source], log)
    child.wait_until(lambda: "ready" in child.output())
    return child


def is_free(port):
    with socket.socket() as probe:
        try:
            probe.bind((LOOPBACK, port))
        except OSError:
            return False
    return True


def test_a_child_that_ignores_the_request_to_stop_is_killed(tmp_path):
    source = "import signal as s; s.signal(s.SIGTERM, s.SIG_IGN); print('ready'); s.pause()"
    child = python(source, tmp_path / "log")
    child.stop(timeout=0.05)
    assert child.wait() == -signal.SIGKILL


def test_a_frozen_child_is_woken_to_stop_cleanly(tmp_path):
    source = "import signal as s; s.signal(s.SIGTERM, lambda *_: exit(7)); print('ready')\n"
    child = python(source + "import time\nwhile True: time.sleep(0.01)", tmp_path / "log")
    child.freeze()
    assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
    child.stop(timeout=60)
    assert child.wait() == 7


def test_a_server_ends_when_its_parent_is_killed(tmp_path):
    port = free_port()
    source = f"""
import pathlib, signal
from onceward.workers.servers import RedisServer
server = RedisServer(pathlib.Path({str(tmp_path)!r}), port={port})
server.start()
server.process.freeze()
print("ready")
signal.pause()
"""
    with python(source, tmp_path / "log") as parent:
        assert not is_free(port)
        parent.kill()
    until(lambda: is_free(port))


def test_redis_comes_back_empty_on_the_same_port(own_redis):
    with redis.Redis.from_url(own_redis.url) as client:
        client.set("key", "value")
        assert client.config_get("bind", "maxmemory-policy") == {
            "bind": LOOPBACK,
            "maxmemory-policy": "noeviction",
        }
    url = own_redis.url
    own_redis.stop()
    own_redis.start()
    with redis.Redis.from_url(url) as client:
        assert client.dbsize() == 0


def test_a_taken_port_is_reported_and_not_mistaken_for_our_server(own_redis, tmp_path):
    with pytest.raises(Unavailable, match="already in use"):
        RedisServer(tmp_path, port=own_redis.port).start()


def test_a_missing_redis_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ConfigurationError, match="redis-server"):
        RedisServer(tmp_path).start()


def test_a_test_and_its_module_have_different_redis_databases(redis_url, module_redis_url):
    with redis.Redis.from_url(module_redis_url) as kept, redis.Redis.from_url(redis_url) as mine:
        kept.set("key", "value")
        mine.flushdb()
        assert kept.get("key") == b"value"


def test_postgres_keeps_its_data_through_a_crash(own_postgres):
    url = own_postgres.create_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7 AS n")
    own_postgres.stop("immediate")
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
    own_postgres.start()
    with psycopg.connect(own_postgres.create_database(template=url)) as connection:
        assert connection.execute("SELECT n FROM kept").fetchall() == [(7,)]


def test_a_wait_that_runs_out_says_what_it_was_for():
    refunds = []
    with pytest.raises(AssertionError, match=r"len\(refunds\) == 1"):
        until(lambda: len(refunds) == 1, timeout=0)
