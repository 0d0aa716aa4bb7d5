"""Servers that a `tools` function gave. Nobody else would close their connections.

The function may make a new one for each execution, or keep one for each tenant.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from weakref import WeakSet

from onceward.core import clock
from onceward.core.definitions.tools import ToolSource

IDLE_SECONDS = 60.0
"""How long one that has been given before stays open for its next use."""
_LISTING_SECONDS = 5.0


@dataclass(slots=True)
class _Loan:
    patience: float
    users: int = 0
    idle_since: float = 0.0


class Borrowed:
    def __init__(self, in_background: Callable[[Callable[[], None]], object]) -> None:
        self._in_background = in_background
        self._changed = threading.Condition()
        self._loans: dict[ToolSource, _Loan] = {}
        self._closing: set[ToolSource] = set()
        self._seen: WeakSet[ToolSource] = WeakSet()
        self._listing_since: dict[tuple[str, str], float] = {}

    @contextmanager
    def listing(self, owner: str, source: ToolSource) -> Iterator[Callable[[], bool]]:
        """Gives a function that says when to give up on the server's list of tools.

        Of an owner's runs only the first waits long, or one hung server would take every slot.
        """
        key = owner, source.label
        with self._changed:
            is_first = key not in self._listing_since
            since = self._listing_since.setdefault(key, clock.now())
        try:
            yield lambda: not is_first and clock.now() > since + _LISTING_SECONDS
        finally:
            if is_first:
                with self._changed:
                    del self._listing_since[key]

    def take(self, sources: Iterable[ToolSource]) -> None:
        with self._changed:
            for source in sources:
                while source in self._closing:
                    self._changed.wait()
                loan = self._loans.setdefault(source, _Loan(0))
                loan.patience = IDLE_SECONDS if source in self._seen else 0
                loan.users += 1
                self._seen.add(source)

    def give_back(self, sources: Iterable[ToolSource]) -> None:
        with self._changed:
            for loan in filter(None, map(self._loans.get, sources)):
                loan.users, loan.idle_since = loan.users - 1, clock.now()

    def close_idle(self) -> None:
        with self._changed:
            for source, loan in list(self._loans.items()):
                if not loan.users and clock.now() - loan.idle_since >= loan.patience:
                    del self._loans[source]
                    self._closing.add(source)
                    self._in_background(partial(self._close, source))

    def close_all(self) -> None:
        with self._changed:
            loans, self._loans = self._loans, {}
        for source in loans:
            source.close()

    def _close(self, source: ToolSource) -> None:
        try:
            source.close()
        finally:
            with self._changed:
                self._closing.discard(source)
                self._changed.notify_all()
