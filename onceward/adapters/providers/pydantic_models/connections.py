"""Choosing when a stream's connection is read, since each read costs more than what it brings.

httpcore reads only once it has passed on all that it holds. So that is when to rest.
"""

import ssl
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from onceward.adapters.providers.pydantic_models.endpoints import attribute

before_read: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar(
    "onceward_before_read", default=None
)
"""Awaited before each read of a watched connection, by the task that set it."""


def watch(response: Any) -> None:
    """Over HTTP/2 other streams share the connection, and other transports do not show theirs."""
    connection = response.extensions.get("network_stream")
    if response.http_version != "HTTP/1.1" or type(connection).__name__ != "AnyIOStream":
        return
    # Inside the TLS of a proxy, a read does not bring all that has arrived.
    is_nested = attribute(connection, "_stream.transport_stream.transport_stream") is not None
    if not (is_nested or isinstance(connection.read, _Read)):
        connection.read = _Read(connection)


class _Read:
    def __init__(self, connection: Any) -> None:
        self._read: Callable[[int, float | None], Awaitable[bytes]] = connection.read
        self._tls: ssl.SSLObject | None = connection.get_extra_info("ssl_object")
        self._httpcore = type(connection).__module__.partition(".")[0]  # There are two.

    async def __call__(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if (before := before_read.get()) is None:
            return await self._read(max_bytes, timeout)
        await before()
        data = bytearray(await self._read(max_bytes, timeout))
        try:
            # TLS gives one record at a time.
            while self._tls and 0 < len(data) < max_bytes:
                if not (record := self._tls.read(max_bytes - len(data))):
                    break
                data += record
        except (ssl.SSLWantReadError, ssl.SSLZeroReturnError):
            pass
        except ssl.SSLError as error:
            raise import_module(self._httpcore).ReadError(error) from error
        return bytes(data)
