"""The loop that all async application code shares, and what each call has started on it.

It is one loop because clients that outlive a call, such as a connection pool, belong to one.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any

from onceward.adapters.event_loop import Loop
from onceward.core import clock
from onceward.core.definitions.tools import inside_workflow

MOST_THREADS = 10_000
"""Threads are made on demand and reused. Code that hangs keeps its own, and blocks no other."""


@dataclass(eq=False, slots=True)
class Started:
    """What one call has started that may outlive it."""

    label: str
    deadline: float = inf
    tasks: set["asyncio.Future[Any]"] = field(default_factory=set)
    jobs: set[Future[Any]] = field(default_factory=set)
    """On threads, as by `asyncio.to_thread`."""
    processes: list[asyncio.SubprocessTransport] = field(default_factory=list)
    task_numbers: Iterator[int] | None = None
    """Set for code that is replayed. See `_ReplayedTask`."""
    cancellations: int = 0
    on_timeout: Callable[[], None] | None = None
    """Called as a timeout of `asyncio.wait` or its like runs out."""

    @property
    def overdue(self) -> bool:
        return clock.now() > self.deadline

    @property
    def off_the_loop(self) -> bool:
        """Whether a thread or a process of the call's still works."""
        processes = (it.get_returncode() is None for it in list(self.processes))
        return any(not job.done() for job in list(self.jobs)) or any(processes)

    @property
    def alive(self) -> bool:
        # Tasks first: one that is seen to be over can start nothing more.
        return bool(self.tasks) or self.off_the_loop


current: ContextVar[Started | None] = ContextVar("onceward_started", default=None)


class _ReplayedTask(asyncio.Task[Any]):
    """A set of these, as `asyncio.wait` gives, has the same order at every replay."""

    def __init__(self, coro: Any, started: Started, number: int, **options: Any) -> None:
        self._started, self._number = started, number
        super().__init__(coro, **options)

    def __hash__(self) -> int:
        return self._number

    def cancel(self, msg: Any = None) -> bool:
        self._started.cancellations += 1
        return super().cancel(msg)


class _TrackingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self.owners: dict[asyncio.Future[Any], Started] = {}
        self._threads = ThreadPoolExecutor(MOST_THREADS, "onceward-tool")

    def create_task(self, coro: Any, **options: Any) -> "asyncio.Task[Any]":
        context: Context | None = options.get("context")
        started = (context and context.get(current)) or current.get()
        task: asyncio.Task[Any]
        if started and started.task_numbers:
            task = _ReplayedTask(coro, started, next(started.task_numbers), loop=self, **options)
        else:
            task = super().create_task(coro, **options)
        if started:
            self.owners[task] = started
            started.tasks.add(task)
            task.add_done_callback(self._forget)
        return task

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:  # type: ignore[override]
        on_timeout = (started := current.get()) and started.on_timeout
        if on_timeout and getattr(callback, "__module__", None) == "asyncio.tasks":
            callback = partial(_after, on_timeout, callback)
        return super().call_at(when, callback, *args, context=context)

    def run_in_executor(  # type: ignore[override]
        self, executor: Any, func: Callable[..., Any], *args: Any
    ) -> "asyncio.Future[Any]":
        """Cancelling the asyncio future ends it at once, so the executor's own is kept."""
        if where := inside_workflow.get():
            func = partial(_inside, where, func)
        job = (executor or self._threads).submit(func, *args)
        if started := current.get():
            started.jobs.add(job)
            job.add_done_callback(started.jobs.discard)
        return asyncio.wrap_future(job, loop=self)

    async def getaddrinfo(self, *args: Any, **options: Any) -> Any:
        """A name that is still being looked up after a connect timeout is no effect."""
        token = current.set(None)
        try:
            return await super().getaddrinfo(*args, **options)
        finally:
            current.reset(token)

    async def subprocess_exec(self, *args: Any, **options: Any) -> Any:
        return _noted(await super().subprocess_exec(*args, **options))

    async def subprocess_shell(self, *args: Any, **options: Any) -> Any:
        return _noted(await super().subprocess_shell(*args, **options))

    def _forget(self, task: "asyncio.Future[Any]") -> None:
        self.owners.pop(task).tasks.discard(task)


def _after(first: Callable[[], None], then: Callable[..., Any], *args: Any) -> None:
    first()
    then(*args)


def _inside(where: str, function: Callable[..., Any], *args: Any) -> Any:
    token = inside_workflow.set(where)
    try:
        return function(*args)
    finally:
        inside_workflow.reset(token)


def _noted(made: tuple[asyncio.SubprocessTransport, Any]) -> Any:
    if started := current.get():
        started.processes[:] = [it for it in started.processes if it.get_returncode() is None]
        started.processes.append(made[0])
    return made


@dataclass(frozen=True, slots=True)
class Blockage:
    seconds: float
    by: Started | None
    """None if it is no call's, as with a task that `on_start` began."""


class ApplicationLoop(Loop):
    def __init__(self) -> None:
        super().__init__("onceward-tools", _TrackingLoop)
        self._asked_at = 0.0
        self._answered = threading.Event()
        self._answered.set()

    def blockage(self) -> Blockage | None:
        """Whether the loop has failed to turn since this was last asked."""
        loop = self._loop
        if not isinstance(loop, _TrackingLoop):
            return None
        if self._answered.is_set():
            self._answered.clear()
            self._asked_at = clock.now()
            loop.call_soon_threadsafe(self._answered.set)
            return None
        task = asyncio.current_task(loop)
        return Blockage(clock.now() - self._asked_at, loop.owners.get(task) if task else None)


def awaiting(coroutine: object) -> list[Coroutine[Any, Any, Any]]:
    """The coroutine and those that it awaits, the innermost last."""
    chain: list[Any] = []
    while hasattr(coroutine, "cr_await"):
        chain.append(coroutine)
        coroutine = coroutine.cr_await
    return chain
