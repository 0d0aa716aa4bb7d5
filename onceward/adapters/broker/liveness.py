"""Seeing a worker's death at once: its subscription ends when the system closes its sockets.

A count of none is only a hint. It is also what a restart of Redis, a failover or the loss of every
connection looks like, until the others have subscribed again. So a count comes with the time for
which the asker's own subscription has been unbroken on the server that counted.
"""

import logging
import os
import secrets
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any
from weakref import WeakSet

from redis import ResponseError

from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.redis_link import RedisLink
from onceward.adapters.broker.urls import Endpoint
from onceward.core.outages import Outage

log = logging.getLogger("onceward.broker")

_PING_SECONDS = 0.5
_RETRY_SECONDS = 0.1
_REFUSED_SECONDS = 1.0
# A write that changes nothing. A replica refuses it, and a full master does not.
_MASTERS_ONLY = ("DEL", "onceward.nothing")


@dataclass(frozen=True, slots=True)
class Subscribers:
    counts: Mapping[str, int]
    """By the worker's name."""
    subscribed_for: float | None
    """The asker's unbroken seconds on the server that counted. None: it is not subscribed there,
    or that server may no longer be the master, and the counts mean nothing."""


@dataclass(frozen=True, slots=True)
class _Subscription:
    proof: str
    """A channel that only this one connection subscribes to."""
    server: Endpoint
    since: float


class Liveness:
    """This worker's subscription, on a connection and a thread that do nothing else."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._connections: list[Any] = []
        self._subscription: _Subscription | None = None
        self._elsewhere: _Subscription | None = None
        self._tried, self._closed = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._refusals = Outage(log, "Watching for dead workers")

    def subscribe(self, name: str) -> bool:
        if self._thread is None:
            _SUBSCRIBED.add(self)
            self._thread = threading.Thread(
                target=self._run, args=(self._channel(name),), name="onceward-liveness", daemon=True
            )
            self._thread.start()
        self._tried.wait(self._link.timeout)
        return self._subscription is not None

    def subscribed_for(self) -> float | None:
        subscription = self._subscription
        return monotonic() - subscription.since if subscription else None

    def count(self, workers: Sequence[str]) -> Subscribers | None:
        subscription, asked_at = self._subscription, monotonic()
        channels = [self._channel(name) for name in workers]
        proof = [subscription.proof] if subscription else []
        replies = self._link.attempt([("PUBSUB", "NUMSUB", *channels, *proof), _MASTERS_ONLY])
        if replies is None:
            return None
        numbers = replies[0][1::2]
        counts = dict(zip(workers, numbers, strict=False))
        if subscription is None:
            return Subscribers(counts, None)
        if not numbers[-1]:
            self._elsewhere = subscription
            return Subscribers(counts, None)
        # Those who are missing may have heard of a failover first, and left.
        finder = self._link.finder
        if finder and not all(counts.values()) and not finder.confirm(subscription.server):
            return Subscribers(counts, None)
        return Subscribers(counts, asked_at - subscription.since)

    def close(self) -> None:
        self._closed.set()

    def disown(self) -> None:
        """Close the sockets. In a forked child, redis-py closes only the child's copies."""
        self._hang_up(list(self._connections))

    def _channel(self, name: str) -> str:
        # Pub/sub ignores the database number, so the name carries it.
        return f"onceward.{self._link.address.db}.worker.{name}"

    def _run(self, channel: str) -> None:
        """A connection that was subscribed is closed only once the next one is.

        To hang up on a Redis that is only frozen would look like a death once it thaws.
        """
        while not self._closed.is_set():
            began, pause = monotonic(), _RETRY_SECONDS
            self._connections.append(connection := self._link.connection())
            try:
                subscription = self._subscribe(connection, channel)
                self._hang_up(self._connections[:-1])
                self._hold(connection, subscription)
            except FAULTS as fault:
                if self._subscription is None:
                    self._hang_up([connection])
                if isinstance(fault, ResponseError):  # The link tells of a Redis that is away.
                    self._refusals.failed(describe(fault))
                    pause = _REFUSED_SECONDS
            self._subscription = None
            self._tried.set()
            self._closed.wait(began + pause - monotonic())
        self.disown()

    def _subscribe(self, connection: Any, channel: str) -> _Subscription:
        proof = f"{channel}.{secrets.token_hex(8)}"
        connection.send_command("SUBSCRIBE", channel, proof)
        for _ in (channel, proof):
            connection.read_response()
        server = Endpoint(connection.host, connection.port)
        self._subscription = _Subscription(proof, server, monotonic())
        self._refusals.succeeded()
        self._tried.set()
        return self._subscription

    def _hold(self, connection: Any, subscription: _Subscription) -> None:
        """Return or raise when the subscription is lost, silent or on the wrong server."""
        while not self._closed.is_set() and self._elsewhere is not subscription:
            if not self._link.is_current(connection):
                return
            if not connection.can_read(_PING_SECONDS):
                connection.send_command("PING")
                if not connection.can_read(self._link.timeout):
                    return
            connection.read_response()

    def _hang_up(self, connections: Sequence[Any]) -> None:
        for connection in connections:
            connection.disconnect()
            self._connections.remove(connection)


_SUBSCRIBED: WeakSet[Liveness] = WeakSet()


def _disown_all() -> None:
    """A child's copy of the socket would keep its dead parent subscribed."""
    for liveness in _SUBSCRIBED:
        liveness.disown()


os.register_at_fork(after_in_child=_disown_all)
