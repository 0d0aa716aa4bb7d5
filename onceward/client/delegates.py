"""`client.delegates`."""

from onceward.client.awaitable import AsyncFacade
from onceward.client.scope import Scope


class Delegates:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope


class AsyncDelegates(AsyncFacade[Delegates]):
    pass
