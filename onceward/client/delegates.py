"""`client.delegates`."""

from onceward.client.awaitable import AsyncFacade, awaitable
from onceward.client.scope import Scope
from onceward.core.delegates.launches import Delegate, DelegateResult, Delivery
from onceward.service import delegates


class Delegates:
    """A child is a run too: get, wait for, stop and approve it by its id, like any other."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def list(self, parent_id: str) -> list[Delegate]:
        """A run's children, oldest first."""
        return delegates.children(self._scope.backend, self._scope.owner, parent_id)

    def get(self, child_id: str) -> Delegate:
        """The child's launch, its package and its parent's verdict, as far as they exist."""
        return delegates.get(self._scope.backend, self._scope.owner, child_id)

    def seed(self, child_id: str) -> str:
        """The task, exactly as the child was given it."""
        return delegates.seed(self._scope.backend, self._scope.owner, child_id)

    def result(self, child_id: str, *, delivery: Delivery = "auto") -> DelegateResult:
        """The verified answer, or a `DelegateError`. By default it is inline if it fits."""
        return delegates.result(self._scope.backend, self._scope.owner, child_id, delivery)


class AsyncDelegates(AsyncFacade[Delegates]):
    list = awaitable(Delegates.list)
    get = awaitable(Delegates.get)
    seed = awaitable(Delegates.seed)
    result = awaitable(Delegates.result)
