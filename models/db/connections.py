"""One process's connections to the database, and the queues for them.

A caller queues for as long as a statement may take. It goes on queueing only while calls are being
served and none times out, so that a burst is no error and a frozen database holds up nobody long.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Generic, TypeVar

import sqlalchemy as sa

from onceward.models.db import deadlines
from onceward.models.db.engines import create_engine
from onceward.models.db.errors import server_is_full

T = TypeVar("T")

_FULL_SERVER_PAUSE_SECONDS = 0.1
_SLOW_FAILURE_SECONDS = 4
"""A failure that took this long is taken for a timeout. It is less than that for connecting."""


class _Places:
    """A semaphore that is cheap enough for every statement."""

    def __init__(self, count: int) -> None:
        self._free: SimpleQueue[None] = SimpleQueue()
        for _ in range(count):
            self.release()

    def acquire(self, timeout: float) -> bool:
        try:
            self._free.get(timeout=timeout)
        except Empty:
            return False
        return True

    def release(self) -> None:
        self._free.put(None)


class Connections:
    def __init__(
        self, url: sa.URL, count: int, statement_seconds: float, *, primary_only: bool
    ) -> None:
        self.pid = os.getpid()
        self._seconds = statement_seconds
        self._usual, self._urgent = (
            (create_engine(url, size, statement_seconds, primary_only), _Places(size))
            for size in (count, 1)
        )
        self._turnstile, self._writer = threading.Lock(), threading.Lock()
        self._served_at = self._timed_out_at = -inf

    def close(self) -> None:
        for engine, _ in (self._usual, self._urgent):
            engine.dispose()

    def borrow(self, take: Callable[[sa.Engine], T], *, urgent: bool = False) -> "_Loan[T]":
        """Make room for one connection, which the caller closes within the block."""
        engine, places = self._urgent if urgent else self._usual
        self._queue(places, "no connection came free")
        loan: _Loan[T] = _Loan(self, places)
        try:
            loan.connection = self._connect(engine, take)
        except BaseException as error:
            loan.__exit__(type(error))
            raise
        return loan

    def note_end(self, began: float, *, failed: bool) -> None:
        self._served_at = monotonic()
        if failed and self._served_at - began > min(self._seconds / 2, _SLOW_FAILURE_SECONDS):
            self._timed_out_at = self._served_at

    @contextmanager
    def sole_writer(self, *, urgent: bool) -> Iterator[None]:
        """SQLite's own busy handler polls, and is not fair. Threads queue here instead, and only
        one at a time gets to compete with an urgent transaction.
        """
        held = []
        try:
            for lock in [self._writer] if urgent else [self._turnstile, self._writer]:
                self._queue(lock, "another transaction has it locked")
                held.append(lock)
            yield
        finally:
            for lock in reversed(held):
                lock.release()

    def discard(self, pooled: sa.PoolProxiedConnection) -> None:
        """Whatever broke this connection has probably broken those that lie idle too."""
        self._usual[0].pool._invalidate(pooled)

    def _queue(self, turn: "_Places | threading.Lock", reason: str) -> None:
        patience, began = deadlines.current(), monotonic()
        # Async calls queue for a few threads. Each must not wait out a frozen database afresh.
        if patience.queued_seconds > self._seconds and self._timed_out_at > patience.queued_at:
            raise sa.exc.TimeoutError("the calls ahead of this one got no answer")
        seconds = patience.allows(self._seconds)
        while not turn.acquire(timeout=seconds):
            seconds = min(self._served_at + self._seconds, patience.until) - monotonic()
            if seconds <= 0 or self._timed_out_at > began:
                self._timed_out_at = monotonic()
                raise sa.exc.TimeoutError(reason)

    def _connect(self, engine: sa.Engine, take: Callable[[sa.Engine], T]) -> T:
        """If the server takes no more connections, one of our own may soon lie idle."""
        give_up_at = None
        while True:
            try:
                return take(engine)
            except Exception as error:
                give_up_at = give_up_at or monotonic() + deadlines.current().allows(self._seconds)
                if not server_is_full(error) or monotonic() >= give_up_at:
                    raise
            time.sleep(_FULL_SERVER_PAUSE_SECONDS)


class _Loan(Generic[T]):
    """A class, since a generator's context costs the hot path several times as much."""

    __slots__ = ("_began", "_lender", "_places", "connection")
    connection: T

    def __init__(self, lender: Connections, places: _Places) -> None:
        self._lender, self._places, self._began = lender, places, monotonic()

    def __enter__(self) -> T:
        return self.connection

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._lender.note_end(self._began, failed=error is not None)
        self._places.release()
