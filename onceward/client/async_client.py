"""The client, for asyncio."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from copy import copy
from typing import Self

from onceward.client.awaitable import AsyncFacade, awaitable, in_thread, joinable
from onceward.client.client import Client
from onceward.client.delegates import AsyncDelegates
from onceward.client.plans import AsyncPlans
from onceward.client.schedules import AsyncSchedules
from onceward.client.scope import Scope
from onceward.client.scripts import AsyncScripts
from onceward.client.settling import until_settled
from onceward.client.streams import Stream
from onceward.client.tenants import AsyncTenants
from onceward.client.tickets import AsyncTickets
from onceward.client.waiting import async_first
from onceward.client.workflows import AsyncWorkflows
from onceward.core.api.streaming import StreamItem
from onceward.core.api.views import Run


class AsyncClient(AsyncFacade[Client]):
    """`Client`, awaitable. It is tied to no event loop, and a wait or stream holds no thread."""

    def __init__(
        self,
        owner: str,
        *,
        database_url: str | None = None,
        broker_url: str | None = None,
        artifact_url: str | None = None,
    ) -> None:
        super().__init__(
            Client(
                owner, database_url=database_url, broker_url=broker_url, artifact_url=artifact_url
            )
        )

    @property
    def owner(self) -> str:
        return self._sync.owner

    @property
    def delegates(self) -> AsyncDelegates:
        return AsyncDelegates(self._sync.delegates)

    @property
    def plans(self) -> AsyncPlans:
        return AsyncPlans(self._sync.plans)

    @property
    def schedules(self) -> AsyncSchedules:
        return AsyncSchedules(self._sync.schedules)

    @property
    def scripts(self) -> AsyncScripts:
        return AsyncScripts(self._sync.scripts)

    @property
    def tenants(self) -> AsyncTenants:
        return AsyncTenants(self._sync.tenants)

    @property
    def tickets(self) -> AsyncTickets:
        return AsyncTickets(self._sync.tickets)

    @property
    def workflows(self) -> AsyncWorkflows:
        return AsyncWorkflows(self._sync.workflows)

    def for_owner(self, owner: str) -> Self:
        """A client for another owner, on the same connections."""
        other = copy(self)
        other._sync = self._sync.for_owner(owner)
        return other

    async def close(self) -> None:
        await in_thread(self._sync.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    submit = joinable(Client.submit)
    stop = awaitable(Client.stop)
    get = awaitable(Client.get)
    events = awaitable(Client.events)
    request = awaitable(Client.request)
    runs = awaitable(Client.runs)
    transcript = awaitable(Client.transcript)
    import_messages = awaitable(Client.import_messages)
    retry = awaitable(Client.retry)
    retry_failed = awaitable(Client.retry_failed)
    fork = awaitable(Client.fork)
    sessions = awaitable(Client.sessions)
    usage = awaitable(Client.usage)
    artifact = awaitable(Client.artifact)
    read_artifact = awaitable(Client.read_artifact)
    approve = awaitable(Client.approve)
    deny = awaitable(Client.deny)
    answer = awaitable(Client.answer)
    complete = awaitable(Client.complete)
    resolve = awaitable(Client.resolve)
    look_again = awaitable(Client.look_again)
    erase_session = awaitable(Client.erase_session)
    erase_owner = awaitable(Client.erase_owner)

    async def wait(self, run_id: str, timeout: float | None = None) -> Run:
        """Return once the run has ended or needs a person."""
        scope = self._sync._scope
        return await async_first(scope.backend, until_settled(scope, run_id, timeout))

    async def stream(
        self, run_id: str, after: str | None = None, *, timeout: float | None = None
    ) -> AsyncGenerator[StreamItem]:
        """Events and live text, through `turn/end`. To resume, give an item's cursor as `after`."""
        stream = await open_stream(self, run_id, after, timeout)
        async with aclosing(stream.async_items()) as items:
            async for item in items:
                yield item


def scope_of(client: AsyncClient) -> Scope:
    return client._sync._scope


async def open_stream(
    client: AsyncClient, run_id: str, after: str | None, timeout: float | None = None
) -> Stream:
    """For a caller that must know of a refusal before it waits for the first item."""
    return await in_thread(lambda: Stream(scope_of(client), run_id, after, timeout))
