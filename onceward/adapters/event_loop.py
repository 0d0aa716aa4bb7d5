"""An event loop on a thread of its own, so that threads can run coroutines and cancel them."""

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# asyncio's default is a few threads per core, and hundreds of turns may share one loop.
_BLOCKING_THREADS = 256


class Loop:
    """Starts with its first coroutine, and again in a forked child."""

    def __init__(
        self, name: str, factory: Callable[[], asyncio.AbstractEventLoop] = asyncio.new_event_loop
    ) -> None:
        self._name, self._factory = name, factory
        self._reset()
        _loops.add(self)

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        """Run the coroutine. Cancelling the future cancels it.

        Whatever it raises, `SystemExit` too, is the future's exception. The future is cancelled
        only by its holder: a `CancelledError` from within is a `RuntimeError`.
        """
        future: Future[T] = Future()
        loop = self.running()
        loop.call_soon_threadsafe(self._begin, loop, coroutine, future)
        return future

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self.thread: int | None = None
        self._answered = threading.Event()
        self._answered.set()
        self._tasks: set[asyncio.Task[None]] = set()  # the loop holds them only weakly

    def running(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                loop = self._factory()
                loop.set_default_executor(ThreadPoolExecutor(_BLOCKING_THREADS, self._name))
                thread = threading.Thread(target=_run, args=(loop,), name=self._name, daemon=True)
                thread.start()
                self._loop, self.thread = loop, thread.ident
            return self._loop

    def _begin(
        self, loop: asyncio.AbstractEventLoop, coroutine: Coroutine[Any, Any, T], future: Future[T]
    ) -> None:
        if future.cancelled():
            coroutine.close()
            return
        task = loop.create_task(_settle(coroutine, future))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        future.add_done_callback(
            lambda _: future.cancelled() and loop.call_soon_threadsafe(task.cancel)
        )


async def _settle(coroutine: Coroutine[Any, Any, T], future: Future[T]) -> None:
    with suppress(InvalidStateError):  # the holder cancelled
        try:
            result = await coroutine
        except asyncio.CancelledError:
            future.set_exception(RuntimeError("The coroutine was cancelled from within."))
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(result)


def _run(loop: asyncio.AbstractEventLoop) -> None:
    asyncio.set_event_loop(loop)
    while True:
        # asyncio lets these two out of the loop, from any task that a coroutine started.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


def _after_fork() -> None:
    for each in _loops:
        # Collecting the parent's tasks would run their clean-up, on sockets that it still uses.
        _inherited.append((each._loop, each._tasks))
        each._reset()


_loops: weakref.WeakSet[Loop] = weakref.WeakSet()
_inherited: list[object] = []
os.register_at_fork(after_in_child=_after_fork)


def await_running_loops(seconds: float) -> None:
    """Block until each loop has got through what it has to do now.

    One that has not answered for so long is taken to be blocked, and is no longer waited for.
    """
    for each in list(_loops):
        if each._loop is not None and each._answered.is_set():
            each._answered.clear()
            each._loop.call_soon_threadsafe(each._answered.set)
            each._answered.wait(seconds)
