"""The asyncio task of one call. The call's thread has it await one thing after another.

So an async `around_tool` and the tool that it surrounds share a task, as they would in a script.
"""

import asyncio
import concurrent.futures
import inspect
import threading
from collections.abc import Awaitable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context, copy_context
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from onceward.adapters.event_loop import Loop
from onceward.core import clock
from onceward.tasks.engine.application.event_loop import Started, awaiting

_RETRY_SECONDS = 0.05


@dataclass(slots=True)
class _Step:
    awaitable: Awaitable[Any]
    cancellable: bool
    offered_at: float = field(default_factory=clock.now)
    variables: Context = field(default_factory=copy_context)
    future: Future[Any] = field(default_factory=Future)


class CallTask:
    def __init__(self, loop: Loop, started: Started) -> None:
        self._loop = loop.running()
        self._started = started
        self._steps: asyncio.Queue[_Step | None] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None
        self._step: _Step | None = None
        self._waited = self._held_up = self._watched_at = 0.0
        self._turned = threading.Event()
        self._turned.set()

    def offer(self, awaitable: Awaitable[Any], *, cancellable: bool) -> None:
        self._step = _Step(awaitable, cancellable)
        self._loop.call_soon_threadsafe(self._take, self._step)

    def result(self) -> Any:
        """Block until what was offered is done. Context variables go both ways."""
        step = self._step
        assert step is not None
        try:
            error = step.future.exception()
        except concurrent.futures.CancelledError:
            if inspect.iscoroutine(step.awaitable):
                step.awaitable.close()
            raise asyncio.CancelledError from None
        _adopt(step.variables)
        if error is not None:
            raise error
        return step.future.result()

    @property
    def waiting_for_loop(self) -> bool:
        step = self._step
        return step is not None and not (step.future.running() or step.future.done())

    @property
    def seconds_waited(self) -> float:
        """How long its steps have waited for the loop, to take them or to go on with them."""
        step = self._step
        so_far = clock.now() - step.offered_at if step and self.waiting_for_loop else 0
        return self._waited + self._held_up + so_far

    def watch_loop(self) -> None:
        """If the loop has not turned since the last look, and not for this call, that is a wait."""
        now, step, busy_with = clock.now(), self._step, asyncio.current_task(self._loop)
        is_own = busy_with is self._task or busy_with in self._started.tasks
        if self._turned.is_set():
            self._turned.clear()
            self._loop.call_soon_threadsafe(self._turned.set)
        elif step and step.future.running() and not is_own:
            self._held_up += now - self._watched_at
        self._watched_at = now

    def cancel(self) -> None:
        step = self._step
        if step and step.cancellable and not step.future.cancel():
            self._loop.call_soon_threadsafe(self._interrupt, step)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._steps.put_nowait, None)

    def frames(self) -> Iterator[tuple[FrameType, int]]:
        if self._task and self._step and self._step.future.running():
            for coroutine in awaiting(self._task.get_coro()):
                if frame := getattr(coroutine, "cr_frame", None):
                    yield frame, frame.f_lineno

    @property
    def running(self) -> bool:
        """Whether the loop's thread is inside this task at this moment."""
        return self._task is not None and asyncio.current_task(self._loop) is self._task

    def _take(self, step: _Step) -> None:
        if self._task is None:
            self._task = self._loop.create_task(self._serve(), context=step.variables.copy())
            # The call's thread stands for this task, which is only ever a moment behind it.
            self._started.tasks.discard(self._task)
        self._steps.put_nowait(step)

    async def _serve(self) -> None:
        while True:
            with suppress(asyncio.CancelledError):  # Between steps there is nothing to cancel.
                if (step := await self._steps.get()) is None:
                    return
                self._waited += clock.now() - step.offered_at
                if step.future.set_running_or_notify_cancel():
                    await _carry_out(step)

    def _interrupt(self, step: _Step) -> None:
        assert self._task is not None
        if step.future.done():
            return
        if any(map(awaits_anyio_thread, (self._task, *self._started.tasks))):
            self._loop.call_later(_RETRY_SECONDS, self._interrupt, step)
        else:
            self._task.cancel()


async def _carry_out(step: _Step) -> None:
    _adopt(step.variables)
    try:
        value = await step.awaitable
    except BaseException as error:
        step.variables = copy_context()
        step.future.set_exception(error)
    else:
        step.variables = copy_context()
        step.future.set_result(value)


def _adopt(variables: Context) -> None:
    for variable, value in variables.items():
        variable.set(value)


def awaits_anyio_thread(task: Any) -> bool:
    """AnyIO has threads of its own. Cancelled now, the call would seem over while one works on."""
    names = (getattr(each, "__name__", "") for each in awaiting(task.get_coro()))
    return "run_sync_in_worker_thread" in names
