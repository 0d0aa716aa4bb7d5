"""A worker's calls of the application's code: starting them, and knowing which are stuck."""

import concurrent.futures.thread
import inspect
import logging
import os
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from functools import partial
from math import inf
from typing import Any, TypeVar

from onceward.core.engine.notes import Note
from onceward.core.engine.tracebacks import frames_only, full_traceback, places, stack_text
from onceward.core.errors import ToolError
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.application.event_loop import MOST_THREADS, ApplicationLoop
from onceward.tasks.engine.application.threads import Threads

log = logging.getLogger("onceward.tasks")

T = TypeVar("T")

LOOP = ApplicationLoop()
"""For the life of the process, as the application's async clients are."""

# A child that a tool forks would try, as it exits, to join the very thread that it runs on, and
# so exit with 1. Python does this itself from 3.12.8 on.
os.register_at_fork(after_in_child=concurrent.futures.thread._threads_queues.clear)  # type: ignore[attr-defined]


class Caller:
    def __init__(self) -> None:
        self.threads = Threads(MOST_THREADS, "onceward-tool")
        self._calls: set[Call[Any]] = set()

    def start(
        self,
        label: str,
        seconds: float,
        work: Callable[[Call[T]], T],
        then: Callable[[Call[T]], object],
        *,
        begin_by: float = inf,
    ) -> Call[T]:
        """Run `work` on a thread, with this one's context variables, and `then` once it is over."""
        call: Call[T] = Call(label, seconds, LOOP, begin_by)
        self._calls.add(call)
        self.threads.start(partial(copy_context().run, self._run, call, work, then))
        return call

    def abandon(self, call: Call[Any]) -> None:
        """Nobody awaits the call any more. It is watched for as long as anything of it lives."""
        call.abandon()
        if call.alive:
            self._calls.add(call)

    def stuck(self) -> Counter[str]:
        """How many calls of each label outlive their deadlines. What they await is cancelled."""
        found: Counter[str] = Counter()
        for call in list(self._calls):
            if not call.alive:
                self._calls.discard(call)
            elif call.seconds_left <= 0:
                if call.abandoned:
                    found[call.label] += 1
                elif call.begun:
                    call.abandon()
        return found

    def _run(
        self, call: Call[T], work: Callable[[Call[T]], T], then: Callable[[Call[T]], object]
    ) -> None:
        call.run(work)
        if not (call.abandoned and call.alive):
            self._calls.discard(call)
        then(call)


def call_on_start(hook: Callable[[], object]) -> None:
    """It runs on the calling thread, where it may set signal handlers, and before any run."""

    async def finish(awaitable: Awaitable[object]) -> None:
        await awaitable

    if inspect.isawaitable(value := hook()):
        LOOP.submit(finish(value)).result()


def note_failure(label: str, error: BaseException, effect: str = "", attempt: int = 0) -> Note:
    """Log where the code raised. The message may quote a prompt, so only the note has it."""
    level = logging.DEBUG if isinstance(error, ToolError) else logging.WARNING
    if log.isEnabledFor(level):
        log.log(level, "The %s raised %s:\n%s", label, type(error).__name__, frames_only(error))
    text = full_traceback(error)
    return Note(kind="traceback", subject=label, effect=effect, attempt=attempt, text=text)


def note_timeout(call: Call[Any], effect: str = "", attempt: int = 0) -> Note:
    """Log where the code is, as its time runs out."""
    frames, heading = call.frames(), f"Still running after {call.seconds:g} s"
    where = places(frames).rstrip("\n")
    log.warning("The %s gave no answer in %g s. It is at:\n%s", call.label, call.seconds, where)
    text = stack_text(heading, frames)
    return Note(kind="traceback", subject=call.label, effect=effect, attempt=attempt, text=text)
