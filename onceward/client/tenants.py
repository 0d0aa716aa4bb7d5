"""`client.tenants`."""

from datetime import datetime
from uuid import UUID

from onceward.client.awaitable import AsyncFacade, awaitable
from onceward.client.scope import Scope
from onceward.core.api.gates import Backlog, GateQueue, Spend
from onceward.service import tenants

Key = str | int | UUID | None


class Tenants:
    """How the whole fleet is shared. Unlike the rest of a client, it sees every owner."""

    def __init__(self, scope: Scope) -> None:
        self._backend = scope.backend

    def spend(
        self,
        budget: str | None = None,
        key: Key = None,
        *,
        since: datetime | None = None,
        limit: int = 1000,
    ) -> list[Spend]:
        """Of the current periods, or those that end after `since`. The latest and largest first."""
        return tenants.spend(self._backend, budget, key, since, limit)

    def queues(
        self, gate: str | None = None, key: Key = None, *, limit: int = 1000
    ) -> list[GateQueue]:
        """The gates at which something waits, the longest queue first."""
        return tenants.queues(self._backend, gate, key, limit)

    def backlog(self) -> list[Backlog]:
        """One for each priority, the highest first."""
        return tenants.backlog(self._backend)


class AsyncTenants(AsyncFacade[Tenants]):
    spend = awaitable(Tenants.spend)
    queues = awaitable(Tenants.queues)
    backlog = awaitable(Tenants.backlog)
