"""Round trips to Redis that take a bounded time, and none while Redis is known to be away."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from onceward.adapters.broker_url import RedisAddress

log = logging.getLogger("onceward.broker")

RedisCommand = tuple[str | bytes | int | float, ...]
FAULTS = (redis.RedisError, OSError)
TIMEOUT_SECONDS = 0.9
REST_SECONDS = 1.0


class RedisLink:
    """A thread-safe pool of connections. It connects on first use."""

    def __init__(self, address: RedisAddress) -> None:
        self.address = address
        self._pool = redis.ConnectionPool(
            connection_class=redis.Connection if address.tls is None else redis.SSLConnection,
            max_connections=2**31,
            host=address.host,
            port=address.port,
            db=address.db,
            username=address.username,
            password=address.password,
            protocol=2,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),
            **(address.tls or {}),
        )
        self._rest_until = 0.0

    def connection(self) -> Any:
        """A new connection of the caller's own."""
        return self._pool.connection_class(**self._pool.connection_kwargs)

    def call(self, commands: Sequence[RedisCommand]) -> list[Any]:
        """Send the commands in one round trip and give their replies. Raises one of FAULTS."""
        connection: Any = self._pool.get_connection()
        try:
            connection.send_packed_command([b"".join(connection.pack_commands(commands))])
            return [connection.read_response() for _ in commands]
        except BaseException:
            connection.disconnect()  # Unread replies would go to the next caller.
            raise
        finally:
            self._pool.release(connection)

    def attempt(self, commands: Sequence[RedisCommand]) -> list[Any] | None:
        """Like `call`, but a fault gives None, and so does every attempt soon after one."""
        was_away = self._rest_until > 0
        if was_away:
            if time.monotonic() < self._rest_until:
                return None
            # One caller finds out whether Redis is back; the others do not wait with it.
            self._rest_until = time.monotonic() + TIMEOUT_SECONDS
        try:
            replies = self.call(commands)
        except FAULTS as fault:
            if not self._rest_until:
                log.warning("Redis at %s is unavailable (%s).", self.address, type(fault).__name__)
            self._rest_until = time.monotonic() + REST_SECONDS
            return None
        if was_away:
            log.info("Redis at %s is back.", self.address)
        self._rest_until = 0.0
        return replies

    def close(self) -> None:
        self._pool.disconnect()
