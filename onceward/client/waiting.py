"""Reading again whenever some runs have news, until the read gives an answer.

A `look` is a plain blocking function that returns its answer, or `Pending`. The same one serves
the sync and the async client. Between looks, an async wait holds no thread and no connection.
"""

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Collection, Generator
from contextlib import ExitStack, aclosing, closing, suppress
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import Generic, TypeVar

from onceward.adapters.broker.signals import Topic
from onceward.client.awaitable import in_thread
from onceward.client.polling import poller_of
from onceward.core.errors import InvalidCommand, Unavailable, WaitTimeout
from onceward.models.db import deadlines
from onceward.service.backend import Backend

T = TypeVar("T")

OUTAGE_SECONDS = 60.0
"""How long the database may be away before a wait gives up."""
LAST_LOOK_SECONDS = 3.0
"""How long a look may take once the time has run out."""
_SUBSCRIBE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 3600.0


@dataclass(frozen=True, slots=True)
class Pending:
    """There is no answer yet."""

    message: str
    """What `WaitTimeout` says if the time runs out now."""
    runs: Collection[str]
    """The ids of the runs whose news could change the answer."""
    again_in: float = inf
    """When to look again even without news."""


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a look is taken."""

    heard: Collection[Topic]
    first: bool
    last: bool
    """The time has run out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch(Generic[T]):
    look: Callable[[Reason], T | Pending]
    topics: tuple[Topic, ...]
    runs: Collection[str] = ()
    """Runs known before the first look. Naming them saves a look."""
    timeout: float | None = None


def wait_until(
    backend: Backend, look: Callable[[], T | Pending], timeout: float | None = None
) -> T:
    """Look now, and each time that one of the pending runs has paused or ended."""
    return first(backend, Watch(look=lambda _: look(), topics=("rest",), timeout=timeout))


async def async_wait_until(
    backend: Backend, look: Callable[[], T | Pending], timeout: float | None = None
) -> T:
    watch: Watch[T] = Watch(look=lambda _: look(), topics=("rest",), timeout=timeout)
    return await async_first(backend, watch)


def first(backend: Backend, watch: Watch[T]) -> T:
    with closing(follow(backend, watch)) as answers:
        return next(answers)


async def async_first(backend: Backend, watch: Watch[T]) -> T:
    async with aclosing(async_follow(backend, watch)) as answers:
        return await anext(answers)


def follow(backend: Backend, watch: Watch[T]) -> Generator[T, None, None]:
    """Give every answer, for as long as the caller asks."""
    bell = threading.Event()
    with closing(_Vigil(backend, watch, bell.set)) as vigil:
        while True:
            if seconds := vigil.pause():
                bell.wait(seconds)
            bell.clear()
            if not isinstance(found := vigil.look(), Pending):
                yield found


async def async_follow(backend: Backend, watch: Watch[T]) -> AsyncGenerator[T, None]:
    bell, loop = asyncio.Event(), asyncio.get_running_loop()

    def ring() -> None:
        with suppress(RuntimeError):  # The loop was closed with this wait still open.
            loop.call_soon_threadsafe(bell.set)

    with closing(_Vigil(backend, watch, ring)) as vigil:
        while True:
            if seconds := vigil.pause():
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await bell.wait()
            bell.clear()
            seconds = vigil.look_seconds
            try:
                # The look keeps to its time, but calls that have none may hold every thread.
                async with asyncio.timeout(None if seconds == inf else seconds + 1):
                    found = await in_thread(vigil.look)
            except TimeoutError as error:
                if isinstance(error, WaitTimeout):
                    raise
                raise WaitTimeout("The wait ran out. The database gave no answer.") from None
            if not isinstance(found, Pending):
                yield found


def look_seconds(timeout: float | None) -> float:
    """How long the database has to answer a caller that has `timeout` left."""
    if timeout is None:
        return inf
    if not isinstance(timeout, int | float) or timeout != timeout:
        raise InvalidCommand("timeout: must be a number of seconds, or None.")
    return max(timeout, 0) + LAST_LOOK_SECONDS


class _Vigil(Generic[T]):
    """All that the two loops above share. Only `look` blocks.

    `look` subscribes to nothing, since it may outlive an async wait that was cancelled.
    """

    def __init__(self, backend: Backend, watch: Watch[T], ring: Callable[[], None]) -> None:
        look_seconds(watch.timeout)  # Refuses what is no number.
        timeout = inf if watch.timeout is None else watch.timeout
        self._backend, self._watch, self._ring = backend, watch, ring
        self._deadline = monotonic() + timeout
        self._runs = watch.runs
        self._again_in = 0.0
        self._first = True
        self._outage_began: float | None = None
        self._lock = threading.Lock()
        self._heard: set[Topic] = set()
        self._subscriptions: dict[str, ExitStack] = {}

    @property
    def look_seconds(self) -> float:
        return look_seconds(self._deadline - monotonic())

    def pause(self) -> float:
        """Watch the runs that the last look named. Returns how long to wait for their news."""
        for run_id in self._subscriptions.keys() - self._runs:
            self._subscriptions.pop(run_id).close()
        for run_id in self._runs:
            if run_id not in self._subscriptions:
                self._subscribe(run_id)
                if self._first and self._backend.broker.has_signals:
                    # A subscription rings once it is active. A look before that is wasted.
                    self._again_in = _SUBSCRIBE_SECONDS
        return max(min(self._again_in, self._deadline - monotonic(), _LONGEST_PAUSE_SECONDS), 0)

    def look(self) -> T | Pending:
        with self._lock:
            heard, self._heard = self._heard, set()
        reason = Reason(heard, self._first, last=monotonic() >= self._deadline)
        last = reason.last
        try:
            with deadlines.within(self.look_seconds):
                found = self._watch.look(reason)
        except Unavailable as error:
            found, last = self._ride_out(error, heard), monotonic() >= self._deadline
        else:
            self._first, self._outage_began = False, None
        if not isinstance(found, Pending):
            self._again_in = 0
        elif last:
            raise WaitTimeout(found.message)
        else:
            self._runs, self._again_in = found.runs, found.again_in
        return found

    def close(self) -> None:
        for subscription in self._subscriptions.values():
            subscription.close()

    def _ride_out(self, error: Unavailable, heard: set[Topic]) -> Pending:
        self._outage_began = self._outage_began or monotonic()
        away = monotonic() - self._outage_began
        if away >= OUTAGE_SECONDS:
            raise error
        with self._lock:
            self._heard |= heard
        return Pending(f"The wait ran out. {error.message}", self._runs, min(0.1 + away / 2, 3))

    def _subscribe(self, run_id: str) -> None:
        topics = self._watch.topics
        stack = self._subscriptions[run_id] = ExitStack()
        for topic in topics:
            stack.enter_context(self._backend.broker.watch(run_id, self._hearing(topic), topic))
        polled: Topic = "journal" if "journal" in topics else "rest"
        stack.enter_context(
            poller_of(self._backend).watch(
                run_id, self._hearing(polled), only_at_rest=polled == "rest"
            )
        )

    def _hearing(self, topic: Topic) -> Callable[[], None]:
        def hear() -> None:
            with self._lock:
                self._heard.add(topic)
            self._ring()

        return hear
