"""Replayed code that is async. It runs on the loop that the application's tools share."""

import asyncio
import inspect
from contextvars import Context, copy_context
from itertools import count
from typing import Any, NoReturn

from onceward.core import clock
from onceward.core.engine import events as ev
from onceward.tasks.engine.application.caller import LOOP
from onceward.tasks.engine.application.event_loop import Started, current
from onceward.tasks.engine.replay import loop_state
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.program import Code, Ending, Program

TIMER_ADVICE = (
    "asyncio's timers do not survive a pause or a crash. Use flow.sleep, the timeout of "
    "flow.event, or the tool's own timeout."
)


class _Reply(asyncio.Future[Recorded]):
    """Cancelling it takes effect once its effect has a result, at that point of the journal.

    Otherwise the code could go on, and try again or compensate, beside a call still under way.
    """

    program: "AsyncProgram"
    ask: Ask

    def cancel(self, msg: Any = None) -> bool:
        if not (self.done() or self.program.closed):
            self.program.cancel(self.ask)
        return self.program.closed and super().cancel(msg)


class AsyncProgram(Program):
    def __init__(self, code: Code, seconds: float) -> None:
        super().__init__(code, seconds)
        self.started = Started(code.label, task_numbers=count())
        self._loop = LOOP.running()
        self._replies: dict[Ask, _Reply] = {}
        self._follows_journal = True
        """Whether what runs now was set off by a result, and not by a timer or a socket."""
        self._outside = Context()
        """Our own callbacks run in this, so that they are never taken for the code's."""
        self._examining = False
        self._looked_at = clock.now()

    def start(self) -> None:
        self._loop.call_soon_threadsafe(self._begin, copy_context(), context=self._outside)

    def examine(self) -> None:
        with self.lock:
            if not (self.busy or self.closed):
                self.busy = self._examining = True
                self.busy_since = clock.now()
                self._wake()

    @property
    def is_kept_waiting(self) -> bool:
        stands = clock.now() - self._looked_at > self.seconds / 2
        return stands and asyncio.current_task(self._loop) not in self.started.tasks

    async def ask(self, ask: Ask) -> Recorded:
        self.check_caller()
        reply = _Reply(loop=self._loop)
        reply.program, reply.ask = self, ask
        with self.lock:
            if taken := not self.closed:
                self._replies[ask] = reply
                self._take(ask)
                self._stir()
        if not taken:
            await self.refuse(ask)
        try:
            return await reply
        except asyncio.CancelledError:
            event = reply.result().event if reply.done() and not reply.cancelled() else None
            if self.closed or not isinstance(event, ev.ToolResulted) or event.is_error:
                raise
        # It did happen, so the code must hear of it. Its next await is cancelled in its place.
        self._loop.call_soon(_cancel_again, asyncio.current_task())
        return reply.result()

    async def refuse(self, ask: Ask | None = None) -> NoReturn:
        is_spinning = self._count_refusal(ask, asyncio.current_task())
        await (asyncio.Future() if is_spinning else asyncio.sleep(0))
        raise asyncio.CancelledError

    def on_timeout(self) -> None:
        """At a replay the result is there at once, so the code would go another way."""
        for ask in list(self._replies)[:1]:
            self.spoil(f"A timeout ran out during {ask.describe()}. {TIMER_ADVICE}")

    def cancel(self, ask: Ask) -> None:
        if not self._follows_journal:  # No replay would see this, so the code may not either.
            self.spoil(f"A timer cancelled {ask.describe()}. {TIMER_ADVICE}")
            return
        with self.lock:
            self.matching.cancelled.add(ask)
            self._moved()

    def _begin(self, variables: Context) -> None:
        variables.run(current.set, self.started)
        self._moved()
        self._loop.create_task(self._run(), context=variables)
        self._loop.call_soon(self._look, context=self._outside)

    async def _run(self) -> None:
        try:
            if not self.closed:
                self.end(Ending(await self.code.function(self)))
        except BaseException as error:
            self.end(Ending(error=error))

    def _stir(self) -> None:
        if not self.busy:
            self.busy = True
            self._loop.call_soon(self._look, context=self._outside)

    def _wake(self) -> None:
        self._loop.call_soon_threadsafe(self._look, context=self._outside)

    def _look(self) -> None:
        """Runs once a turn of the loop while the program is busy. Quiet code gets one result."""
        self._looked_at = clock.now()
        ready = loop_state.ready(self._loop, self.started)
        with self.lock:
            if self.closed:
                return
            if ready:
                self._follows_journal &= not any(map(loop_state.is_timer, ready))
            elif self.matching.deliverable:
                ask, result = self.matching.deliver()
                self._follows_journal = True
                self._moved()
                self._replies.pop(ask).set_result(result)
            else:
                if self._examining:
                    self.occupation = loop_state.occupation(self._loop, self.started, _Reply)
                self._follows_journal = self._examining = False
                self._rest()
                return
        self._loop.call_soon(self._look, context=self._outside)

    def _unwind(self) -> None:
        self._loop.call_soon_threadsafe(self._cancel_all, context=self._outside)

    def _cancel_all(self) -> None:
        self.started.deadline = clock.now() + self.seconds
        for task in list(self.started.tasks):
            if _has_yet_to_begin(task):  # Cancelled now, it would never await what it wraps.
                self._loop.call_soon(task.cancel, context=self._outside)
            else:
                task.cancel()
        self._replies.clear()


def _has_yet_to_begin(task: Any) -> bool:
    coroutine = task.get_coro()
    return inspect.iscoroutine(coroutine) and (
        inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED
    )


def _cancel_again(task: asyncio.Task[Any] | None) -> None:
    """A `TaskGroup` may have taken its cancellation back meanwhile."""
    if task and not task.done() and task.cancelling():
        task.uncancel()
        task.cancel()
