"""What `doctor` finds out about the broker. It tries what workers do, and changes nothing."""

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from redis.exceptions import OutOfMemoryError, ReadOnlyError, ResponseError

from onceward.adapters.broker.channel.control import celery_channels, flower_advice
from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.redis_link import RedisCommand, RedisLink
from onceward.adapters.broker.urls import RedisAddress, parse_broker_url

Finding = tuple[Literal["ok", "warning", "failed"], str]

_TIMEOUT_SECONDS = 5.0
_NEARLY_FULL = 0.8
_OLDEST = (6, 2)
_KEY = "onceward.doctor"
# Each is refused as the real one would be. The list is gone again by the end.
_TRIALS: list[RedisCommand] = [
    ("LPUSH", _KEY, ""),
    ("RPUSH", _KEY, ""),
    ("BLMOVE", _KEY, _KEY, "RIGHT", "LEFT", 0.01),
    ("BRPOP", _KEY, 0.01),
    ("RPOP", _KEY, 1),
    ("LREM", _KEY, 0, ""),
    ("LLEN", _KEY),
    ("EXPIRE", _KEY, 1),
    ("ZADD", f"{_KEY}.text", "XX", 0, ""),
    ("ZRANGEBYSCORE", f"{_KEY}.text", 0, 0),
    ("EVAL", "return redis.call('TIME')", 0),
    ("PUBLISH", _KEY, ""),
    ("PUBSUB", "NUMSUB", _KEY),
    ("DEL", _KEY),
]


def check_broker(url: str) -> Iterator[Finding]:
    """Raises `Unavailable` if it cannot be reached."""
    address = parse_broker_url(url)
    info = {} if isinstance(address, Path) else _info(address)
    if info.get("cluster_enabled") == "1":
        yield (
            "failed",
            f"{address} is a Redis Cluster, which Celery cannot use. "
            "Point ONCEWARD_BROKER_URL at a single Redis.",
        )
        return
    if info.get("redis_mode", info.get("server_mode")) == "sentinel":
        yield "failed", f"{address} is a Sentinel. Use sentinel://HOST:PORT/0?master_name=NAME."
        return
    with closing(Broker(url)) as broker:
        broker.ping()
    if isinstance(address, Path):
        yield "warning", f"The folder {address} has no live text and slow wake-ups. Use Redis."
        return
    with closing(RedisLink(address, timeout=_TIMEOUT_SECONDS)) as link:
        try:
            found = [*_commands(link), *_channels(link), *_sentinels(link)]
        except ReadOnlyError:
            found = [
                ("failed", "This Redis is a replica. Point ONCEWARD_BROKER_URL at the primary.")
            ]
        except FAULTS as fault:
            found = [("failed", f"Redis at {address} stopped answering: {describe(fault)}.")]
    if info:
        found += [*_memory(info), *_settings(info)]
    else:
        advice = "See that its maxmemory-policy is not allkeys-*, and that it has memory to spare."
        found.append(("warning", f"{address} refuses INFO. {advice}"))
    yield from found or [("ok", f"Redis at {address} answers.")]


def _info(address: RedisAddress) -> dict[str, str]:
    """INFO, since hosted servers disable CONFIG, and on database 0, the only one of a Cluster."""
    with closing(RedisLink(replace(address, db=0))) as link, suppress(*FAULTS):
        (text,) = link.call([("INFO",)])
        return dict(line.split(":", 1) for line in text.decode().splitlines() if ":" in line)
    return {}


def _commands(link: RedisLink) -> Iterator[Finding]:
    replies = link.exchange(_TRIALS)
    if any(isinstance(it, OutOfMemoryError) for it in replies):
        yield (
            "failed",
            "Redis is full, and refuses new messages. Workers take their work from the database "
            "meanwhile, more slowly. Raise maxmemory, or see what else fills it.",
        )
    refused = {
        str(command[0]): reply
        for command, reply in zip(_TRIALS, replies, strict=True)
        if isinstance(reply, ResponseError) and not isinstance(reply, OutOfMemoryError)
    }
    if refusal := _subscribing(link, "SUBSCRIBE", _KEY):
        refused["SUBSCRIBE"] = refusal
    if refused:
        yield (
            "failed",
            f"Redis refuses {', '.join(refused)} ({describe(next(iter(refused.values())))}). "
            "Allow them on the keys ~onceward* and the channels &onceward*.",
        )


def _channels(link: RedisLink) -> Iterator[Finding]:
    if _subscribing(link, "PSUBSCRIBE", *celery_channels(link.address.db)):
        yield "warning", f"{flower_advice(link.address.db)}."


def _subscribing(link: RedisLink, *command: str) -> ResponseError | None:
    connection = link.connection()
    try:
        connection.send_command(*command)
        connection.read_response()
    except ResponseError as refusal:
        return refusal
    finally:
        connection.disconnect()
    return None


def _sentinels(link: RedisLink) -> Iterator[Finding]:
    for endpoint, fault in link.finder.faults().items() if link.finder else ():
        yield (
            "warning",
            f"The Sentinel at {endpoint} names no master ({fault}). "
            "Mend it, since a failover needs most of them.",
        )


def _memory(info: Mapping[str, str]) -> Iterator[Finding]:
    policy, limit = info.get("maxmemory_policy", ""), int(info.get("maxmemory", 0))
    # Queues have no expiry, so a volatile-* policy drops only live text.
    if policy.startswith("allkeys"):
        yield (
            "failed",
            f"Redis may drop queued messages under its policy {policy}. "
            "Set maxmemory-policy noeviction.",
        )
    used = int(info.get("used_memory", 0)) - int(info.get("mem_not_counted_for_evict", 0))
    if limit and used >= limit * _NEARLY_FULL:
        then = "drops live text, then refuses" if policy.startswith("volatile") else "refuses"
        then = "drops" if policy.startswith("allkeys") else f"{then} new"
        yield (
            "warning",
            f"Redis uses {used / 2**20:.1f} of its {limit / 2**20:.1f} MiB. "
            f"At the limit it {then} messages. Raise maxmemory.",
        )


def _settings(info: Mapping[str, str]) -> Iterator[Finding]:
    version = info.get("redis_version", "")
    if version and tuple(int(it) for it in version.split(".")[:2]) < _OLDEST:
        yield "failed", f"Redis {version} is too old. Use 6.2 or later."
    clients, most = int(info.get("connected_clients", 0)), int(info.get("maxclients", 0))
    if most and clients >= most * _NEARLY_FULL:
        yield "warning", f"Redis has {clients} of the {most} clients it allows. Raise maxclients."
    if info.get("aof_enabled") == "0":
        yield (
            "warning",
            "A restart of Redis loses commands that were sent by Celery and are not yet "
            "recorded. If you send any that way, set appendonly yes.",
        )
