"""Async methods made from the sync ones, so that there is no second copy of the logic."""

import asyncio
import contextvars
import functools
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from sqlalchemy.orm import scoped_session

from onceward.models.db import deadlines
from onceward.service.caller_transactions import AsyncTransaction

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S")

THREADS = 8


@functools.cache
def _threads(pid: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(THREADS, thread_name_prefix="onceward-client")


async def in_thread(work: Callable[[], R]) -> R:
    queued_at = monotonic()

    def dequeued() -> R:
        with deadlines.queued_since(queued_at):
            return work()

    run = functools.partial(contextvars.copy_context().run, dequeued)
    return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), run)


class AsyncFacade(Generic[S]):
    def __init__(self, sync: S) -> None:
        self._sync = sync


def awaitable(
    method: Callable[Concatenate[S, P], R],
) -> Callable[Concatenate[AsyncFacade[S], P], Coroutine[Any, Any, R]]:
    """For methods that return promptly. One that waits would hold a thread meanwhile."""

    async def call(self: AsyncFacade[S], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await in_thread(lambda: method(self._sync, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


def joinable(
    method: Callable[Concatenate[S, P], R],
) -> Callable[Concatenate[AsyncFacade[S], P], Coroutine[Any, Any, R]]:
    """Like `awaitable`, for a method whose `transaction` may be an async one."""

    async def call(self: AsyncFacade[S], /, *args: P.args, **kwargs: P.kwargs) -> R:
        def within(transaction: object) -> R:
            kwargs["transaction"] = transaction
            return method(self._sync, *args, **kwargs)

        given = kwargs.get("transaction")
        if given is None:
            return await in_thread(lambda: within(None))
        if isinstance(given, AsyncTransaction):
            result: R = await given.run_sync(within)
            return result
        # A scoped session belongs to this thread. Our own threads may all be waiting for a lock
        # that this transaction holds.
        return await asyncio.to_thread(
            within, given() if isinstance(given, scoped_session) else given
        )

    functools.update_wrapper(call, method)
    return call
