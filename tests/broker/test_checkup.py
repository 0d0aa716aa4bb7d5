import re
from contextlib import ExitStack

import pytest
import redis

from onceward.workers.monitoring.broker_doctor import check_broker
from onceward.workers.servers import free_port
from tests.broker.harness import as_user, documented_acl
from tests.support.sentinel import SENTINEL_PASSWORD, SentinelSet


def findings(url):
    """All but the advice on appendonly, which every Redis of these tests gets."""
    found = [f"{status}: {message}" for status, message in check_broker(url)]
    return [it for it in found if "appendonly" not in it]


def test_a_sound_redis_under_the_documented_acl_is_left_as_it_was(own_redis, server):
    server.execute_command(*documented_acl())
    server.config_set("maxmemory-policy", "volatile-lru")
    server.config_set("maxmemory", "100mb")
    assert (findings(as_user(own_redis.url)), server.keys()) == ([], [])


@pytest.mark.parametrize(
    ("policy", "then"), [("noeviction", "refuses new"), ("volatile-lru", "drops live text")]
)
def test_a_redis_that_is_nearly_full_warns_and_a_full_one_fails(own_redis, server, policy, then):
    server.config_set("maxmemory-policy", policy)
    server.setrange("ballast", 20_000_000, "x")
    server.config_set("maxmemory", int(server.info()["used_memory"] / 0.88))
    [said] = findings(own_redis.url)
    assert said.startswith("warning: Redis uses")
    assert then in said
    server.config_set("maxmemory", "10mb")
    assert findings(own_redis.url)[0].startswith("failed: Redis is full")


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("~onceward* &onceward* +@all", "warning: Flower .* &/0.onceward.pidbox &/0.onceward.ev"),
        ("~* &/0.* +@all", "failed: Redis refuses PUBLISH, SUBSCRIBE"),
        ("~* &* +@all -eval -blmove", "failed: Redis refuses BLMOVE, EVAL "),
        ("~other* &* +@all", "failed: Redis refuses LPUSH"),
    ],
)
def test_what_an_acl_forbids_is_named(own_redis, server, rules, expected):
    server.execute_command("ACL", "SETUSER", "onceward", "on", ">PASSWORD", *rules.split())
    assert re.match(expected, findings(as_user(own_redis.url))[0])


def test_a_replica_and_few_free_connections_are_named(own_redis, server):
    server.replicaof("127.0.0.1", free_port())
    assert findings(own_redis.url) == [
        "failed: This Redis is a replica. Point ONCEWARD_BROKER_URL at the primary."
    ]
    server.config_set("maxclients", 20)
    with ExitStack() as stack:
        for _ in range(15):
            stack.enter_context(redis.Redis.from_url(own_redis.url)).ping()
        assert "Raise maxclients" in findings(own_redis.url)[-1]


def test_a_sentinel_that_is_down_or_taken_for_a_redis_is_named(tmp_path):
    with SentinelSet(tmp_path, sentinels=2) as servers:
        assert findings(servers.url) == []
        down, up = servers.sentinels
        down.stop()
        [said] = findings(servers.url)
        assert said.startswith(f"warning: The Sentinel at 127.0.0.1:{down.port}")
        [said] = findings(f"redis://:{SENTINEL_PASSWORD}@127.0.0.1:{up.port}")
        assert "Use sentinel://" in said
