"""The loop that all async application code shares, and what each call has started on it.

It is one loop because clients that outlive a call, such as a connection pool, belong to one.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from math import inf
from typing import Any

from onceward.adapters.event_loop import Loop
from onceward.core import clock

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


class _TrackingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self.owners: dict[asyncio.Future[Any], Started] = {}
        self._threads = ThreadPoolExecutor(MOST_THREADS, "onceward-tool")

    def create_task(self, coro: Any, **options: Any) -> "asyncio.Task[Any]":
        task = super().create_task(coro, **options)
        context: Context | None = options.get("context")
        if started := (context and context.get(current)) or current.get():
            self.owners[task] = started
            started.tasks.add(task)
            task.add_done_callback(self._forget)
        return task

    def run_in_executor(  # type: ignore[override]
        self, executor: Any, func: Callable[..., Any], *args: Any
    ) -> "asyncio.Future[Any]":
        """Cancelling the asyncio future ends it at once, so the executor's own is kept."""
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
