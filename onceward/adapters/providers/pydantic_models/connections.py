"""Choosing when a stream's connection is read, since each read costs more than what it brings.

httpcore reads only once it has passed on all that it holds. So that is when to rest.
"""

import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

before_read: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar(
    "onceward_before_read", default=None
)
"""Awaited before each read of a watched connection, by the task that set it."""


def watch(response: Any) -> None:
    """Over HTTP/2 other streams share the connection, and other transports do not show theirs."""
    connection = response.extensions.get("network_stream")
    is_own = response.http_version == "HTTP/1.1" and type(connection).__name__ == "AnyIOStream"
    if is_own and not isinstance(connection.read, _Read):
        connection.read = _Read(connection)


class _Read:
    def __init__(self, connection: Any) -> None:
        self._read: Callable[[int, float | None], Awaitable[bytes]] = connection.read
        self._tls: ssl.SSLObject | None = connection.get_extra_info("ssl_object")

    async def __call__(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if (before := before_read.get()) is None:
            return await self._read(max_bytes, timeout)
        await before()
        data = bytearray(await self._read(max_bytes, timeout))
        # TLS gives one record at a time. What ends this loop is met again by the next read.
        with suppress(ssl.SSLError):
            while self._tls and len(data) < max_bytes:
                if not (record := self._tls.read(max_bytes - len(data))):
                    break
                data += record
        return bytes(data)
