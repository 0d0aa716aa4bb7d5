"""How long the current thread or task waits for the database, where that is not the usual time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from math import inf
from time import monotonic

BULK_FACTOR = 60


@dataclass(frozen=True, slots=True)
class Patience:
    factor: float = 1
    """Scales the time that one statement may take."""
    until: float = inf
    """When all waiting ends, on the monotonic clock."""
    queued_at: float = inf
    queued_seconds: float = 0
    """When an async call began to wait for its thread, and how long that took."""

    def allows(self, usual_seconds: float) -> float:
        """The seconds that a wait which begins now may take."""
        if self.until == inf:
            return usual_seconds * self.factor
        return max(min(usual_seconds * self.factor, self.until - monotonic()), 0)


_USUAL = Patience()
_PATIENCE = ContextVar("onceward_patience", default=_USUAL)
current = _PATIENCE.get


def within(seconds: float) -> AbstractContextManager[None]:
    """Whatever the block asks of the database is over in this time."""
    return _applying(replace(current(), until=min(current().until, monotonic() + seconds)))


def scaled(factor: float) -> AbstractContextManager[None]:
    return _applying(replace(current(), factor=factor))


def bulk() -> AbstractContextManager[None]:
    """For statements whose work grows with the stored data."""
    return scaled(BULK_FACTOR)


def queued_since(at: float) -> AbstractContextManager[None]:
    """The block is a call that has only now got its thread."""
    return _applying(replace(current(), queued_at=at, queued_seconds=monotonic() - at))


@contextmanager
def _applying(patience: Patience) -> Iterator[None]:
    token = _PATIENCE.set(patience)
    try:
        yield
    finally:
        _PATIENCE.reset(token)
