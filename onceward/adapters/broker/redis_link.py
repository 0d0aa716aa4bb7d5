"""Round trips to Redis that take a bounded time, and none while Redis is known to be away."""

import logging
import time
from collections.abc import Sequence
from math import inf
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.exceptions import ReadOnlyError
from redis.retry import Retry

from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.sentinel import MasterFinder
from onceward.adapters.broker.urls import Endpoint, RedisAddress, Sentinels
from onceward.core.outages import Outage

log = logging.getLogger("onceward.broker")

RedisCommand = tuple[str | bytes | int | float, ...]
TIMEOUT_SECONDS = 0.9
REST_SECONDS = 1.0
# A Redis at its memory limit takes one write and refuses the next. That is one outage, not many.
REFUSING_SECONDS = 5.0


class _ToTheMaster:
    """A connection that asks its link where to go, each time that it connects."""

    host: str
    port: int

    def __init__(self, *, link: "RedisLink", **options: Any) -> None:
        self._link = link
        self.demotions = 0
        super().__init__(**options)

    def _connect(self) -> Any:
        self.demotions = self._link.demotions
        self.host, self.port = self._link.master()
        return super()._connect()  # type: ignore[misc]


class _Connection(_ToTheMaster, redis.Connection):
    pass


class _SecureConnection(_ToTheMaster, redis.SSLConnection):
    pass


class RedisLink:
    """A thread-safe pool of connections to the master. It connects on first use."""

    def __init__(self, address: RedisAddress, *, timeout: float | None = None) -> None:
        self.address = address
        self.timeout = timeout or TIMEOUT_SECONDS
        self._socket_options = {
            "protocol": 2,
            "socket_timeout": self.timeout,
            "socket_connect_timeout": self.timeout,
            "socket_keepalive": True,
            "retry": Retry(NoBackoff(), 0),
            **(address.tls or {}),
        }
        self.connection_class = _Connection if address.tls is None else _SecureConnection
        self.connection_options: dict[str, Any] = self._socket_options | {
            "link": self,
            "db": address.db,
            "username": address.username,
            "password": address.password,
        }
        self._pool = redis.ConnectionPool(
            connection_class=self.connection_class, max_connections=2**31, **self.connection_options
        )
        server = address.server
        self.finder = self._finder(server) if isinstance(server, Sentinels) else None
        self.demotions = 0
        """How often the server has turned out to be a replica."""
        self._outage = Outage(log, f"Redis at {address}")
        self._refusals = Outage(log, f"Writing to Redis at {address}")
        self._rest_until = self._refusing_until = -inf

    def master(self) -> Endpoint:
        """Raises one of FAULTS if no Sentinel has ever answered."""
        if self.finder:
            return self.finder.master()
        assert isinstance(self.address.server, Endpoint)
        return self.address.server

    def connection(self) -> Any:
        """A new connection of the caller's own."""
        return self.connection_class(**self.connection_options)

    def is_current(self, connection: Any) -> bool:
        """False if the master has changed since it connected. The old one may go on answering."""
        here = (connection.host, connection.port)
        return bool(connection.demotions == self.demotions and here == self.master())

    def call(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """Send the commands in one round trip and give their replies. Raises one of FAULTS."""
        replies = self.exchange(commands)
        for reply in replies:
            if isinstance(reply, redis.ResponseError):
                raise reply
        return replies

    def exchange(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """Like `call`, but the refusal of one command is given as its reply."""
        connection: Any = self._pool.get_connection()
        try:
            if self.finder and not self.is_current(connection):
                connection.disconnect()
            connection.send_packed_command([b"".join(connection.pack_commands(commands))])
            return [_read_reply(connection) for _ in commands]
        except BaseException as error:
            self.demotions += isinstance(error, ReadOnlyError)
            connection.disconnect()  # Unread replies would go to the next caller.
            # What silenced or demoted this one has probably done so to the others.
            self._pool.disconnect(inuse_connections=False)
            raise
        finally:
            self._pool.release(connection)

    def attempt(self, commands: Sequence[RedisCommand]) -> list[Any] | None:
        """Like `call`, but a fault gives None, and so does every attempt soon after one."""
        if self._outage.ongoing:
            if time.monotonic() < self._rest_until:
                return None
            # One caller finds out whether Redis is back; the others do not wait with it.
            self._rest_until = time.monotonic() + self.timeout
        try:
            replies = self.call(commands)
        except redis.ResponseError as refusal:
            # Redis answered, so there is no timeout to spare others, and reads may still work.
            self._outage.succeeded()
            self._refusing_until = time.monotonic() + REFUSING_SECONDS
            self._refusals.failed(describe(refusal))
            return None
        except FAULTS as fault:
            self._rest_until = time.monotonic() + REST_SECONDS
            self._outage.failed(describe(fault))
            return None
        self._outage.succeeded()
        if self._refusals.ongoing and time.monotonic() > self._refusing_until and _write(commands):
            self._refusals.succeeded()
        return replies

    def close(self) -> None:
        self._pool.disconnect()
        if self.finder:
            self.finder.close()

    def _finder(self, sentinels: Sentinels) -> MasterFinder:
        def connection(endpoint: Endpoint) -> Any:
            kind: Any = redis.Connection if self.address.tls is None else redis.SSLConnection
            credentials = {"username": sentinels.username, "password": sentinels.password}
            return kind(**endpoint._asdict(), **credentials, **self._socket_options)

        return MasterFinder(sentinels, connection, self.timeout)


def _write(commands: Sequence[RedisCommand]) -> bool:
    return any(command[0] in ("LPUSH", "ZADD") for command in commands)


def _read_reply(connection: Any) -> Any:
    try:
        return connection.read_response()
    except ReadOnlyError:
        raise
    except redis.ResponseError as refusal:
        return refusal
