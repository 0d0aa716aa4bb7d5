"""Lifting the SDKs' default of 1,000 connections, which would cap a worker's streams in silence.

httpcore also walks its whole pool as each request begins and ends. So there are many small pools.
"""

from copy import copy
from time import monotonic
from typing import Any

_SDK_DEFAULT = 1000
_REQUESTS_EACH = 32
TIDY_SECONDS = 5.0


def widen(client: Any) -> None:
    """Any other limit is the application's choice, and stays."""
    for transport in (client._transport, *client._mounts.values()):
        if getattr(getattr(transport, "_pool", None), "_max_connections", 0) == _SDK_DEFAULT:
            transport._pool = _Pools(transport._pool)


class _Pools:
    """Stands in for httpcore's pool. Each copy has the first one's TLS and proxy settings."""

    def __init__(self, first: Any) -> None:
        self._pools = [first]
        self._tidied_at = monotonic()

    async def handle_async_request(self, request: Any) -> Any:
        if monotonic() - self._tidied_at >= TIDY_SECONDS:
            await self._tidy()
        pool = next((it for it in self._pools if len(it._requests) < _REQUESTS_EACH), None)
        if pool is None:
            pool = copy(self._pools[0])
            pool._connections, pool._requests = [], []
            self._pools.append(pool)
        return await pool.handle_async_request(request)

    async def _tidy(self) -> None:
        """A pool closes its expired connections only when it is used."""
        self._tidied_at = monotonic()
        for pool in self._pools[1:]:
            await pool._close_connections(pool._assign_requests_to_connections())
        self._pools[1:] = [it for it in self._pools[1:] if it._connections or it._requests]

    async def aclose(self) -> None:
        for pool in list(self._pools):
            await pool.aclose()

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
