"""One call of the application's code, on a thread of its own.

Whatever the code returns decides what happens next: an awaitable goes to the shared loop while the
thread waits, and an iterator is run to its end.
"""

import asyncio
import inspect
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AbstractContextManager, ExitStack, nullcontext
from math import inf
from types import FrameType
from typing import Any, Generic, TypeVar

from onceward.adapters.event_loop import Loop
from onceward.core import clock
from onceward.core.definitions.bindings import Style
from onceward.core.definitions.context import Context
from onceward.core.definitions.current import CURRENT
from onceward.tasks.engine.application.call_task import CallTask
from onceward.tasks.engine.application.event_loop import Started, current
from onceward.tasks.engine.application.lazy import run_to_end

T = TypeVar("T")

_NO_HOOK = nullcontext()


class NotBegun(BaseException):
    """The call was withdrawn, or its time to begin had passed. None of its code ran."""


class Call(Generic[T]):
    """Times are on `core.clock`."""

    value: T
    """Set once it is `done`, unless there is an `error`."""

    def __init__(self, label: str, seconds: float, loop: Loop, begin_by: float = inf) -> None:
        """`label` names the code for people, as in "tool refund". It must be fit for logs."""
        self.label, self.seconds = label, seconds
        self.done = False
        self.error: BaseException | None = None
        self.started = Started(label, clock.now() + seconds)
        self.begun = False
        self.abandoned = False
        self.hook_seconds = 0.0
        """How long `around_tool` took to enter. It is infinite until it has."""
        self._loop, self._begin_by = loop, begin_by
        self._patience = 0.0
        self._lock = threading.Lock()
        self._thread: int | None = None
        self._task: CallTask | None = None

    @property
    def waiting_for_loop(self) -> bool:
        return not self.begun and self._task is not None and self._task.waiting_for_loop

    @property
    def awaited(self) -> bool:
        """Whether any of it ran on the loop, where it can be cancelled."""
        return self._task is not None

    @property
    def seconds_left(self) -> float:
        """Time spent behind other code on the loop is not this call's."""
        if self.waiting_for_loop:
            self.started.deadline = clock.now() + self.seconds
        waited = min(self._task.seconds_waited, self._patience) if self._task else 0
        return self.started.deadline + waited - clock.now()

    @property
    def alive(self) -> bool:
        """Whether its thread, or anything that it started on our threads or loop, still works."""
        return not self.done or self.started.alive

    def watch_loop(self) -> None:
        """For whoever awaits the call to do often, so that `seconds_left` knows of blockages."""
        if self._task and self._patience:
            self._task.watch_loop()

    def withdraw(self) -> bool:
        """See that the code never begins. False if it already has."""
        with self._lock:
            self._begin_by = -inf
            return not self.begun

    def abandon(self) -> None:
        """Cancel what the call awaits, now or later. A thread cannot be stopped, and goes on."""
        with self._lock:
            self._begin_by = -inf
            first, self.abandoned = not self.abandoned, True
            if first and self._task:
                self._task.cancel()

    def frames(self) -> list[tuple[FrameType, int]]:
        """Where the code is at this moment, the innermost frame last."""
        task = self._task
        blocking = task is not None and task.running
        if task and not blocking and (awaited := list(task.frames())):
            return awaited
        frame = sys._current_frames().get((self._loop.thread if blocking else self._thread) or 0)
        return list(traceback.walk_stack(frame))[::-1] if frame else []

    # The rest is for the call's own thread.

    def run(self, work: Callable[["Call[T]"], T]) -> None:
        self._thread = threading.get_ident()
        current.set(self.started)
        try:
            self.value = work(self)
        except BaseException as error:
            self.error = error
        if self._task:
            self._task.close()
        self._thread, self.done = None, True

    def invoke(self, function: Callable[[], Any], style: Style = "sync") -> Any:
        """Begin the code, and give its value once all of its work is done."""

        async def on_loop() -> Any:
            self.begin()
            return await function()

        try:
            if style == "async":
                return self.finish(self._await(on_loop()))
            if style == "wraps_async":  # The wrapper counts as begun, so see that the loop turns.
                self._await(asyncio.sleep(0))
        except asyncio.CancelledError:
            if self.begun:
                raise
            raise NotBegun from None
        self.begin()
        return self.finish(function())

    def evaluate(self, function: Callable[[], Any], patience: float) -> Any:
        """Begin code that only gives a value, such as a model, whose insides are left alone.

        Up to `patience` seconds that it waits for the loop do not count toward its deadline.
        """
        self._patience = patience
        self.begin()
        value = function()
        while inspect.isawaitable(value) or isinstance(value, Future):
            value = value.result() if isinstance(value, Future) else self._await(value)
        return value

    def finish(self, value: Any) -> Any:
        return run_to_end(value, self._await)

    def inside(
        self, hook: Callable[[Context], Any] | None, context: Context
    ) -> AbstractContextManager[object]:
        """Enter the context manager, sync or async, that `around_tool` gives."""
        CURRENT.set(context)  # The call has a copy of the context variables to itself.
        if hook is None:
            return _NO_HOOK
        stack, since, self.hook_seconds = ExitStack(), clock.now(), inf
        manager = hook(context)
        if inspect.isawaitable(manager) and not _is_manager(manager):
            manager = self._await(manager)
        if hasattr(manager, "__enter__") or not _is_manager(manager):
            stack.enter_context(manager)
        else:
            self._enter_async(stack, manager)
        self.hook_seconds = clock.now() - since
        return stack

    def _enter_async(self, stack: ExitStack, manager: AbstractAsyncContextManager[Any]) -> None:
        self._await(manager.__aenter__())
        stack.push(lambda *error: bool(self._await(manager.__aexit__(*error), cancellable=False)))

    def begin(self) -> None:
        """The last check before the code: a process may have been frozen for any time."""
        with self._lock:
            now = clock.now()
            if now > self._begin_by:
                raise NotBegun
            self.begun, self.started.deadline = True, now + self.seconds

    def _await(self, awaitable: Awaitable[Any], *, cancellable: bool = True) -> Any:
        with self._lock:
            if cancellable and self.abandoned:
                if inspect.iscoroutine(awaitable):
                    awaitable.close()
                raise asyncio.CancelledError
            task = self._task = self._task or CallTask(self._loop, self.started)
            task.offer(awaitable, cancellable=cancellable)
        return task.result()


def _is_manager(value: object) -> bool:
    return hasattr(value, "__enter__") or hasattr(value, "__aenter__")
