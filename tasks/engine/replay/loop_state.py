"""What one program has left to do on the shared loop.

asyncio has no public way to ask. All that we read of its private parts is here, and tests pin it.
"""

import asyncio
from math import inf
from typing import Any

from onceward.tasks.engine.application.call_task import awaits_anyio_thread
from onceward.tasks.engine.application.event_loop import Started, awaiting, current
from onceward.tasks.engine.replay.program import Occupation

_AMONG_TASKS = {"asyncio.locks", "asyncio.queues", "asyncio.taskgroups", "asyncio.tasks"}


def ready(loop: Any, started: Started) -> list[asyncio.Handle]:
    """Its callbacks that the loop is about to run. Call it on the loop."""
    return [handle for handle in loop._ready.copy() if _belongs(handle, started)]


def is_timer(handle: asyncio.Handle) -> bool:
    return isinstance(handle, asyncio.TimerHandle)


def occupation(loop: Any, started: Started, reply: type) -> Occupation:
    """`reply` is the class of the futures that its asks await."""
    timers = (handle.when() for handle in loop._scheduled if _belongs(handle, started))
    others = [task for task in started.tasks if not _awaits_own_work(task, reply)]
    return Occupation(
        thread=bool(started.jobs) or any(map(awaits_anyio_thread, others)),
        timer_in=min(timers, default=inf) - loop.time(),
        unsure=bool(others),
    )


def _belongs(handle: Any, started: Started) -> bool:
    return handle._context.get(current) is started and not handle.cancelled()


def _awaits_own_work(task: Any, reply: type) -> bool:
    waiter = task._fut_waiter
    if task.done() or isinstance(waiter, reply | asyncio.Task) or hasattr(waiter, "_children"):
        return True
    frames = [getattr(each, "cr_frame", None) for each in awaiting(task.get_coro())]
    return bool(frames and frames[-1] and frames[-1].f_globals.get("__name__") in _AMONG_TASKS)
