"""`client.scripts`."""

from onceward.client.awaitable import AsyncFacade
from onceward.client.scope import Scope


class Scripts:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope


class AsyncScripts(AsyncFacade[Scripts]):
    pass
