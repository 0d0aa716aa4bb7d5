"""`client.plans`."""

from onceward.client.awaitable import AsyncFacade
from onceward.client.scope import Scope


class Plans:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope


class AsyncPlans(AsyncFacade[Plans]):
    pass
