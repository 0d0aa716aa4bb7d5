"""kombu's Redis channel, as Celery's events and remote control use it.

Those are for Flower. Nothing that goes wrong with them may keep a worker from fetching, and
declaring a queue writes nothing, so that a worker can start on a Redis that is full.
"""

# mypy: allow-untyped-calls, disable-error-code="assignment,override"

import logging
import time
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any

from kombu.transport import redis
from redis.exceptions import NoPermissionError

from onceward.adapters.broker.redis_faults import FAULTS
from onceward.adapters.broker.redis_link import RedisLink

log = logging.getLogger("onceward.broker")

EXCHANGE, EVENT_EXCHANGE = "onceward", "onceward.events"
_REPLY_EXCHANGE = f"reply.{EXCHANGE}.pidbox"
# A reply that is this late is not coming. Redis ends a pop up to a second after it is due.
SILENT_SECONDS = 3.0
_PING_SECONDS = 2.0


def celery_channels(db: int) -> tuple[str, str]:
    """The patterns of remote control and of events, as kombu forms them and an ACL must."""
    return f"/{db}.{EXCHANGE}.pidbox", f"/{db}.{EVENT_EXCHANGE}/*"


def flower_advice(db: int) -> str:
    rules = " ".join(f"&{it}" for it in celery_channels(db))
    return f"Flower cannot see or inspect workers until the ACL of their Redis user has {rules}"


@cache  # Once, not at each reconnection.
def _warn_of_acl(db: int) -> None:
    log.warning("%s.", flower_advice(db))


class ControlChannel(redis.Channel):
    keyprefix_queue = "onceward.binding.%s"
    keyprefix_binding_deadlines = "onceward.binding_deadlines"
    keyprefix_binding_permanent = "onceward.binding_permanent.%s"
    ack_emulation = False
    health_check_interval = 0  # `replace_stale` does that, and without blocking.
    _in_poll: Any
    _in_listen: Any

    def __init__(self, transport: Any, **options: Any) -> None:
        self.link: RedisLink = transport.client.transport_options["link"]
        self.connection_class = self.connection_class_ssl = self.link.connection_class
        self._master: object = None
        self._heard_at, self._pinged = time.monotonic(), False
        super().__init__(transport, **options)
        self._disconnect_pools()  # kombu has pinged, on a connection that it would not use again.
        del self.client

    def replace_stale(self) -> str | None:
        """Drop a connection that is silent or on an old master, and kombu makes a new one.

        Says why, if it was one that fetches.
        """
        if listening := self._in_listen:
            quiet = time.monotonic() - self._heard_at
            if self._stale(listening, late=self._pinged and quiet > SILENT_SECONDS):
                listening.disconnect()
            elif not self._pinged and quiet > _PING_SECONDS:
                self._heard_at, self._pinged = time.monotonic(), True
                listening.send_command("PING")
        if polling := self._in_poll:
            late = time.monotonic() - (self._brpop_sent_at or 0) > SILENT_SECONDS
            if cause := self._stale(polling, late=late):
                polling.disconnect()
                return cause
        return None

    def hang_up(self) -> None:
        self._in_poll = None
        self._disconnect_pools()

    def close(self) -> None:
        # kombu gives up at the first error, which would leave the other lanes' pops waiting in
        # Redis for a message that nobody reads.
        try:
            with suppress(*self.connection_errors, self.ResponseError):
                super().close()
        finally:
            self._disconnect_pools()

    def conn_or_acquire(self, client: Any = None) -> AbstractContextManager[Any]:
        if self._master != (master := (self.link.master(), self.link.demotions)):
            self._master = master
            self.pool.disconnect(inuse_connections=False)
        return super().conn_or_acquire(client)

    def _stale(self, connection: Any, *, late: bool) -> str | None:
        if not connection.is_connected:
            return None
        if not self.link.is_current(connection):
            return "The master has changed"
        # If the reply is waiting, it is this process that was slow.
        if late and not redis._socket_readable(connection._sock):
            return "A connection went silent"
        return None

    def _connparams(self, asynchronous: bool = False) -> dict[str, Any]:
        return {**super()._connparams(asynchronous), **self.link.connection_options}

    def _size(self, queue: str) -> int:
        """Asked of each queue that is declared, and unused. A full Redis refuses kombu's MULTI."""
        return 0

    def _queue_bind(self, exchange: str, routing_key: str, pattern: str, queue: str) -> None:
        # Senders name their queue, and pub/sub needs no table. Only replies are routed by one.
        if exchange == _REPLY_EXCHANGE:
            super()._queue_bind(exchange, routing_key, pattern, queue)
        elif self.typeof(exchange).type == "fanout":
            self._fanout_queues[queue] = (exchange, routing_key.replace("#", "*"))

    def _delete(self, queue: str, exchange: str, *args: Any, **options: Any) -> None:
        if exchange == _REPLY_EXCHANGE:
            super()._delete(queue, exchange, *args, **options)

    def maybe_refresh_binding_expiry(self) -> None:
        if any(queue.endswith(_REPLY_EXCHANGE) for queue in self._expires):
            super().maybe_refresh_binding_expiry()

    def _put_fanout(self, *args: Any, **options: Any) -> None:
        # Celery would try a heartbeat for ever, on the thread that fetches, or hoard it.
        with suppress(*FAULTS):
            super()._put_fanout(*args, **options)

    def _subscribe(self) -> None:
        self._heard_at, self._pinged = time.monotonic(), False
        super()._subscribe()

    def _handle_message(self, client: Any, reply: Any) -> object:
        return {"type": b"pong"} if reply[0] == b"pong" else super()._handle_message(client, reply)

    def _receive_one(self, client: Any) -> object:
        self._heard_at, self._pinged = time.monotonic(), False
        try:
            return super()._receive_one(client)
        except NoPermissionError:
            _warn_of_acl(self.link.address.db)
            return None
