"""`client.tickets`."""

from onceward.client.awaitable import AsyncFacade
from onceward.client.scope import Scope


class Tickets:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope


class AsyncTickets(AsyncFacade[Tickets]):
    pass
