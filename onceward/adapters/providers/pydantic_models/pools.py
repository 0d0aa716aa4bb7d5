"""Lifting the SDKs' default of 1,000 connections, which would cap a worker's streams in silence.

httpcore also walks its whole pool as each request begins and ends. So there are many small pools.
"""

from copy import copy
from time import monotonic
from typing import Any

_SDK_DEFAULT = 1000
_REQUESTS_EACH = 32
_IDLE_SECONDS = 30.0


def widen(client: Any) -> None:
    """Any other limit is the application's choice, and stays."""
    for transport in (client._transport, *client._mounts.values()):
        if getattr(getattr(transport, "_pool", None), "_max_connections", 0) == _SDK_DEFAULT:
            transport._pool = _Pools(transport._pool)


class _Pools:
    """Stands in for httpcore's pool. Each copy has the first one's TLS and proxy settings."""

    def __init__(self, first: Any) -> None:
        self._pools = [first]
        self._last_needed_at = monotonic()

    async def handle_async_request(self, request: Any) -> Any:
        last = self._pools[-1]
        if last._requests or last is self._pools[0]:
            self._last_needed_at = monotonic()
        elif monotonic() - self._last_needed_at > _IDLE_SECONDS:
            await self._pools.pop().aclose()
        pool = next((it for it in self._pools if len(it._requests) < _REQUESTS_EACH), None)
        if pool is None:
            pool = copy(self._pools[0])
            pool._connections, pool._requests = [], []
            self._pools.append(pool)
        return await pool.handle_async_request(request)

    async def aclose(self) -> None:
        for pool in list(self._pools):
            await pool.aclose()

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
